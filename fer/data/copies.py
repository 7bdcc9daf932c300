"""Finds copies and near copies of samples, in memory that grows only with their number."""

import hashlib
from collections.abc import Iterator

import numpy as np
from PIL import Image

NEAR = 0.99  # the correlation above which two pictures are one
REACH = (2 * (1 - NEAR)) ** 0.5 + 1e-3  # with room for float32's rounding
HASH_DIGITS = 16
SIDE, CELL = 48, 6
LEAF, ROWS_AT_ONCE = 256, 2048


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


def near_pairs(queries: np.ndarray, known: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pair the positions of thumbnails that, as they are or mirrored, correlate above NEAR, a few at a time.

    Two unit vectors correlate that well only if they lie within REACH, and a projection never lengthens
    a distance. So the means of 64 cells rule out nearly every pair, and no match is lost.
    """
    cells = _cells()
    sample = _units(known[:: -(-len(known) // ROWS_AT_ONCE)]) @ cells
    basis = cells @ np.linalg.eigh(sample.T @ sample)[1]  # turned so that a few axes hold most of the spread
    known_sketches = _sketches(known, basis)
    for side in (queries, queries[:, :, ::-1]):
        sketches = _sketches(side, basis)
        for rows, others in _neighbours(sketches, known_sketches):
            one, other = sketches[:, rows], known_sketches[:, others]
            # The same as a squared distance under REACH², with less work for each pair.
            margins = one.T @ other - np.square(other).sum(axis=0) / 2
            close = margins > (np.square(one).sum(axis=0)[:, None] - REACH**2) / 2
            rows, others = rows[close.any(axis=1)], others[close.any(axis=0)]
            if len(rows):
                found_rows, found_others = np.nonzero(_units(side[rows]) @ _units(known[others]).T > NEAR)
                yield rows[found_rows], others[found_others]


def _neighbours(queries: np.ndarray, known: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Halve the known sketches as a k-d tree does, and yield each leaf with the queries that can reach it.

    scipy's tree takes the queries one by one, and is ten times slower than products of whole leaves.
    """
    pending = [(np.arange(queries.shape[1]), np.arange(known.shape[1]))]
    while pending:
        rows, others = pending.pop()
        if len(others) <= LEAF:
            yield from ((rows[at : at + ROWS_AT_ONCE], others) for at in range(0, len(rows), ROWS_AT_ONCE))
        elif len(rows):
            axis = known[:, others[:: len(others) // LEAF]].var(axis=1).argmax()
            others, half = others[known[axis, others].argsort()], len(others) // 2
            beyond = queries[axis, rows] - known[axis, others[half]]
            pending += [(rows[beyond < REACH], others[:half]), (rows[beyond > -REACH], others[half:])]


def _sketches(images: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Shaped (axis, image)."""
    starts = range(0, len(images), ROWS_AT_ONCE)
    return np.concatenate([_units(images[start : start + ROWS_AT_ONCE]) @ basis for start in starts]).T


def _units(images: np.ndarray) -> np.ndarray:
    """Rows of mean 0 and length 1, whose products are correlations. A blank picture's is zero."""
    rows = images.reshape(len(images), -1).astype(np.float32)
    rows -= rows.mean(axis=1, keepdims=True)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def _cells() -> np.ndarray:
    """An orthonormal basis, with a column for each square of CELL by CELL pixels."""
    cells = np.kron(np.eye(SIDE // CELL), np.ones((CELL, 1)))
    return (np.kron(cells, cells) / CELL).astype(np.float32)
