"""Whether two models differ by more than the luck of the test samples."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fer.analysis.held_out import Clusters, one_run_a_fold
from fer.ensemble.members import Ensemble
from fer.runs.groups import Model
from fer.runs.predictions import Predictions

LEVEL = 0.05


def sign_test(leads: np.ndarray) -> float:
    """The exact two-sided chance of so large a total, if each whole-number lead could as well be a loss.

    With a lead of 1, 0 or -1 for each sample this is McNemar's exact test. With one for each clip, it is
    the same test with the clip as the unit.
    """
    sizes = np.abs(leads[leads != 0]).astype(int)
    chances = np.zeros(sizes.sum() + 1)  # of each sum of the sizes that fall to the first model
    chances[0] = 1
    for size in sizes:
        chances[size:] += chances[:-size].copy()
        chances /= 2
    smaller_side = (sizes.sum() - abs(int(leads.sum()))) // 2
    return min(1.0, 2 * float(chances[: smaller_side + 1].sum()))


def clustered_test(leads: np.ndarray, ids: np.ndarray, clusters: Clusters) -> float:
    _, owners = np.unique(clusters.of(ids), return_inverse=True)
    return sign_test(np.bincount(owners, leads))


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Correct for the number of tests, by Holm's step-down method."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    steps = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(1, np.maximum.accumulate(steps))
    return corrected


@dataclass(frozen=True)
class Difference:
    first: Model
    second: Model
    only_first: int  # test samples that it alone gets right
    only_second: int
    p_mcnemar: float
    p_clustered: float  # the same as McNemar's where each sample is its own cluster
    p_corrected: float = 1

    @property
    def significant(self) -> bool:
        return self.p_corrected < LEVEL


def compare(models: Sequence[Model], clusters: Clusters) -> list[Difference]:
    """Test every pair on the folds that both have."""
    found = []
    for first, second in itertools.combinations(models, 2):
        theirs = one_run_a_fold(second)
        parts, ids = [], []
        for fold, run in one_run_a_fold(first).items():
            if fold in theirs:
                own = run.predictions.only("test")
                other = replace(second, runs=[theirs[fold]]).predictions(fold, run).only("test")
                parts.append(own.hits.astype(int) - other.hits)
                ids.append(own.ids)
        if parts:
            leads = np.concatenate(parts)
            counts = int((leads > 0).sum()), int((leads < 0).sum())
            tests = sign_test(leads), clustered_test(leads, np.concatenate(ids), clusters)
            found.append(Difference(first, second, *counts, *tests))
    corrected = holm([difference.p_clustered for difference in found])
    return [replace(one, p_corrected=float(p)) for one, p in zip(found, corrected, strict=True)]


def against_member(ensemble: Ensemble, position: int, clusters: Clusters) -> float:
    """The p-value of an ensemble against one of its members, as that member joined it."""
    own = [part.only("test") for part in ensemble.predictions.values()]
    theirs = [parts[position].only("test") for parts in ensemble.members.predictions.values()]
    mixed, member = Predictions.concatenate(own), Predictions.concatenate(theirs)
    return clustered_test(mixed.hits.astype(int) - member.hits, mixed.ids, clusters)
