"""Members' stored probabilities, joined by id and class name, and the ensembles mixed from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fer.errors import FerError
from fer.files import write_json
from fer.runs import layout
from fer.runs.groups import Fold, Group, Model
from fer.runs.predictions import Predictions
from fer.runs.summary import Spread


@dataclass(frozen=True, eq=False)
class Members:
    models: list[Model]
    predictions: dict[Fold, list[Predictions]]  # one for each model, with rows and columns in one order
    seen_test_ids: dict[Fold, list[str]]

    @classmethod
    def join(cls, group: Group) -> Members:
        for model in group.models:
            if missing := group.missing_folds(model):
                raise FerError(f"The members do not match: {model.name} lacks {missing}. Train it there too.")
        runs = {fold: group.run_on(fold) for fold in group.folds}
        # On other data every fold's run sits one test, and each has seen other copies of it.
        seen = {
            fold: sorted(
                {one for run in group.runs if run.metrics.fold == fold for one in run.metrics.seen_test_ids}
            )
            for fold in runs
        }
        return cls(
            group.models,
            {fold: [model.predictions(fold, run) for model in group.models] for fold, run in runs.items()},
            seen,
        )

    def subset(self, positions: Sequence[int]) -> Members:
        predictions = {fold: [parts[at] for at in positions] for fold, parts in self.predictions.items()}
        return replace(self, models=[self.models[at] for at in positions], predictions=predictions)


@dataclass(frozen=True, eq=False)
class Ensemble:
    method: str
    members: Members
    fold_weights: dict[Fold, np.ndarray]

    @property
    def names(self) -> list[str]:
        return [model.name for model in self.members.models]

    @property
    def weights(self) -> list[float]:
        """The mean over the folds."""
        return np.mean(list(self.fold_weights.values()), axis=0).tolist()

    @cached_property
    def predictions(self) -> dict[Fold, Predictions]:
        return {
            fold: replace(
                parts[0],
                probabilities=np.tensordot(self.fold_weights[fold], [p.probabilities for p in parts], axes=1),
            )
            for fold, parts in self.members.predictions.items()
        }

    def accuracy(self, split: str) -> Spread:
        return Spread.of(part.only(split).accuracy for part in self.predictions.values())

    def unseen_accuracy(self) -> Spread:
        seen = self.members.seen_test_ids
        return Spread.of(part.only("test").without(seen[f]).accuracy for f, part in self.predictions.items())

    def write(self, folder: Path) -> None:
        parts = list(self.predictions.values())
        if len(parts) > 1:  # one fold's validation samples are another's test samples
            parts = [part.only("test") for part in parts]
        Predictions.concatenate(parts).write(folder / layout.PREDICTIONS)
        models = self.members.models
        description = {
            "format_version": layout.FORMAT_VERSION,
            "method": self.method,
            "data": models[0].runs[0].metrics.data,
            "members": self.names,
            "weights": self.weights,
            "val_accuracy": self.accuracy("val").mean,
            "test_accuracy": self.accuracy("test").mean,
            "test_accuracy_unseen": self.unseen_accuracy().mean,
            "fold_weights": {
                f: weights.tolist() for f, weights in self.fold_weights.items() if f is not None
            },
            "runs": {model.name: [str(run.folder.absolute()) for run in model.runs] for model in models},
        }
        write_json(folder / layout.ENSEMBLE, description)
