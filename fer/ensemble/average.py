"""Ensembles with equal weights."""

import itertools

import numpy as np

from fer.ensemble.members import Ensemble, Members

MOST_SUBSET_MEMBERS = 8  # 247 subsets


def average(members: Members) -> Ensemble:
    equal = np.full((1, len(members.models)), 1 / len(members.models))
    return Ensemble("average", members, dict.fromkeys(members.predictions, equal))


def subsets(members: Members) -> list[Ensemble]:
    """The average of every two or more members."""
    count = len(members.models)
    choices = (c for size in range(count, 1, -1) for c in itertools.combinations(range(count), size))
    return [average(members.subset(choice)) for choice in choices]
