"""Sorts runs into models, and models into groups that can be compared."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fer.errors import FerError
from fer.runs.identity import name_models, recipe
from fer.runs.predictions import Predictions
from fer.runs.reader import Run

Fold = int | None  # None is the data's own split


@dataclass(frozen=True, eq=False)
class Model:
    """A config less its fold and seed."""

    name: str
    runs: list[Run]

    @property
    def folds(self) -> list[Fold]:
        return _folds(self.runs)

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
    newest: dict[tuple[str, str], dict[str, dict[tuple[Fold, int], Run]]] = defaultdict(dict)
    for run in sorted(runs, key=lambda run: run.metrics.finished_at):
        settings = recipe(run.config)
        models = newest[_place(run)]
        jobs = models.setdefault(json.dumps(settings, sort_keys=True, default=str), {})
        jobs[run.metrics.fold, run.metrics.seed] = run
    titles = [title for title, _ in newest]
    groups = []
    for (title, fingerprint), models in newest.items():
        names = name_models([json.loads(settings) for settings in models])
        members = [
            Model(name, [jobs[job] for job in sorted(jobs)])
            for name, jobs in zip(names, models.values(), strict=True)
        ]
        groups.append(
            Group(f"{title}, content {fingerprint[:8]}" if titles.count(title) > 1 else title, members)
        )
    return groups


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
