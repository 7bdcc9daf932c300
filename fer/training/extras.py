"""The user's own callbacks and loggers."""

import copy
import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from fer.errors import FerError
from fer.training.building import named_class

FROM_PYTHON = "from_python"  # marks the record of a callback that was passed as an object
FOLDER_KEYS = ("dirpath", "save_dir")  # if relative, these lie in the run folder

_unused: WeakKeyDictionary[Callback, dict[str, Any]] = WeakKeyDictionary()


def build_extras(config: dict[str, Any], group: str, base: type, folder: Path) -> list[Any]:
    extras = []
    for name, settings in (config.get(group) or {}).items():
        if not isinstance(settings, dict) or "_target_" not in settings:
            raise FerError(f"{group}.{name} names no class. Give it a _target_, or choose it with {group}=.")
        if not settings.get(FROM_PYTHON):
            options = {key: value for key, value in settings.items() if key != "_target_"}
            places = {key: str(folder / options[key]) for key in FOLDER_KEYS if options.get(key)}
            try:
                extras.append(named_class(settings, base)(**options | places))
            except (ImportError, MisconfigurationException, TypeError, ValueError) as error:
                raise FerError(f"{group}.{name} cannot be built: {error}") from error
    return extras


def with_callbacks(config: dict[str, Any], callbacks: Sequence[Callback]) -> dict[str, Any]:
    """Record objects in the config, so that runs which differ in a callback count as different models."""
    stored, described = config.get("callbacks") or {}, dict[str, Any]()
    for callback in callbacks:
        if isinstance(callback, EarlyStopping | ModelCheckpoint):
            # These remember the last run's best score and folder, which would cut the next run short.
            unused = _unused.setdefault(callback, copy.deepcopy(vars(callback)))
            vars(callback).update(copy.deepcopy(unused))
        kind = type(callback)
        values = {key: getattr(callback, key, None) for key in inspect.signature(kind).parameters}
        plain = {key: value for key, value in values.items() if type(value) in (bool, int, float, str)}
        name = kind.__name__ + f"_{len(described)}" * (kind.__name__ in described)
        described[name] = {"_target_": f"{kind.__module__}.{kind.__qualname__}", FROM_PYTHON: True} | plain
    for name in stored.keys() - described.keys():
        if isinstance(stored[name], dict) and stored[name].get(FROM_PYTHON):
            raise FerError(f"This run was given a {name}. Pass it again: fer.train(resume=…, callbacks=…).")
    return config | {"callbacks": described | stored} if described else config


def check_monitors(trainer: Trainer, validates: bool) -> None:
    """Lightning would find out only after the first epoch."""
    for callback in trainer.callbacks:  # type: ignore[attr-defined]
        monitor, name = str(getattr(callback, "monitor", "")), type(callback).__name__
        if monitor.startswith("test"):
            raise FerError(f"{name} monitors {monitor}, but test samples must decide nothing. Use val_loss.")
        if monitor.startswith("val") and not validates:
            raise FerError(
                f"{name} monitors {monitor}, and there are no validation samples. "
                "In cross-validation, add data.validation=true."
            )
