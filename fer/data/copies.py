"""Finds copies and near copies of samples, in memory that grows only with their number."""

import hashlib

import numpy as np
from PIL import Image

NEAR = 0.99  # the correlation above which two pictures are one
SIDE, CELL = 48, 6
QUERIES_AT_ONCE, ROWS_AT_ONCE = 64, 2048
ROUNDING = 1e-4  # of float32, so that the quick test drops no true match


def content_numbers(inputs: np.ndarray) -> np.ndarray:
    """Give identical samples one number."""
    numbers: dict[bytes, int] = {}
    digests = (hashlib.sha1(row.tobytes(), usedforsecurity=False).digest() for row in inputs)
    return np.array([numbers.setdefault(digest, len(numbers)) for digest in digests])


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
    return np.isin(np.arange(len(queries)), near_pairs(queries, known)[0])


def near_pairs(queries: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair the positions of thumbnails that, as they are or mirrored, correlate above NEAR.

    Two unit vectors correlate that well only if they lie within a set distance, and a projection never
    lengthens a distance. So 64 cell means rule out nearly every pair, and no match is lost.
    """
    both_ways = np.concatenate([queries, queries[:, :, ::-1]])
    sketches, known_sketches = _sketches(both_ways), _sketches(known)
    # With these two columns a product gives 1 - distance² / 2, which bounds the correlation from above.
    sketches = np.column_stack(
        [sketches, 1 - np.square(sketches).sum(axis=1) / 2, np.ones_like(sketches[:, 0])]
    )
    known_sketches = np.column_stack(
        [known_sketches, np.ones_like(known_sketches[:, 0]), -np.square(known_sketches).sum(axis=1) / 2]
    )
    pairs = [np.empty((2, 0), dtype=int)]
    for start in range(0, len(both_ways), QUERIES_AT_ONCE):
        block = slice(start, start + QUERIES_AT_ONCE)
        bounds = (sketches[block] @ known_sketches.T).max(axis=0)
        suspects, units = np.flatnonzero(bounds > NEAR - ROUNDING), _units(both_ways[block])
        for first in range(0, len(suspects), ROWS_AT_ONCE):
            others = suspects[first : first + ROWS_AT_ONCE]
            rows, columns = np.nonzero(units @ _units(known[others]).T > NEAR)
            pairs.append(np.stack([(start + rows) % len(queries), others[columns]]))
    one, other = np.concatenate(pairs, axis=1)
    return one, other


def _units(images: np.ndarray) -> np.ndarray:
    """Rows of mean 0 and length 1, whose products are correlations. A blank picture's is zero."""
    rows = images.reshape(len(images), -1).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def _sketches(images: np.ndarray) -> np.ndarray:
    cells = np.kron(np.eye(SIDE // CELL), np.ones((CELL, 1)))
    basis = (np.kron(cells, cells) / CELL).astype(np.float32)  # orthonormal, a column for each cell
    starts = range(0, len(images), ROWS_AT_ONCE)
    return np.concatenate([_units(images[start : start + ROWS_AT_ONCE]) @ basis for start in starts])
