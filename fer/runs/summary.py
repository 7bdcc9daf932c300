"""Each model's means and standard deviations over its seeds and folds."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from fer.formatting import percent
from fer.runs.groups import Group, Model
from fer.runs.predictions import Predictions
from fer.runs.reader import Run

type Over = Literal["seeds", "folds"]


class Spread(NamedTuple):
    mean: float | None
    deviation: float | None  # of a sample, so none for one value

    @classmethod
    def of(cls, values: Iterable[float | None]) -> Spread:
        known = [float(value) for value in values if value is not None]
        return cls(statistics.fmean(known) if known else None, statistics.stdev(known) if known[1:] else None)


def seen(runs: Iterable[Run], predictions: Predictions) -> np.ndarray:
    """Mark the predictions whose sample any of these runs has seen in training."""
    ids = {name for run in runs for name in run.metrics.seen_test_ids}
    return np.array([name in ids for name in predictions.ids.tolist()], dtype=bool)


def spread_over(group: Group) -> Over:
    """What every ± of a group is over, so that no table mixes two meanings."""
    seeded = any(model.whole_seeds(model.folds)[1:] for model in group.models)
    return "seeds" if seeded or len(group.folds) == 1 else "folds"


def spread(model: Model, measure: Callable[[Run], float | None], over: Over) -> Spread:
    """Each fold weighs the same in the mean, however many seeds it has."""
    values = {run: measure(run) for run in model.runs}

    def of_means(sets: Iterable[list[Run]]) -> Spread:
        return Spread.of(Spread.of(values[run] for run in runs).mean for runs in sets)

    folds = of_means(map(model.runs_on, model.folds))
    return (
        folds if over == "folds" else Spread(folds.mean, of_means(model.whole_seeds(model.folds)).deviation)
    )


@dataclass(frozen=True)
class Summary:
    model: Model
    over: Over
    val: Spread
    test: Spread
    uar: Spread  # the mean of the classes' recalls
    unseen: Spread  # accuracy on the test samples that were not seen in training
    macro_f1: Spread
    seconds: float  # of training one run
    operations: float | None  # multiply-adds for one sample
    predict_seconds: float | None

    @classmethod
    def of(cls, model: Model, over: Over) -> Summary:
        tests, times = (
            model.tests,
            [run.metrics.predict_seconds for run in model.runs if run.metrics.predict_seconds],
        )
        return cls(
            model,
            over,
            val=spread(model, lambda run: run.predictions.only("val").accuracy, over),
            test=spread(model, lambda run: tests[run].accuracy, over),
            uar=spread(model, lambda run: tests[run].uar, over),
            unseen=spread(model, lambda run: tests[run].take(~seen([run], tests[run])).accuracy, over),
            macro_f1=spread(model, lambda run: tests[run].macro_f1, over),
            seconds=statistics.fmean(run.metrics.train_seconds for run in model.runs),
            operations=Spread.of(run.metrics.operations for run in model.runs).mean,
            predict_seconds=statistics.median(times) if times else None,
        )

    def row(self) -> dict[str, str]:
        row = {"Model": self.model.name, "Runs": str(len(self.model.runs))}
        if self.model.folds != [None]:
            row["Folds"] = ",".join(map(str, self.model.folds))
        if self.val.mean is not None:
            row["Val %"] = percent(*self.val)
        return row | {
            "Test %": percent(*self.test),
            "UAR %": percent(*self.uar),
            "Unseen test %": percent(*self.unseen),
            "Macro F1 %": percent(self.macro_f1.mean),
            "Seconds": f"{self.seconds:.1f}",
        }


def summarise(group: Group) -> list[Summary]:
    """Rank by validation accuracy. Without a validation set, keep the order of training."""
    over = spread_over(group)
    return sorted((Summary.of(model, over) for model in group.models), key=lambda one: -(one.val.mean or 0))
