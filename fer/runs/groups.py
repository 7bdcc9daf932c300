"""Sorts runs into models, and models into groups that can be compared."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np

from fer.runs.clusters import Clusters, Fold
from fer.runs.identity import ASKED_HARDWARE, name_models, recipe
from fer.runs.joining import comparable_sets, on_shared_samples, split_name
from fer.runs.predictions import Predictions
from fer.runs.reader import Run

HARDWARE = ("accelerator", "precision", "processes")  # as they were, not as they were asked for
NOT_THE_MODEL = (
    *ASKED_HARDWARE,
    *(f"data.{key}" for key in ("_target_", "split", "split_seed", "validation")),  # these make the group
)
DETERMINISTIC = ("fer.models.mlc.MLC", "fer.models.svm.SVM")


@dataclass(frozen=True, eq=False)
class Model:
    """A config less its fold and seed."""

    name: str
    runs: list[Run]  # by fold, then by seed

    @cached_property
    def folds(self) -> list[Fold]:
        return _folds(self.runs)

    @cached_property
    def tests(self) -> dict[Run, Predictions]:
        return {run: run.predictions.only("test") for run in self.runs}

    @cached_property
    def settings(self) -> dict[str, Any]:
        return _settings(self.runs[0])

    @property
    def aliases(self) -> list[str]:
        """From the narrowest: its name, its backbone without the weights' tag, and its `model=`."""
        backbone = str(self.settings.get("model.backbone", "")).partition(".")[0]
        return [name for name in (self.name, backbone, self.settings["model.name"]) if name]

    @property
    def deterministic(self) -> bool:
        return self.settings["model._target_"] in DETERMINISTIC

    def runs_on(self, fold: Fold) -> list[Run]:
        return [run for run in self.runs if run.metrics.fold == fold]

    def by_seed(self) -> list[Model]:
        seeds = _bucket(self.runs, lambda run: run.metrics.seed)
        return [Model(f"{self.name} seed={seed}", runs) for seed, runs in sorted(seeds.items())]

    def whole_seeds(self, folds: Sequence[Fold]) -> list[list[Run]]:
        """The runs of each seed that has all these folds. Others would mix in the folds' spread."""
        seeds = ([run for run in seed.runs if run.metrics.fold in folds] for seed in self.by_seed())
        return [runs for runs in seeds if len(runs) == len(folds)]

    def predictions(self, fold: Fold) -> Predictions:
        """Its probabilities on one fold, averaged over its seeds."""
        parts = [run.predictions for run in self.runs_on(fold)]
        return replace(parts[0], probabilities=np.mean([part.probabilities for part in parts], axis=0))


@dataclass(frozen=True, eq=False)
class Group:
    """Models that share data and split. On each fold, their runs hold the same samples in the same order."""

    title: str
    models: list[Model]

    @cached_property
    def runs(self) -> list[Run]:
        return [run for model in self.models for run in model.runs]

    @cached_property
    def folds(self) -> list[Fold]:
        return _folds(self.runs)

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters.of(_bucket(self.runs, lambda run: run.metrics.fold))

    @property
    def families(self) -> dict[str, list[Model]]:
        """The variants of each `model=`."""
        return _bucket(self.models, lambda model: model.settings["model.name"])

    @property
    def has_validation(self) -> bool:
        return self.runs[0].metrics.samples["val"] > 0

    @property
    def test_samples(self) -> int:
        return sum(int((self.run_on(fold).predictions.splits == "test").sum()) for fold in self.folds)

    def test_clusters(self, fold: Fold) -> np.ndarray:
        return self.clusters.numbers[fold][self.run_on(fold).predictions.splits == "test"]

    def fits(self, run: Run) -> bool:
        return any(_place(run) == _place(own) for own in self.runs)

    def missing_folds(self, model: Model) -> str:
        """As an override that would train them. Empty if it has all of the group's folds."""
        missing = [str(fold) for fold in self.folds if fold not in model.folds]
        return f"fold={','.join(missing)}" if missing else ""

    def run_on(self, fold: Fold) -> Run:
        """One that stands for all the runs on that fold."""
        return next(run for run in self.runs if run.metrics.fold == fold)


def group_runs(runs: Iterable[Run]) -> list[Group]:
    """A repeated job counts once, as its newest run."""
    sets = comparable_sets(sorted(runs, key=lambda run: run.metrics.finished_at))
    titles = [f"{' and '.join(dict.fromkeys(map(data_of, own)))}, {split_name(own[0])}" for own in sets]
    titles = [
        f"{title}, content {own[0].metrics.fingerprint[:8]}" if titles.count(title) > 1 else title
        for title, own in zip(titles, sets, strict=True)
    ]
    groups, counts = [], Counter[str]()
    for title, own in zip(titles, sets, strict=True):
        counts[title] += 1
        suffix = f", held-out set {counts[title]}" if titles.count(title) > 1 else ""
        groups.append(Group(title + suffix, _joined(_models(own))))
    return groups


def each_sample_once(folds: Sequence[Predictions]) -> Predictions:
    """Of several folds only the test samples, as one fold's validation samples are another's test samples."""
    return Predictions.concatenate([fold.only("test") for fold in folds] if folds[1:] else folds)


def data_of(run: Run) -> str:
    return data_name(run.metrics.data, run.config["data"].get("path"))


def _joined(models: list[Model]) -> list[Model]:
    runs = [run for model in models for run in model.runs]
    joined: dict[Run, Run] = {}
    for own in _bucket(runs, lambda run: run.metrics.fold).values():
        joined |= zip(own, on_shared_samples(own, runs[0].predictions.classes), strict=True)
    return [Model(model.name, [joined[run] for run in model.runs]) for model in models]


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


def _bucket[Item, Key](items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    buckets = defaultdict(list)
    for item in items:
        buckets[key(item)].append(item)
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
    return split_name(run), run.metrics.fingerprint


def _folds(runs: Sequence[Run]) -> list[Fold]:
    return sorted({run.metrics.fold for run in runs}, key=lambda fold: fold or 0)
