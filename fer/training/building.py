"""Builds the DataModule and the model that a config names."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.utils import get_class

from fer.errors import USER_ERRORS, FerError, describe
from fer.files import usual_data_dir
from fer.runs import layout
from fer.runs.reader import Run

if TYPE_CHECKING:
    from fer.data.datamodule import DataModule
    from fer.models.base import Classifier

OWN_PACKAGES = {"model": "fer.models.", "data": "fer.data."}


def check_trust(folder: Path, config: dict[str, Any], trust: Sequence[str]) -> None:
    """A stranger's stored config could name anything, so only our classes and trusted ones are imported."""
    for group, package in OWN_PACKAGES.items():
        target = str(config[group].get("_target_"))
        if not target.startswith(package) and target not in trust:
            raise FerError(
                f"{folder} names the class {target}, which is not part of ferlab. "
                f"If you trust that code, add trust=[{target}]."
            )


def named_class(config: dict[str, Any], base: type) -> Any:
    try:
        found = get_class(config["_target_"])
    except (ImportError, ValueError) as error:
        raise FerError(f"Cannot import {config['_target_']}. Install it, or add it to PYTHONPATH.") from error
    if not issubclass(found, base):
        raise FerError(f"{config['_target_']} is not a {base.__name__}. Make it a subclass of one.")
    return found


def build(config: dict[str, Any], base: type, **given: Any) -> Any:
    """Pass plain values only. Hydra's `instantiate` would also call any `_target_` nested in them."""
    options = {key: value for key, value in config.items() if key not in ("_target_", "name")}
    return named_class(config, base)(**options | given)


def load_model(run: Run, trust: Sequence[str] = ()) -> Classifier:
    """The model of a run's best checkpoint, on the CPU and in eval mode."""
    from fer.models.base import Classifier  # imports PyTorch
    from fer.runs.checkpoints import load_checkpoint

    check_trust(run.folder, run.config, trust)
    checkpoint = load_checkpoint(run.folder / layout.BEST)
    model = named_class(run.config["model"], Classifier)(**checkpoint["hyper_parameters"])
    model.load_state_dict(checkpoint["state_dict"])
    return model.eval()


def load_data(run: Run, data_dir: Path | str | None = None, trust: Sequence[str] = ()) -> DataModule:
    """A run's samples and split: under `data_dir`, where the run found them, or in the usual place."""
    from fer.data.datamodule import DataModule  # imports PyTorch

    check_trust(run.folder, run.config, trust)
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
            data = build(config | changes, DataModule, data_dir=place, fold=run.metrics.fold)
            data.load()
            if data.samples.fingerprint == run.metrics.fingerprint:
                return data
            where = (config | changes).get("path") or place
            faults.append(f"The data under {where} is not what {run.folder} was trained on.")
        except USER_ERRORS as error:
            faults.append(describe(error))
    raise FerError(faults[0])
