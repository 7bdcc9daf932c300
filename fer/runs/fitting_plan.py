"""Which predictions may set the ensemble weights or the temperature that score which others."""

from typing import NamedTuple

import numpy as np

from fer.runs.clusters import Fold
from fer.runs.groups import Group

PARTS = 5


class FittingPlan(NamedTuple):
    sources: list[np.ndarray]  # for each fit, the rows that it learns from
    owners: np.ndarray  # for each row, the fit that scores it


def fitting_plans(group: Group) -> dict[Fold, FittingPlan]:
    """One for each fold, or none at all if some fold has nothing to learn from."""
    plans = {fold: plan for fold in group.folds if (plan := _plan(group, fold))}
    return plans if len(plans) == len(group.folds) else {}


def _plan(group: Group, fold: Fold) -> FittingPlan | None:
    """Learn on validation. Without it, cut a fold into parts, and score each with a fit on the others.

    The other folds will not do, as their models were trained on this one. Nor will a fixed test set.
    """
    validation = group.run_on(fold).predictions.splits == "val"
    if validation.any():
        return FittingPlan([validation], np.zeros(len(validation), dtype=int))
    if fold is None:
        return None
    _, firsts, clusters = np.unique(group.clusters.numbers[fold], return_index=True, return_inverse=True)
    # Whole clusters are dealt out, by their order in this fold, so neither labels nor other folds matter.
    owners = np.random.default_rng(0).permutation(len(firsts))[firsts.argsort().argsort()[clusters]] % PARTS
    return FittingPlan([owners != part for part in np.unique(owners)], owners) if len(firsts) > 1 else None
