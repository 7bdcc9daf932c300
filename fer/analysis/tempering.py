"""A model's calibration on test, before and after a temperature that its test labels did not set."""

from dataclasses import dataclass

import numpy as np

from fer.analysis.calibration import Reliability, apply_temperature, fit_temperature
from fer.runs.groups import Model
from fer.runs.predictions import Predictions
from fer.runs.reader import Run


@dataclass(frozen=True)
class Tempering:
    before: Reliability
    after: Reliability | None  # none where only the test samples could have set a temperature
    temperature: float | None  # the mean over the runs

    @classmethod
    def of(cls, model: Model) -> "Tempering":
        tests = [run.predictions.only("test") for run in model.runs]
        pooled = Predictions.concatenate(tests)
        before = Reliability.of(pooled.probabilities, pooled.labels)
        sources = [source for run in model.runs if (source := _held_out(model, run))]
        if len(sources) < len(tests):
            return cls(before, None, None)
        temperatures = [fit_temperature(source.probabilities, source.labels) for source in sources]
        tempered = map(apply_temperature, (test.probabilities for test in tests), temperatures)
        after = Reliability.of(np.concatenate(list(tempered)), pooled.labels)
        return cls(before, after, float(np.mean(temperatures)))


def _held_out(model: Model, run: Run) -> Predictions | None:
    """The run's validation samples, or else the other folds' test samples."""
    if validation := run.predictions.only("val"):
        return validation
    others = [other.predictions for other in model.runs if other.metrics.fold != run.metrics.fold]
    return Predictions.concatenate(others) if others else None
