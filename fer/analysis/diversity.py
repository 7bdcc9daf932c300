"""How unlike an ensemble's members are, and what it gains over them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fer.ensemble.members import Ensemble


@dataclass(frozen=True)
class Gain:
    """Each figure is on test, and a mean over the folds."""

    ensemble: Ensemble
    disagreement: float  # the share of samples on which two members answer differently
    over_mean: float  # its accuracy less its members' mean
    over_best: float
    best: int  # that member's position

    @classmethod
    def of(cls, ensemble: Ensemble) -> Gain:
        accuracies, disagreements = [], []
        for parts in ensemble.members.predictions.values():
            test = parts[0].splits == "test"
            answers = [part.probabilities[test].argmax(axis=1) for part in parts]
            accuracies.append([np.mean(answer == parts[0].labels[test]) for answer in answers])
            disagreements += [np.mean(one != other) for one, other in itertools.combinations(answers, 2)]
        members, accuracy = np.mean(accuracies, axis=0), ensemble.accuracy("test").mean or 0
        gains = accuracy - members.mean(), accuracy - members.max()
        # Rounded, so that equal counts tie in the ranks, whatever order they were summed in.
        disagreement, over_mean, over_best = (round(float(v), 12) for v in (np.mean(disagreements), *gains))
        return cls(ensemble, disagreement, over_mean, over_best, int(members.argmax()))


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Spearman's. None for under three points, or for one that does not vary."""
    if len(first) < 3 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    from scipy.stats import spearmanr  # slow to import

    return float(spearmanr(first, second).statistic)
