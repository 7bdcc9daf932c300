"""Members' stored probabilities, and the ensembles mixed from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fer.errors import FerError
from fer.files import write_json
from fer.runs import layout
from fer.runs.clusters import Fold
from fer.runs.groups import Group, Model, each_sample_once
from fer.runs.predictions import Predictions
from fer.runs.summary import Spread, seen


@dataclass(frozen=True, eq=False)
class Members:
    models: list[Model]
    predictions: dict[Fold, list[Predictions]]  # one for each model
    seen: dict[Fold, np.ndarray]  # model, sample: whether any of its runs has seen it in training

    @classmethod
    def join(cls, group: Group, models: list[Model]) -> Members:
        for model in models:
            if missing := group.missing_folds(model):
                raise FerError(f"The members do not match: {model.name} lacks {missing}. Train it there too.")
        return cls(
            models,
            {fold: [model.predictions(fold) for model in models] for fold in group.folds},
            {
                fold: np.array(
                    [seen(model.runs_on(fold), model.runs_on(fold)[0].predictions) for model in models]
                )
                for fold in group.folds
            },
        )

    def subset(self, positions: Sequence[int]) -> Members:
        return Members(
            [self.models[at] for at in positions],
            {fold: [parts[at] for at in positions] for fold, parts in self.predictions.items()},
            {fold: marks[list(positions)] for fold, marks in self.seen.items()},
        )


@dataclass(frozen=True, eq=False)
class Ensemble:
    method: str
    members: Members
    fits: dict[Fold, np.ndarray]  # fit, member: the weights
    owners: dict[Fold, np.ndarray] = field(default_factory=dict)  # each sample's fit, by default the first

    @property
    def names(self) -> list[str]:
        return [model.name for model in self.members.models]

    @property
    def weights(self) -> list[float]:
        """The mean over the folds."""
        return np.mean([fits.mean(axis=0) for fits in self.fits.values()], axis=0).tolist()

    @cached_property
    def predictions(self) -> dict[Fold, Predictions]:
        mixed = {}
        for fold, parts in self.members.predictions.items():
            weights = self.fits[fold][self.owners.get(fold, [0])]
            shares = (weights[:, [member]] * part.probabilities for member, part in enumerate(parts))
            mixed[fold] = replace(parts[0], probabilities=sum(shares, np.zeros(1)))
        return mixed

    @cached_property
    def tests(self) -> list[Predictions]:
        return [part.only("test") for part in self.predictions.values()]

    @cached_property
    def scores(self) -> dict[str, float | None]:
        """Means over the folds."""
        unseen = (
            part.take((part.splits == "test") & ~self.members.seen[fold].any(axis=0))
            for fold, part in self.predictions.items()
        )
        return {
            "val_accuracy": Spread.of(part.only("val").accuracy for part in self.predictions.values()).mean,
            "test_accuracy": Spread.of(test.accuracy for test in self.tests).mean,
            "test_uar": Spread.of(test.uar for test in self.tests).mean,
            "test_accuracy_unseen": Spread.of(part.accuracy for part in unseen).mean,
        }

    def write(self, folder: Path) -> None:
        each_sample_once(list(self.predictions.values())).write(folder / layout.PREDICTIONS)
        models = self.members.models
        description = {
            "format_version": layout.FORMAT_VERSION,
            "method": self.method,
            "data": models[0].runs[0].metrics.data,
            "members": self.names,
            "weights": self.weights,
            **self.scores,
            "fold_weights": {f: fits.mean(axis=0).tolist() for f, fits in self.fits.items() if f is not None},
            "runs": {model.name: [str(run.folder.absolute()) for run in model.runs] for model in models},
        }
        write_json(folder / layout.ENSEMBLE, description)
