"""A study's jobs: skips those that finished, resumes those that stopped, and trains the rest."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_module
from hydra.errors import HydraException
from omegaconf import OmegaConf

from fer.errors import FerError
from fer.hydra_app import for_hydra, plain
from fer.runs import layout
from fer.runs.groups import Fold
from fer.runs.identity import ASKED_HARDWARE, recipe
from fer.runs.reader import Run, read_config
from fer.training.command import main as train

PLACES = ("data_dir", "data.path", "model.weights")


@dataclass(frozen=True)
class Row:
    """One model of a study."""

    name: str
    model: str
    overrides: tuple[str, ...] = ()
    folds: tuple[Fold, ...] = (None,)
    defaults: tuple[str, ...] = ()  # unlike `overrides`, these give way to the user's


def config_of(name: str, overrides: Sequence[str]) -> dict[str, Any]:
    try:
        with initialize_config_module("fer.conf"):
            return plain(compose(name, for_hydra(overrides)))
    except HydraException as error:
        raise FerError(f"{str(error).splitlines()[0]} Write each override as key=value.") from error


def key_of(override: str) -> str:
    return override.partition("=")[0]


def overrides_for(row: Row, typed: Sequence[str]) -> list[str]:
    """The user's overrides that this model has a setting for, between the row's own."""
    config, absent = OmegaConf.create(config_of("train", [f"model={row.model}"])), object()
    fitting = [one for one in typed if OmegaConf.select(config, key_of(one), default=absent) is not absent]
    return [f"model={row.model}", *row.defaults, *fitting, *row.overrides]


def complete(row: Row, overrides: Sequence[str], may_train: bool) -> list[Run]:
    """Return the row's runs, or none if one is lacking and may not be trained."""
    config, runs = config_of("train", overrides), []
    for fold in row.folds:
        folder = _find(config | {"fold": fold}, overrides)
        if not (folder and (folder / layout.METRICS).exists()):
            if not may_train:
                return []
            if folder:
                train([f"resume={folder}", *(o for o in overrides if key_of(o) in ASKED_HARDWARE + PLACES)])
            else:
                train([*overrides, f"fold={'null' if fold is None else fold}"])
            folder = _find(config | {"fold": fold}, overrides)
        assert folder is not None
        runs.append(Run.read(folder))
    return runs


def _find(config: dict[str, Any], overrides: Sequence[str]) -> Path | None:
    """The newest folder of this very job, finished if one is."""
    wanted, folders = _identity(config), []
    named = wanted.keys() & map(key_of, overrides)
    for path in Path(str(config["output_dir"])).expanduser().glob(f"*/{layout.CONFIG}"):
        with suppress(FerError):  # a damaged folder is no job's
            stored = _identity(read_config(path.parent))
            # A setting that a later version added does not undo a run, unless it was asked for.
            if stored.items() <= wanted.items() and named <= stored.keys():
                folders.append(path.parent)
    return max(folders, key=lambda folder: ((folder / layout.METRICS).exists(), folder.name), default=None)


def _identity(config: dict[str, Any]) -> dict[str, Any]:
    """Less the hardware, because a study may move to another machine half way."""
    settings = recipe(config) | {"fold": config.get("fold"), "seed": config.get("seed")}
    return {key: value for key, value in settings.items() if key not in ASKED_HARDWARE}
