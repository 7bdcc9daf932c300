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
    cells: tuple[int, int]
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
    """Return ids that take the classes in turn, drawn with a fixed seed. `tests` are in one order."""
    right = tests[0].take(np.all([test.hits for test in tests], axis=0))
    right = right.take(np.random.default_rng(0).permutation(len(right)))
    turns = np.zeros(len(right), dtype=int)
    for label in np.unique(right.labels):
        turns[right.labels == label] = np.arange((right.labels == label).sum())
    return right.ids[np.lexsort((right.labels, turns))[:count]]
