"""Each model's standing on test, and its mistakes."""

import math
from dataclasses import dataclass

import numpy as np

from fer.analysis.intervals import accuracy_interval
from fer.runs.groups import Group, Model
from fer.runs.predictions import Predictions
from fer.runs.summary import Over, Summary, seen, spread

SUSPECT_SHARE = 0.05


@dataclass(frozen=True)
class Standing:
    summary: Summary
    interval: tuple[float, float]
    deviations: dict[Over, float | None]
    samples: int
    seen: int  # of those test samples, how many any of its runs has seen in training

    @property
    def model(self) -> Model:
        return self.summary.model

    @property
    def accuracy(self) -> float:
        return self.summary.test.mean or 0

    @classmethod
    def of(cls, summary: Summary, group: Group) -> Standing:
        model, hits, leaked = summary.model, [], 0
        for runs in map(model.runs_on, model.folds):
            hits.append(np.mean([model.tests[run].hits for run in runs], axis=0))
            leaked += int(seen(runs, model.tests[runs[0]]).sum())
        overs: tuple[Over, ...] = ("folds", "seeds")
        return cls(
            summary,
            accuracy_interval(hits, [group.test_clusters(fold) for fold in model.folds]),
            {over: spread(model, lambda run: model.tests[run].accuracy, over).deviation for over in overs},
            sum(map(len, hits)),
            leaked,
        )


def rank(summaries: list[Summary], group: Group) -> list[Standing]:
    """By test accuracy. Models that lack a fold come last, since they sat another test."""
    standings = [Standing.of(summary, group) for summary in summaries]
    return sorted(standings, key=lambda one: (bool(group.missing_folds(one.model)), -round(one.accuracy, 12)))


def first_seed(model: Model) -> Predictions:
    """Each test sample once. An average over the seeds would be an ensemble, and no longer the model."""
    return Predictions.concatenate([model.tests[model.runs_on(fold)[0]] for fold in model.folds])


def confident_mistakes(predictions: Predictions, count: int) -> Predictions:
    wrong = predictions.take(~predictions.hits)
    return wrong.take(np.argsort(-wrong.probabilities.max(axis=1), kind="stable")[:count])


def likely_wrong_labels(held_out: Predictions) -> Predictions:
    """Those whose label trails the answer by most, the worst first."""
    probabilities = held_out.probabilities
    margins = probabilities[np.arange(len(held_out)), held_out.labels] - probabilities.max(axis=1)
    rows = np.argsort(margins, kind="stable")[: math.ceil(SUSPECT_SHARE * len(held_out))]
    return held_out.take(rows[margins[rows] < 0])
