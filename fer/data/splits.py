"""Which samples train, validate and test."""

import warnings
from typing import NamedTuple

import numpy as np

from fer.data.samples import SPLITS, TOGETHER, Samples
from fer.errors import FerError

FOLDS = 5


class Split(NamedTuple):
    """Positions in the samples."""

    train: np.ndarray
    val: np.ndarray
    test: np.ndarray

    @classmethod
    def named(cls, names: np.ndarray) -> Split:
        return cls(*(np.flatnonzero(names == name) for name in SPLITS))

    def names(self, samples: int) -> np.ndarray:
        """Each sample's split, which is empty for one that is in none."""
        names = np.full(samples, "", "U5")
        for name, positions in zip(SPLITS, self, strict=True):
            names[positions] = name
        return names


def own_split(samples: Samples) -> Split:
    assert samples.splits is not None
    return _usable(samples, Split.named(samples.splits))


def fold_split(samples: Samples, fold: int, by: str, seed: int, validation: bool) -> Split:
    """Test on `fold`. With `validation`, the next fold validates and the other three train."""
    folds = assign_folds(samples, by, seed)
    test = folds == fold
    val = (folds == (fold + 1) % FOLDS) & validation
    return _usable(samples, Split(*map(np.flatnonzero, ((folds >= 0) & ~test & ~val, val, test))))


def assign_folds(samples: Samples, by: str, seed: int) -> np.ndarray:
    """Give each sample a stratified fold, or -1 if it lies outside the data's own training split."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold  # slow to import

    ways = ["random", *(name for name in samples.groups if name != TOGETHER)]
    if by not in ways:
        raise FerError(
            f"data.split={by} is not possible on this data. Use {' or '.join(ways)}. "
            "Folds by clip and by film need every frame to be named Film_clip_frame."
        )
    # Sorting by key makes the folds the same for every form of the data, whatever its order.
    pool = np.arange(len(samples)) if samples.keys is None else np.argsort(samples.keys, kind="stable")
    if samples.splits is not None:
        pool = pool[samples.splits[pool] == "train"]
    key = TOGETHER if TOGETHER in samples.groups else by  # it includes the people and the clips
    groups = samples.groups[key][pool] if key in samples.groups else None
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    folds = np.full(len(samples), -1)
    try:
        with warnings.catch_warnings(action="ignore"):  # a class may be too rare to reach every fold
            parts = splitter(FOLDS, shuffle=True, random_state=seed).split(pool, samples.labels[pool], groups)
            for fold, (_, held_out) in enumerate(parts):
                folds[pool[held_out]] = fold
    except ValueError as error:
        raise FerError(f"The data is too small for {FOLDS} folds. Add samples. ({error})") from error
    return folds


def _usable(samples: Samples, split: Split) -> Split:
    return Split(*(positions[samples.usable[positions]] for positions in split))
