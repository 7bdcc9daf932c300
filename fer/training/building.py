"""Builds the DataModule and the model that a config names."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from hydra.utils import get_class

from fer.errors import USER_ERRORS, FerError, describe
from fer.files import usual_data_dir
from fer.runs import layout
from fer.runs.migration import data_as_trained
from fer.runs.reader import Run

if TYPE_CHECKING:
    from fer.data.datamodule import DataModule
    from fer.models.base import Classifier

HARMLESS = {
    "model": ("fer.models.",),
    "data": ("fer.data.",),
    "callbacks": ("pytorch_lightning.callbacks.",),
    "logger": ("pytorch_lightning.loggers.CSVLogger",),
}
# A class from a notebook's cell or a function has no name to import. Each edit of one is kept, by its code.
_given: dict[str | tuple[str, str], type] = {}


def target_of(given: type) -> str:
    _given[target := f"{given.__module__}.{given.__qualname__}"] = given
    return target


def check_trust(folder: Path, config: dict[str, Any], trust: Sequence[str], *groups: str) -> None:
    """A stranger's stored config could name anything, so it may import no code that the user has not."""
    for group in groups:
        parts = [config[group]] if group in ("model", "data") else (config.get(group) or {}).values()
        for target in (str(part.get("_target_")) for part in parts if not part.get("from_python")):
            module, _, name = target.rpartition(".")
            loaded = target in _given or isinstance(getattr(sys.modules.get(module), name, None), type)
            if not (target.startswith(HARMLESS[group]) or target in trust or (loaded and group != "logger")):
                raise FerError(
                    f"{folder} names the class {target}, which is not part of ferlab. "
                    f"If you trust that code, add trust=[{target}], or for an export --trust {target}."
                )


def named_class(config: dict[str, Any], base: type) -> Any:
    target = config["_target_"]
    try:
        found = _given.get((target, config.get("code", ""))) or _given.get(target) or get_class(target)
    except (ImportError, ValueError) as error:
        raise FerError(
            f"Cannot import {target} ({error.__cause__ or error}). "
            "Define it first, or add its folder to PYTHONPATH."
        ) from error
    if not issubclass(found, base):
        raise FerError(f"{target} is not a {base.__name__}. Make it a subclass of one.")
    return found


def with_code(config: dict[str, Any]) -> dict[str, Any]:
    """Add a hash of a user's class to a model's settings, so that each edit of it is another model."""
    from fer.models.base import Classifier  # imports PyTorch
    from fer.training.own_code import code_hash

    if not (code := code_hash(found := named_class(config, Classifier))):
        return config
    _given[config["_target_"], code] = found
    return config | {"code": code}


def build(config: dict[str, Any], base: type, **given: Any) -> Any:
    """Pass plain values only. Hydra's `instantiate` would also call any `_target_` nested in them."""
    options = {key: value for key, value in config.items() if key not in ("_target_", "name", "code")}
    return named_class(config, base)(**options | given)


def load_model(run: Run, trust: Sequence[str] = ()) -> Classifier:
    """The model of a run's best checkpoint, on the CPU and in eval mode."""
    from fer.models.base import Classifier  # imports PyTorch
    from fer.runs.checkpoints import checksum, load_checkpoint
    from fer.training.own_code import trial_answer

    check_trust(run.folder, run.config, trust, "model")
    checkpoint = load_checkpoint(path := run.folder / layout.BEST)
    if run.metrics.checkpoint_sha256 not in (None, checksum(path)):
        raise FerError(f"{path} is not the file that this run was scored with. Restore it, or train again.")
    model = named_class(run.config["model"], Classifier)(**checkpoint["hyper_parameters"])
    try:
        model.load_state_dict(checkpoint["state_dict"])
    except RuntimeError as error:
        raise FerError(f"{path} does not fit {type(model).__name__}. Has that class changed?") from error
    model.on_load_checkpoint(checkpoint)
    if (stored := run.metrics.trial_answer) and not np.allclose(trial_answer(model), stored, atol=0.01):
        raise FerError(
            f"{type(model).__name__} no longer answers as it did when {run.folder} was trained. "
            "Put its code back as it was, or train again."
        )
    return model.eval()


def matching_data(
    config: dict[str, Any], fingerprint: str, data_dir: Path | str, fold: int | None
) -> DataModule | None:
    """The data that a stored `data` config names, if it still has the content that was trained on."""
    from fer.data.datamodule import DataModule  # imports PyTorch

    for settings in data_as_trained(config):
        data = build(settings, DataModule, data_dir=data_dir, fold=fold)
        data.load()
        if data.samples.fingerprint == fingerprint:
            return data
    return None


def load_data(run: Run, data_dir: Path | str | None = None, trust: Sequence[str] = ()) -> DataModule:
    """A run's samples and split: under `data_dir`, where the run found them, or in the usual place."""
    from fer.data.splits import Split

    check_trust(run.folder, run.config, trust, "data")
    config, faults = run.config["data"], []
    folders = dict.fromkeys(
        Path(one) for one in (data_dir, run.config.get("data_dir"), usual_data_dir()) if one
    )
    places: list[tuple[Path, dict[str, str]]] = [(folder, {}) for folder in folders]
    if data_dir and config.get("path"):  # `data_dir` is, or holds, what was at that path
        moved = Path(data_dir).expanduser()
        places += [(moved, {"path": str(path)}) for path in (moved / Path(config["path"]).name, moved)]
    for place, changes in places:
        try:
            if data := matching_data(config | changes, run.metrics.fingerprint, place, run.metrics.fold):
                if run.samples is not None:
                    data.split = Split.named(run.samples["split"].to_numpy())
                return data
            where = (config | changes).get("path") or place
            faults.append(f"The data under {where} is not what {run.folder} was trained on.")
        except USER_ERRORS as error:
            faults.append(describe(error))
    raise FerError(faults[0])


def with_samples(run: Run, data_dir: Path | str | None = None, trust: Sequence[str] = ()) -> Run:
    """Give a run of format 1 what format 2 stores, if its data is at hand."""
    if run.samples is not None:
        return run
    from fer.training.holding_out import describe_data  # imports PyTorch

    try:
        data = load_data(run, data_dir, trust)
    except FerError:
        return run
    table, metrics = describe_data(data.samples, data.split, None)
    return replace(run, recovered=table, metrics=run.metrics.model_copy(update=metrics))
