"""A model's calibration on test, before and after a temperature that no sample's own label helped to set."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fer.analysis.calibration import Reliability, apply_temperature, fit_temperature
from fer.runs.clusters import Fold
from fer.runs.fitting_plan import FittingPlan
from fer.runs.groups import Model
from fer.runs.predictions import Predictions
from fer.runs.reader import Run
from fer.runs.summary import Spread


@dataclass(frozen=True)
class Tempering:
    """Errors are means over the seeds. In one pool they would cancel, and more seeds would look better."""

    diagrams: dict[str, Reliability]  # of the first seed: `before`, and `after` if there was a fit
    errors: dict[str, float | None]
    temperature: float | None  # the mean over the fits

    @classmethod
    def of(cls, model: Model, plans: Mapping[Fold, FittingPlan]) -> Tempering:
        stages, temperatures = {"before": model.tests}, []
        for run in model.runs if plans else ():
            own, plan = run.predictions, plans[run.metrics.fold]
            fits = [fit_temperature(own.probabilities[rows], own.labels[rows]) for rows in plan.sources]
            tempered = apply_temperature(own.probabilities, np.array(fits)[plan.owners, None])
            stages.setdefault("after", {})[run] = replace(own, probabilities=tempered).only("test")
            temperatures += fits
        seeds = {stage: _by_seed(model, tests) for stage, tests in stages.items()}
        return cls(
            {stage: own[0] for stage, own in seeds.items()},
            {stage: Spread.of(bins.expected_error for bins in own).mean for stage, own in seeds.items()},
            Spread.of(temperatures).mean,
        )


def _by_seed(model: Model, tests: dict[Run, Predictions]) -> list[Reliability]:
    pools = (Predictions.concatenate([tests[run] for run in seed.runs]) for seed in model.by_seed())
    return [Reliability.of(pool.probabilities, pool.labels) for pool in pools]
