"""A study's jobs: skips those that finished, resumes those that stopped, and trains the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from omegaconf import OmegaConf

from fer.analysis.scores import Standing
from fer.api.configs import compose_config
from fer.api.overrides import key_of
from fer.api.training import run_job
from fer.evaluation.results import Comparison
from fer.runs import layout
from fer.runs.clusters import Fold
from fer.runs.groups import group_runs
from fer.runs.identity import ASKED_HARDWARE, folders_of_job
from fer.runs.reader import Run

PLACES = ("data_dir", "data.path", "model.weights")


@dataclass(frozen=True)
class Row:
    """One model of a study."""

    name: str
    model: str
    overrides: tuple[str, ...] = ()
    folds: tuple[Fold, ...] = (None,)
    defaults: tuple[str, ...] = ()  # unlike `overrides`, these give way to the user's


def overrides_for(row: Row, typed: Sequence[str]) -> list[str]:
    """The user's overrides that this model has a setting for, between the row's own."""
    config, absent = OmegaConf.create(compose_config("train", [f"model={row.model}"])), object()
    fitting = [one for one in typed if OmegaConf.select(config, key_of(one), default=absent) is not absent]
    return [f"model={row.model}", *row.defaults, *fitting, *row.overrides]


def complete(row: Row, overrides: Sequence[str], may_train: bool) -> list[Run]:
    """Return the row's runs, or none if one is lacking and may not be trained."""
    config, runs = compose_config("train", overrides), []
    for fold in row.folds:
        job = config | {"fold": fold}
        # A study may move to another machine half way.
        folder = next(iter(folders_of_job(job, ignoring=(*ASKED_HARDWARE, "rerun"))), None)
        if not (folder and (folder / layout.METRICS).exists()):
            if not may_train:
                return []
            moved = [one for one in overrides if key_of(one) in ASKED_HARDWARE + PLACES]
            folder = run_job(job | {"resume": folder}, moved)
        assert folder is not None
        runs.append(Run.read(folder))
    return runs


def standings_of(runs: Mapping[Row, list[Run]]) -> dict[Row, Standing]:
    """Each measured row alone, on all of its own test samples."""
    return {row: Comparison(group_runs(own)[0], [], []).standings[0] for row, own in runs.items() if own}
