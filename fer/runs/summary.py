"""Each model's means and standard deviations over its folds and seeds."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from fer.formatting import percent
from fer.runs.groups import Group, Model


class Spread(NamedTuple):
    mean: float | None
    deviation: float | None  # of a sample, so none for one run

    @classmethod
    def of(cls, values: Iterable[float | None]) -> Spread:
        known = [value for value in values if value is not None]
        return cls(statistics.fmean(known) if known else None, statistics.stdev(known) if known[1:] else None)


@dataclass(frozen=True)
class Summary:
    model: Model
    val: Spread
    test: Spread
    unseen: Spread  # test samples whose clip or copy was not trained on
    macro_f1: Spread
    seconds: float

    @classmethod
    def of(cls, model: Model) -> Summary:
        tests = {run: run.predictions.only("test") for run in model.runs}
        return cls(
            model,
            val=Spread.of(run.predictions.only("val").accuracy for run in model.runs),
            test=Spread.of(test.accuracy for test in tests.values()),
            unseen=Spread.of(test.without(run.metrics.seen_test_ids).accuracy for run, test in tests.items()),
            macro_f1=Spread.of(run.metrics.test_macro_f1 for run in model.runs),
            seconds=statistics.fmean(run.metrics.train_seconds for run in model.runs),
        )

    def row(self) -> dict[str, str]:
        row = {"Model": self.model.name, "Runs": str(len(self.model.runs))}
        if self.model.folds != [None]:
            row["Folds"] = ",".join(map(str, self.model.folds))
        if self.val.mean is not None:
            row["Val %"] = percent(*self.val)
        return row | {
            "Test %": percent(*self.test),
            "Unseen test %": percent(*self.unseen),
            "Macro F1 %": percent(*self.macro_f1),
            "Seconds": f"{self.seconds:.1f}",
        }


def summarise(group: Group) -> list[Summary]:
    """Rank by validation accuracy. Without a validation set, keep the order of training."""
    return sorted(map(Summary.of, group.models), key=lambda summary: -(summary.val.mean or 0))
