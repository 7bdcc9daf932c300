"""Scores by class, and each model's standing over its folds and seeds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fer.analysis.held_out import Clusters
from fer.analysis.intervals import accuracy_interval
from fer.runs.groups import Group, Model
from fer.runs.predictions import Predictions
from fer.runs.reader import Run
from fer.runs.summary import Spread, Summary


def confusion(predictions: Predictions) -> np.ndarray:
    """Rows are true classes, and columns predicted ones."""
    count = len(predictions.classes)
    cells = predictions.labels * count + predictions.probabilities.argmax(axis=1)
    return np.bincount(cells, minlength=count**2).reshape(count, count)


def recalls(predictions: Predictions) -> list[float | None]:
    """A class with no samples has none."""
    return [row[label] / row.sum() if row.any() else None for label, row in enumerate(confusion(predictions))]


def confident_mistakes(predictions: Predictions, count: int) -> Predictions:
    wrong = predictions.take(~predictions.hits)
    return wrong.take(np.argsort(-wrong.probabilities.max(axis=1), kind="stable")[:count])


@dataclass(frozen=True)
class Standing:
    summary: Summary
    accuracy: float
    interval: tuple[float, float]
    balanced_accuracy: float | None
    fold_deviation: float | None
    seed_deviation: float | None

    @property
    def model(self) -> Model:
        return self.summary.model

    @classmethod
    def of(cls, model: Model, clusters: Clusters) -> Standing:
        tests = {run: run.predictions.only("test") for run in model.runs}
        samples = len({name for test in tests.values() for name in test.ids})

        def deviation(by: Callable[[Run], object], runs: list[Run]) -> float | None:
            means = (Spread.of(tests[r].accuracy for r in runs if by(r) == key) for key in set(map(by, runs)))
            return Spread.of(spread.mean for spread in means).deviation

        # A seed that lacks a fold would pass the folds' spread off as the seeds'.
        seeds = [run.metrics.seed for run in model.runs]
        whole = [run for run in model.runs if seeds.count(run.metrics.seed) == len(model.folds)]
        summary, hits = Summary.of(model), [test.hits for test in tests.values()]
        return cls(
            summary,
            summary.test.mean or 0,
            accuracy_interval(hits, [clusters.of(test.ids) for test in tests.values()], samples),
            Spread.of(Spread.of(recalls(test)).mean for test in tests.values()).mean,
            deviation(lambda run: run.metrics.fold, model.runs),
            deviation(lambda run: run.metrics.seed, whole),
        )


def rank(group: Group, clusters: Clusters) -> list[Standing]:
    """By test accuracy. Models that lack a fold come last, since they sat another test."""
    standings = [Standing.of(model, clusters) for model in group.models]
    return sorted(standings, key=lambda one: (bool(group.missing_folds(one.model)), -one.accuracy))
