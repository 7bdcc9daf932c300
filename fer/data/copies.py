"""Finds copies and near copies of samples, in memory that grows only with their number."""

import hashlib
from collections.abc import Iterator

import numpy as np
from PIL import Image

from fer.data.neighbours import Block, Tree

NEAR = 0.99  # the correlation above which two pictures are one
REACH = (2 * (1 - NEAR)) ** 0.5 + 2e-3  # with room for float32's rounding
HASH_DIGITS = 16
SIDE, CELLS = 48, 8
FITS_IN_CACHE, SAMPLE = 128, 2048


def content_numbers(inputs: np.ndarray) -> np.ndarray:
    """Give identical samples one number."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(digest, len(numbers)) for digest in content_hashes(inputs)])


def content_hashes(inputs: np.ndarray) -> list[str]:
    return [hashlib.sha1(row.tobytes(), usedforsecurity=False).hexdigest()[:HASH_DIGITS] for row in inputs]


def blank(images: np.ndarray) -> np.ndarray:
    """Mark pictures of one colour."""
    return (images.max(axis=(2, 3)) == images.min(axis=(2, 3))).all(axis=1)


def thumbnails(images: np.ndarray) -> np.ndarray:
    """Grey bytes of 48×48, shaped (image, row, column)."""
    if images.shape[1:] == (1, SIDE, SIDE):
        return images[:, 0]
    pictures = (picture(image).convert("L") for image in images)
    return np.stack([np.asarray(one.resize((SIDE, SIDE), Image.Resampling.BOX)) for one in pictures])


def picture(image: np.ndarray) -> Image.Image:
    return Image.fromarray(image[0] if len(image) == 1 else image.transpose(1, 2, 0))


def near_copies(queries: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Mark the thumbnails that have a near copy among the known ones."""
    marked = np.zeros(len(queries), dtype=bool)
    for rows, _ in near_pairs(queries, known):
        marked[rows] = True
    return marked


def near_pairs(queries: np.ndarray, known: np.ndarray | None = None) -> Iterator[Block]:
    """Pair the positions of thumbnails that, as they are or mirrored, correlate above NEAR, a few at a time.
    With no `known`, pair the queries with each other, in at least one of the two orders.

    Two unit vectors correlate that well only if they lie within REACH, and their sketches lie no further
    apart than they do. So the sketches rule out nearly every pair, and no match is lost.
    """
    sketches = _sketches(queries)
    points, others = (sketches, queries) if known is None else (_sketches(known), known)
    sample = points[:: -(-len(points) // SAMPLE)]
    sample = sample - sample.mean(axis=0)
    axes = np.ascontiguousarray(np.linalg.eigh(sample.T @ sample)[1][:, ::-1])
    tree = Tree(points @ axes, REACH)
    mirror = [*np.arange(CELLS**2).reshape(CELLS, CELLS)[:, ::-1].flat, -1]
    for side, side_axes in ((queries, axes), (queries[:, :, ::-1], axes[mirror])):
        for rows, columns in tree.close_to(sketches @ side_axes, one_way=known is None):
            found_rows, found_columns = np.nonzero(_units(side[rows]) @ _units(others[columns]).T > NEAR)
            yield rows[found_rows], columns[found_columns]


def _sketches(images: np.ndarray) -> np.ndarray:
    """Each unit vector's projection on squares of pixels, and the length of what that leaves out."""
    side = SIDE // CELLS
    band = np.kron(np.eye(CELLS), np.ones((side, 1))).astype(np.float32)
    parts = []
    for start in range(0, len(images), FITS_IN_CACHE):
        units = _units(images[start : start + FITS_IN_CACHE])
        cells = band.T @ (units.reshape(-1, SIDE) @ band).reshape(-1, SIDE, CELLS) / side
        parts.append(cells.reshape(-1, CELLS**2))
    cells = np.concatenate(parts)
    return np.column_stack([cells, np.sqrt(np.maximum(1 - np.square(cells).sum(axis=1), 0))])


def _units(images: np.ndarray) -> np.ndarray:
    """Rows of mean 0 and length 1, whose products are correlations. A blank picture's is zero."""
    rows = images.reshape(len(images), -1).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.maximum(np.sqrt(np.vecdot(rows, rows)), 1e-6)[:, None]
    return rows
