"""A model's test predictions with each sample once, and the clusters that the samples fall in."""

from dataclasses import dataclass, field

import numpy as np

from fer.data.samples import Samples
from fer.runs.groups import Fold, Model
from fer.runs.predictions import Predictions
from fer.runs.reader import Run


def one_run_a_fold(model: Model) -> dict[Fold, Run]:
    """The lowest seed's. An average over seeds would be an ensemble, and no longer the model."""
    runs = sorted(model.runs, key=lambda run: run.metrics.seed)
    return {fold: next(run for run in runs if run.metrics.fold == fold) for fold in model.folds}


def pooled_test(model: Model) -> Predictions:
    return Predictions.concatenate([run.predictions.only("test") for run in one_run_a_fold(model).values()])


@dataclass(frozen=True)
class Clusters:
    """Frames of one clip succeed and fail together. By default each sample stands alone."""

    unit: str | None = None
    by_id: dict[str, str] = field(default_factory=dict)

    @classmethod
    def in_data(cls, samples: Samples, split: str) -> Clusters:
        """The groups that the folds keep together, or else the clips."""
        unit = next((name for name in (split, "clip") if name in samples.groups), None)
        return cls(unit, dict(zip(samples.ids, samples.groups[unit], strict=True))) if unit else cls()

    def of(self, ids: np.ndarray) -> np.ndarray:
        return np.array([self.by_id.get(name, name) for name in ids]) if self.unit else ids
