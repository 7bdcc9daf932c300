"""A rough sketch of how a face looks just now: where its edges run, and which colours it holds.

It tells apart the few faces of one scene for some seconds. It changes with light and pose, so it cannot
recognise anyone, and it is never written anywhere.
"""

import cv2
import numpy as np

CELLS = 8  # a side of the grid in which edges are summed
ANGLES = np.arange(8) * np.pi / 4
DIRECTIONS = np.array([np.cos(ANGLES), np.sin(ANGLES)], np.float32)
FAINT = 12  # the strength below which edges are only noise
SHADES = [np.arange(*axis, dtype=np.float32) for axis in ((0, 265, 22), (98, 180, 6), (98, 180, 6))]  # CIELAB
COLOUR_WEIGHT = 2.2
EDGES_ALONE = 2.5  # their weight when they must speak against the colours


def sketch(pixels: np.ndarray) -> np.ndarray:
    lab = cv2.cvtColor(pixels[1::2, 1::2], cv2.COLOR_RGB2Lab).reshape(-1, 3).T
    # Edges move with every glance and smile, so they count for less where colours can speak.
    edge_weight = 1 - 0.3 * min(abs(lab[1:] - 128.0).mean() / 4, 1)
    return np.concatenate([edge_weight * _edges(pixels), COLOUR_WEIGHT * _colours(lab)], dtype=np.float32)


def least_distance(sketches: list[np.ndarray], other: np.ndarray) -> float:
    """Two frames of one face lie about 0.2 apart, and two people's faces from 0.8 to 3."""
    squares = np.square(np.array(sketches) - other)
    edges = squares[:, : CELLS * CELLS * len(ANGLES)].sum(axis=1)
    # A lamp, or a camera's new setting, changes all the colours and leaves the edges.
    return float(np.sqrt(np.minimum(squares.sum(axis=1), EDGES_ALONE**2 * edges).min()))


def _edges(pixels: np.ndarray) -> np.ndarray:
    grey = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 0.7)
    across, down = cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1)
    along = np.maximum(np.dstack([across, down]) @ DIRECTIONS, 0)
    strengths = np.square(np.square(along)) / (cv2.magnitude(across, down)[..., None] + 1e-3) ** 3
    side = len(grey) // CELLS
    cells = cv2.blur(strengths, (2 * side + 1, 2 * side + 1))[side // 2 :: side, side // 2 :: side]
    edges = np.sqrt(cells.clip(0)).ravel()
    edges -= edges.mean()
    return edges / max(np.linalg.norm(edges), FAINT)


def _colours(axes: np.ndarray) -> np.ndarray:
    """Each pixel is shared between the nearest shades, so that a slight change of light moves little."""
    light, red, yellow = (
        np.maximum(1 - abs(axis.clip(shades[0], shades[-1]) - shades[:, None]) / (shades[1] - shades[0]), 0)
        for axis, shades in zip(axes, SHADES, strict=True)
    )
    # As one large product, it would wake the BLAS library's threads, which then spin on every core.
    return np.sqrt((light[:, None] * red) @ yellow.T / axes.shape[1]).ravel()
