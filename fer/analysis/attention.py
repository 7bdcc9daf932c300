"""Where the models look on the same faces: how wide their maps are, and how far they overlap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fer.runs.predictions import Predictions

MAP_SIDE = 96
HOT = 0.5  # of a map's peak


@dataclass(frozen=True)
class Attention:
    layer: str
    cells: int  # a side
    faces: np.ndarray  # face, channel, row, column
    maps: np.ndarray  # face, row, column

    @property
    def areas(self) -> np.ndarray:
        return self.maps >= HOT

    @property
    def empty(self) -> int:
        """Maps in which nothing speaks for the class. They have no width and no overlap."""
        return int((~self.areas.any(axis=(1, 2))).sum())

    @property
    def width(self) -> float | None:
        """The mean share of the picture that is hot."""
        shares = self.areas.mean(axis=(1, 2))
        return float(shares[shares > 0].mean()) if shares.any() else None

    @property
    def lower_half(self) -> float | None:
        """The mean share of the hot area that lies below the middle, as a cropped face's mouth does."""
        by_row = self.areas[self.areas.any(axis=(1, 2))].sum(axis=2)
        shares = by_row[:, by_row.shape[1] // 2 :].sum(axis=1) / by_row.sum(axis=1)
        return float(shares.mean()) if len(shares) else None


def overlap(first: np.ndarray, second: np.ndarray) -> float | None:
    """The mean intersection over union of two models' hot areas."""
    known = first.any(axis=(1, 2)) & second.any(axis=(1, 2))
    both, either = ((areas[known]).sum(axis=(1, 2)) for areas in (first & second, first | second))
    return float(np.mean(both / either)) if known.any() else None


def faces_all_get_right(tests: Sequence[Predictions], count: int) -> np.ndarray:
    """Return rows that take the classes in turn, drawn with a fixed seed."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.all([test.hits for test in tests], axis=0)))
    labels, turns = tests[0].labels[rows], np.zeros(len(rows), dtype=int)
    for label in np.unique(labels):
        turns[labels == label] = np.arange((labels == label).sum())
    return rows[np.lexsort((labels, turns))[:count]]
