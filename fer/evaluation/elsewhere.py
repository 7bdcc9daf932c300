"""Scores finished runs on another data set, with classes matched by name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from fer.data.copies import content_numbers, near_copies, picture, thumbnails
from fer.data.datamodule import DataModule
from fer.data.samples import Samples
from fer.ensemble.members import Ensemble, Members
from fer.errors import USER_ERRORS, FerError, describe
from fer.evaluation.results import GroupResult
from fer.feedback import warn
from fer.files import usual_data_dir
from fer.imaging.pictures import to_square
from fer.runs.exposure import Exposure
from fer.runs.groups import Group, Model, data_name, group_runs
from fer.runs.predictions import Predictions
from fer.runs.reader import Run
from fer.runs.summary import summarise
from fer.training.building import build, load_data, load_model
from fer.training.hardware import choose_accelerator
from fer.training.scores import predict


class UnfitError(FerError):
    """These runs cannot be scored on this data, though others may."""


@dataclass(frozen=True)
class OtherData:
    samples: Samples
    rows: np.ndarray  # its test split, or all of it if it has none
    exposure: Exposure
    has_test_split: bool

    @classmethod
    def read(cls, config: dict[str, Any], data_dir: Path, like: Samples) -> Self:
        if "size" in config and like.images is not None:  # enlarging later would not bring the detail back
            config = config | {"size": like.images.shape[-1]}
        # With a fold, no splits are made for data that has none.
        data = build(config, DataModule, data_dir=data_dir, fold=0)
        data.source()  # names what is missing
        samples = data.read()
        test = np.zeros(len(samples), dtype=bool) if samples.splits is None else samples.splits == "test"
        rows = np.flatnonzero((test if test.any() else True) & samples.usable)
        path = config.get("path") and str(Path(config["path"]).expanduser().absolute())
        exposure = Exposure.of({"data": config | {"path": path}, "fold": None}, samples.fingerprint)
        return cls(samples, rows, exposure, bool(test.any()))

    @property
    def name(self) -> str:
        return data_name(self.exposure.data, self.exposure.path)

    def was_trained_on_by(self, run: Run) -> bool:
        """Known from the runs' records. Copies under another name are found by their content."""
        history = (*run.metrics.lineage, Exposure.of(run.config, run.metrics.fingerprint))
        return not self.has_test_split and any(own.shares_samples_with(self.exposure) for own in history)


def with_weights(groups: Sequence[Group], trust: Sequence[str]) -> list[Group]:
    """Name and skip the runs whose checkpoints do not open."""
    whole = []
    for run in (run for group in groups for run in group.runs):
        try:
            load_model(run, trust)
            whole.append(run)
        except USER_ERRORS as error:
            warn(f"Skipped a run. {describe(error)}")
    return group_runs(whole)


def score_elsewhere(
    home: GroupResult, config: dict[str, Any], data_dir: str | None, trust: Sequence[str]
) -> tuple[GroupResult, Samples]:
    """Ensembles keep the weights that they learnt at home, so these labels decide nothing."""
    group = home.group
    try:
        own = {fold: load_data(group.run_on(fold), data_dir, trust) for fold in group.folds}
    except FerError as error:
        raise UnfitError(f"The runs' own data is needed: if it has moved, give data_dir=. {error}") from error
    other = OtherData.read(config, Path(data_dir or usual_data_dir()), own[group.folds[0]].samples)
    if any(map(other.was_trained_on_by, group.runs)):
        raise UnfitError(f"The runs ({group.title}) were trained on these samples of {other.name}.")
    classes, notes = _match(group.runs[0].predictions.classes, other, group.title)
    rows = other.rows[np.isin(np.array(other.samples.classes)[other.samples.labels[other.rows]], classes)]
    scored = {run: _score(run, own[run.metrics.fold], other, rows, classes, trust) for run in group.runs}

    def moved(model: Model) -> Model:
        """Here every fold sits the same test, so folds count as seeds do."""
        runs = [scored[run] for run in model.runs]
        return Model(model.name, [_with_metrics(run, seed=number) for number, run in enumerate(runs)])

    away = Group(f"Trained on {group.title}; tested on {other.name}", list(map(moved, group.models)))
    ensembles = [
        Ensemble(
            ensemble.method,
            Members.join(replace(away, models=list(map(moved, ensemble.members.models)))),
            {None: np.array(ensemble.weights)},
        )
        for ensemble in home.ensembles
    ]
    which = "the data's test split" if other.has_test_split else "the data has no test split"
    notes.insert(0, f"Scored {len(rows)} samples: {which}.")
    if group.folds != [None]:
        notes.append("Every fold sits this same test, so a model's folds count as its seeds.")
    return GroupResult(away, summarise(away), ensembles, notes), other.samples


def _match(known: Sequence[str], other: OtherData, title: str) -> tuple[tuple[str, ...], list[str]]:
    """Return the classes that both have, and notes on those that only one has."""
    name, theirs = other.name, other.samples.classes
    counts = dict(
        zip(theirs, np.bincount(other.samples.labels[other.rows], minlength=len(theirs)), strict=True)
    )
    shared = tuple(one for one in known if one in theirs)
    if len(shared) < 2 or not sum(counts[one] for one in shared):
        raise UnfitError(
            f"The runs ({title}) know {', '.join(known)}, and {name} has {', '.join(theirs)}. "
            "At least two classes must have the same name: rename them."
        )
    notes = []
    if unknown := [f"{one} ({counts[one]})" for one in theirs if one not in shared]:
        notes.append(f"The runs do not know these classes, whose samples are left out: {', '.join(unknown)}.")
    if absent := [one for one in known if one not in shared]:
        notes.append(
            f"The data lacks these classes, so they are removed from the answers: {', '.join(absent)}."
        )
    return shared, notes


def _score(
    run: Run,
    home: DataModule,
    other: OtherData,
    rows: np.ndarray,
    classes: tuple[str, ...],
    trust: Sequence[str],
) -> Run:
    model, samples = load_model(run, trust), other.samples
    inputs, trained = getattr(samples, model.takes), getattr(home.samples, model.takes)
    if inputs is None or (model.takes == "features" and inputs.shape[1:] != trained.shape[1:]):
        raise UnfitError(f"{run.folder} takes {model.takes} of a kind that {other.name} lacks.")
    if model.takes == "images":
        inputs = np.stack([_as_in_training(inputs[row], trained.shape[1:]) for row in rows])
        seen = near_copies(thumbnails(inputs), thumbnails(trained)[home.split.train])
    else:
        inputs = inputs[rows]
        numbers = content_numbers(np.concatenate([inputs, trained[home.split.train]]))
        seen = np.isin(numbers[: len(rows)], numbers[len(rows) :])
    answers = predict(model, torch.from_numpy(inputs), torch.device(choose_accelerator("auto")))
    answers = answers[:, [model.settings.classes.index(name) for name in classes]].astype(np.float64) + 1e-30
    answers /= answers.sum(axis=1, keepdims=True)
    labels = np.array([classes.index(samples.classes[label]) for label in samples.labels[rows]])
    predictions = Predictions(classes, samples.ids[rows], np.full(len(rows), "test"), labels, answers)
    return _with_metrics(
        replace(run, predictions=predictions),
        data=f"{run.metrics.data}_on_{other.exposure.data}",
        fold=None,
        samples={"val": 0, "test": len(rows)},
        test_macro_f1=predictions.macro_f1,
        seen_test_ids=samples.ids[rows[seen]].tolist(),
    )


def _as_in_training(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """At the size and in the colours of the run's own data, as `fer predict` would give it."""
    return to_square(np.asarray(picture(image).convert("RGB")), shape[-1], grey=shape[0] == 1)


def _with_metrics(run: Run, **changes: Any) -> Run:
    return replace(run, metrics=run.metrics.model_copy(update=changes))
