"""Whether two models differ by more than the luck of the test samples and of training."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln, stdtr

from fer.analysis.intervals import sampling_variance
from fer.ensemble.members import Ensemble
from fer.runs.clusters import Fold
from fer.runs.groups import Group, Model

LEVEL = 0.05
MOST_PAIRED = 12  # models, past which only the first is tested against the others


def sign_test(leads: np.ndarray) -> float:
    """The exact two-sided chance of so large a total, if each whole-number lead could as well be a loss.

    With a lead of 1, 0 or -1 for each sample this is McNemar's exact test. With one for each clip, it is
    the same test with the clip as the unit.
    """
    sizes = np.abs(leads[leads != 0]).astype(int)
    chances = np.ones(1)  # of each sum of the sizes that fall to the first model
    for size, count in zip(*np.unique(sizes, return_counts=True), strict=True):
        won, binomial = np.arange(count + 1), np.zeros(size * count + 1)
        binomial[::size] = np.exp(
            gammaln(count + 1) - gammaln(won + 1) - gammaln(count - won + 1) - count * np.log(2)
        )
        chances = np.convolve(chances, binomial)
    smaller_side = (sizes.sum() - abs(int(leads.sum()))) // 2
    return min(1.0, 2 * float(chances[: smaller_side + 1].sum()))


def clustered_test(leads: Sequence[np.ndarray], clusters: Sequence[np.ndarray]) -> float:
    return sign_test(np.bincount(np.concatenate(clusters), np.concatenate(leads)))


def welch_test(lead: float, variances: Sequence[tuple[float, int]]) -> float:
    """Two-sided, for a lead whose variance is a sum of parts, each with its degrees of freedom."""
    if not (parts := [(variance, freedom) for variance, freedom in variances if variance > 1e-20]):
        return float(abs(lead) < 1e-12)
    total = sum(variance for variance, _ in parts)
    freedom = total**2 / sum(variance**2 / freedom for variance, freedom in parts)
    return float(2 * stdtr(freedom, -abs(lead) / np.sqrt(total)))


def seeded_tests(
    first: Sequence[np.ndarray], second: Sequence[np.ndarray], clusters: Sequence[np.ndarray]
) -> tuple[float, float]:
    """Welch's test over the seeds, alone and with the samples' variance. A fold's hits are (seed, sample)."""
    scores = [np.mean([hits.mean(axis=1) for hits in model], axis=0) for model in (first, second)]
    seeds = [(float(own.var(ddof=1)) / len(own), len(own) - 1) for own in scores if len(own) > 1]
    leads = [one.mean(axis=0) - other.mean(axis=0) for one, other in zip(first, second, strict=True)]
    variance, count = sampling_variance(leads, clusters)
    lead = float(scores[0].mean() - scores[1].mean())
    return welch_test(lead, seeds), welch_test(lead, [*seeds, (variance, count - 1)]) if count > 1 else 1


def holm(p_values: Sequence[float], tests: int = 0) -> np.ndarray:
    """Correct for the number of tests, by Holm's step-down method. Those not run count as failed."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    steps = np.asarray(p_values)[order] * (max(tests, len(order)) - np.arange(len(order)))
    corrected[order] = np.minimum(1, np.maximum.accumulate(steps))
    return corrected


@dataclass(frozen=True)
class Difference:
    first: Model
    second: Model
    lead: float  # the first's, in accuracy, over the seeds that were tested
    seeds: tuple[int, int]
    only_first: int  # test samples that its first seed alone gets right
    only_second: int
    p_mcnemar: float
    p_clustered: float  # the same as McNemar's where each sample is its own cluster
    p_seeds: float | None = None  # none if neither model has seeds that differ
    p_seeds_and_samples: float | None = None
    p_corrected: float = 1

    @property
    def p(self) -> float:
        """The one that decides."""
        return self.p_clustered if self.p_seeds_and_samples is None else self.p_seeds_and_samples

    @property
    def significant(self) -> bool:
        return self.p_corrected < LEVEL


def compare(models: Sequence[Model], group: Group) -> list[Difference]:
    """Test pairs on the folds that both have."""
    pairs = itertools.combinations(models, 2)
    many = len(models) > MOST_PAIRED
    found = [
        one
        for pair in itertools.islice(pairs, len(models) - 1 if many else None)
        if (one := _test(*pair, group))
    ]
    # The first was picked from them all, so every pair counts.
    corrected = holm([one.p for one in found], many * len(models) * (len(models) - 1) // 2)
    return [replace(one, p_corrected=float(p)) for one, p in zip(found, corrected, strict=True)]


def against_member(ensemble: Ensemble, position: int, group: Group) -> float:
    """The p-value of an ensemble against one of its members, as that member joined it."""
    theirs = [parts[position].only("test") for parts in ensemble.members.predictions.values()]
    leads = [own.hits.astype(int) - other.hits for own, other in zip(ensemble.tests, theirs, strict=True)]
    return clustered_test(leads, list(map(group.test_clusters, ensemble.predictions)))


def _test(first: Model, second: Model, group: Group) -> Difference | None:
    if not (folds := [fold for fold in first.folds if fold in second.folds]):
        return None
    own, theirs = _hits(first, folds), _hits(second, folds)
    clusters = [group.test_clusters(fold) for fold in folds]
    leads = [one[0].astype(int) - other[0] for one, other in zip(own, theirs, strict=True)]
    pooled = np.concatenate(leads)
    found = Difference(
        first,
        second,
        lead=float(np.mean([one.mean() - other.mean() for one, other in zip(own, theirs, strict=True)])),
        seeds=(len(own[0]), len(theirs[0])),
        only_first=int((pooled > 0).sum()),
        only_second=int((pooled < 0).sum()),
        p_mcnemar=sign_test(pooled),
        p_clustered=clustered_test(leads, clusters),
    )
    if all((hits == hits[0]).all() for hits in (*own, *theirs)):
        return found
    alone, with_samples = seeded_tests(own, theirs, clusters)
    return replace(found, p_seeds=alone, p_seeds_and_samples=with_samples)


def _hits(model: Model, folds: Sequence[Fold]) -> list[np.ndarray]:
    seeds = model.whole_seeds(folds) or [[model.runs_on(fold)[0] for fold in folds]]
    return [np.array([model.tests[run].hits for run in runs]) for runs in zip(*seeds, strict=True)]
