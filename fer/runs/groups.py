"""Sorts runs into models, and models into groups that can be compared."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from fer.errors import FerError
from fer.runs.identity import ASKED_HARDWARE, name_models, recipe
from fer.runs.predictions import Predictions
from fer.runs.reader import Run

type Fold = int | None  # None is the data's own split
HARDWARE = ("accelerator", "precision", "processes")  # as they were, not as they were asked for
NOT_THE_MODEL = (
    *ASKED_HARDWARE,
    *(f"data.{key}" for key in ("split", "split_seed", "validation")),  # these make the group
)


@dataclass(frozen=True, eq=False)
class Model:
    """A config less its fold and seed."""

    name: str
    runs: list[Run]

    @property
    def folds(self) -> list[Fold]:
        return _folds(self.runs)

    def by_seed(self) -> list[Model]:
        seeds = _bucket(self.runs, lambda run: run.metrics.seed)
        return [Model(f"{self.name} seed={seed}", runs) for seed, runs in seeds.items()]

    def predictions(self, fold: Fold, like: Run) -> Predictions:
        """Its probabilities on one fold, averaged over its seeds, in the order of the run `like`."""
        parts = []
        for run in self.runs:
            if run.metrics.fold == fold:
                try:
                    parts.append(run.predictions.aligned_with(like.predictions))
                except ValueError as error:
                    raise FerError(
                        f"{run.folder} and {like.folder} do not match: {error}. "
                        "Train one again, or leave it out."
                    ) from error
        return replace(parts[0], probabilities=np.mean([part.probabilities for part in parts], axis=0))


@dataclass(frozen=True, eq=False)
class Group:
    """Models that share data and split."""

    title: str
    models: list[Model]

    @property
    def runs(self) -> list[Run]:
        return [run for model in self.models for run in model.runs]

    @property
    def folds(self) -> list[Fold]:
        return _folds(self.runs)

    @property
    def has_validation(self) -> bool:
        return self.runs[0].metrics.samples["val"] > 0

    def fits(self, run: Run) -> bool:
        return _place(run) == _place(self.runs[0])

    def missing_folds(self, model: Model) -> str:
        """As an override that would train them. Empty if it has all of the group's folds."""
        missing = [str(fold) for fold in self.folds if fold not in model.folds]
        return f"fold={','.join(missing)}" if missing else ""

    def run_on(self, fold: Fold) -> Run:
        """Any run on that fold: they all hold the same samples."""
        return next(run for run in self.runs if run.metrics.fold == fold)


def group_runs(runs: Iterable[Run]) -> list[Group]:
    """A repeated job counts once, as its newest run."""
    places = _bucket(sorted(runs, key=lambda run: run.metrics.finished_at), _place)
    titles = [
        title.replace(
            own[0].metrics.data, data_name(own[0].metrics.data, own[0].config["data"].get("path")), 1
        )
        for (title, _), own in places.items()
    ]
    return [
        Group(f"{title}, content {fingerprint[:8]}" if titles.count(title) > 1 else title, _models(own))
        for title, ((_, fingerprint), own) in zip(titles, places.items(), strict=True)
    ]


def data_name(data: str, path: str | None) -> str:
    return f"folder {PurePath(str(path)).name}" if data == "folder" else data


def _models(runs: list[Run]) -> list[Model]:
    models = []
    for same in _bucket(runs, _identity).values():
        # Hardware sets models apart only if a job was run on several, as in a sweep that compares them.
        by_hardware = _bucket(same, _hardware)
        if sum(len(_bucket(own, _job)) for own in by_hardware.values()) == len(_bucket(same, _job)):
            models.append((_settings(same[0]) | dict.fromkeys(HARDWARE, "any"), same))
        else:
            for hardware, own in by_hardware.items():
                models.append((_settings(own[0]) | dict(zip(HARDWARE, hardware, strict=True)), own))
    return [
        Model(name, [repeats[-1] for _, repeats in sorted(_bucket(own, _job).items())])
        for name, (_, own) in zip(name_models([settings for settings, _ in models]), models, strict=True)
    ]


def _bucket[Key](runs: Iterable[Run], key: Callable[[Run], Key]) -> dict[Key, list[Run]]:
    buckets = defaultdict(list)
    for run in runs:
        buckets[key(run)].append(run)
    return buckets


def _settings(run: Run) -> dict[str, Any]:
    return {key: value for key, value in recipe(run.config).items() if key not in NOT_THE_MODEL}


def _identity(run: Run) -> str:
    return json.dumps(_settings(run), sort_keys=True, default=str)


def _hardware(run: Run) -> tuple[Any, ...]:
    return tuple(run.metrics.hardware.get(key) for key in HARDWARE)


def _job(run: Run) -> tuple[Fold, int]:
    return run.metrics.fold, run.metrics.seed


def _place(run: Run) -> tuple[str, str]:
    return _title(run), run.metrics.fingerprint


def _title(run: Run) -> str:
    if run.metrics.fold is None:
        return f"{run.metrics.data}, its own splits"
    data = run.config["data"]
    parts = [
        run.metrics.data,
        "random folds" if data.get("split") == "random" else f"folds by {data.get('split')}",
    ]
    if data.get("split_seed"):
        parts.append(f"split seed {data['split_seed']}")
    if data.get("validation"):
        parts.append("with a validation fold")
    return ", ".join(parts)


def _folds(runs: Sequence[Run]) -> list[Fold]:
    return sorted({run.metrics.fold for run in runs}, key=lambda fold: fold or 0)
