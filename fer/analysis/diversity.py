"""How unlike an ensemble's members are, and what it gains over them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fer.ensemble.members import Ensemble


@dataclass(frozen=True)
class Gain:
    """Each figure is on test, and a mean over the folds."""

    ensemble: Ensemble
    disagreement: float  # the share of samples on which two members answer differently
    over: dict[str, float]  # its accuracy less that of the `mean` member, and of the `best`
    best: int  # that member's position

    @classmethod
    def of(cls, ensemble: Ensemble) -> Gain:
        accuracies, disagreements = [], []
        for parts in ensemble.members.predictions.values():
            test = parts[0].splits == "test"
            labels, answers = (
                parts[0].labels[test],
                np.array([p.probabilities.argmax(axis=1)[test] for p in parts]),
            )
            accuracies.append((answers == labels).mean(axis=1))
            votes = np.array([(answers == label).sum(axis=0) for label in range(answers.max() + 1)])
            disagreements.append(1 - (votes * (votes - 1)).sum(axis=0).mean() / math.perm(len(answers), 2))
        members, accuracy = np.mean(accuracies, axis=0), ensemble.scores["test_accuracy"] or 0
        gains = accuracy - members.mean(), accuracy - members.max()
        # Rounded, so that equal counts tie in the ranks, whatever order they were summed in.
        disagreement, over_mean, over_best = (round(float(v), 12) for v in (np.mean(disagreements), *gains))
        return cls(ensemble, disagreement, {"mean": over_mean, "best": over_best}, int(members.argmax()))


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Spearman's. None for under three points, or for one that does not vary."""
    if len(first) < 3 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    return float(pd.DataFrame({"first": first, "second": second}).corr("spearman").iloc[0, 1])
