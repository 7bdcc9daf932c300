"""A model's calibration on test, before and after a temperature that its test labels did not set."""

from dataclasses import dataclass, replace
from statistics import fmean

from fer.analysis.calibration import Reliability, apply_temperature, fit_temperature
from fer.runs.groups import Model
from fer.runs.predictions import Predictions
from fer.runs.reader import Run


@dataclass(frozen=True)
class Tempering:
    """A diagram for each seed. In one pool their errors would cancel, and more seeds would look better."""

    before: list[Reliability]
    after: list[Reliability]  # empty where only the test samples could have set a temperature
    temperature: float | None  # the mean over the runs

    @classmethod
    def of(cls, model: Model) -> Tempering:
        tests = {run: run.predictions.only("test") for run in model.runs}
        sources = {run: source for run in model.runs if (source := _held_out(model, run))}
        if len(sources) < len(tests):
            return cls(_by_seed(model, tests), [], None)
        temperatures = {run: fit_temperature(own.probabilities, own.labels) for run, own in sources.items()}
        tempered = {
            run: replace(test, probabilities=apply_temperature(test.probabilities, temperatures[run]))
            for run, test in tests.items()
        }
        return cls(_by_seed(model, tests), _by_seed(model, tempered), fmean(temperatures.values()))


def _by_seed(model: Model, tests: dict[Run, Predictions]) -> list[Reliability]:
    seeds = sorted(model.by_seed(), key=lambda seed: seed.runs[0].metrics.seed)
    pools = (Predictions.concatenate([tests[run] for run in seed.runs]) for seed in seeds)
    return [Reliability.of(pool.probabilities, pool.labels) for pool in pools]


def _held_out(model: Model, run: Run) -> Predictions | None:
    """The run's validation samples, or else the other folds' test samples."""
    if validation := run.predictions.only("val"):
        return validation
    others = [other.predictions for other in model.runs if other.metrics.fold != run.metrics.fold]
    return Predictions.concatenate(others) if others else None
