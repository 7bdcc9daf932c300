"""Composes a config from `fer.conf` and overrides, and refuses the settings that nothing would read."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import compose, initialize_config_search_path
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from fer.api.overrides import PATH_KEYS, key_of, quote_paths
from fer.errors import FerError
from fer.settings import UnknownSettingError, flatten

# Settings that are read only while another has one of these values.
READ_ONLY_WITH = {
    "model.muon.": ("model.optimizer", ("muon",)),
    "model.momentum": ("model.optimizer", ("sgd",)),
    "model.patience": ("model.schedule", ("plateau",)),
    "model.warmup": ("model.schedule", ("linear", "cosine")),
}


def compose_config(name: str, overrides: Sequence[str], config_dir: Path | None = None) -> dict[str, Any]:
    """`name` is `train` or `evaluate`. `config_dir` holds the user's own configs."""
    overrides = quote_paths(overrides)
    with explained(name, overrides, config_dir):
        return checked(_compose(name, overrides, config_dir), name, overrides)


def checked(composed: DictConfig, name: str, overrides: Sequence[str], swept: bool = False) -> dict[str, Any]:
    """Return plain values. In a sweep, a setting may be meant for some of the jobs only."""
    config = cast(dict[str, Any], OmegaConf.to_container(composed, resolve=True, throw_on_missing=True))
    known, as_written = _primary(name).keys() | _groups(name), OmegaConf.to_yaml(composed)
    added = {key: config.pop(key) for key in config.keys() - known}
    for key, value in added.items():
        if not re.search(rf"\$\{{{re.escape(key)}[.}}]", as_written):  # another setting may be made from it
            raise UnknownSettingError(next(iter(flatten({key: value})), key), flatten(config))
    settings = flatten(config)
    for key in PATH_KEYS:
        if settings.get(key) == "":
            raise FerError(
                f"{key}= is empty, as from a shell variable that is not set. Give a path, or remove it."
            )
    for key in () if swept else map(key_of, overrides):
        for start, (switch, values) in READ_ONLY_WITH.items():
            if key.startswith(start) and settings.get(switch, values[0]) not in values:
                raise FerError(
                    f"{key} does nothing with {switch}={settings[switch]}. "
                    f"Remove it, or add {switch}={values[0]}."
                )
    folder = Path(str(config["data_dir"])).expanduser()
    if config["data_dir"] and "data_dir" in map(key_of, overrides) and not folder.exists():
        raise FerError(f"data_dir={folder} does not exist. Check the path, or fill it with `fer download`.")
    return config


@contextmanager
def explained(name: str, overrides: Sequence[str], config_dir: Path | None) -> Iterator[None]:
    """Turn Hydra's errors into ones that say what to type."""
    try:
        yield
    except OverrideParseException as error:
        raise FerError(
            f"Cannot read the override {error.override}. Write key=value, and quote a value twice if it "
            "holds spaces or signs, as in \"members=['mlp hidden=[20]',mlc]\"."
        ) from error
    except MissingConfigException as error:
        group, _, choice = str(error.missing_cfg_file).rpartition("/")
        if error.missing_cfg_file == "hydra/sweeper/optuna":
            raise FerError('Optuna is not installed. In the clone, run: pip install ".[search]"') from error
        options = f" Choose from {', '.join(error.options)}." if error.options else ""
        raise FerError(f"There is no config for {group}={choice}.{options}") from error
    except (HydraException, OmegaConfBaseException) as error:
        _refuse_unknown_keys(name, overrides, config_dir)
        raise FerError(str(error).split("\n    full_key")[0].strip() or str(error.__cause__)) from error


def _refuse_unknown_keys(name: str, overrides: Sequence[str], config_dir: Path | None) -> None:
    """Look for each key in the config that the groups alone give. Of a sweep, try each value of a group."""
    choices = [one for one in overrides if key_of(one) in _groups(name)]
    keys = [key_of(one) for one in overrides if one not in choices and not one.startswith(("+", "hydra"))]
    swept = [(key_of(one), value) for one in choices for value in one.partition("=")[2].split(",")]
    for group, value in swept or [("", "")]:
        chosen = dict(reversed(swept)) | ({group: value} if group else {})
        try:
            composed = _compose(name, [f"{key}={value}" for key, value in chosen.items()], config_dir)
        except HydraException:
            continue
        settings = flatten(cast(dict[str, Any], OmegaConf.to_container(composed)))
        for key in keys:
            if not any(f"{known}.".startswith(f"{key}.") for known in settings):
                raise UnknownSettingError(key, settings)


def _compose(name: str, overrides: Sequence[str], config_dir: Path | None) -> DictConfig:
    own = [f"file://{config_dir.expanduser().absolute()}"] if config_dir else []
    # The caller may be a Hydra application itself, whose state is put back afterwards.
    caller, hydra = GlobalHydra.instance(), GlobalHydra.instance().hydra
    caller.clear()
    try:
        with initialize_config_search_path(["pkg://fer.conf", *own]):
            return compose(name, list(overrides))
    finally:
        GlobalHydra.instance().hydra = caller.hydra = hydra


def _primary(name: str) -> dict[str, Any]:
    return yaml.safe_load(resources.files("fer.conf").joinpath(f"{name}.yaml").read_bytes())


def _groups(name: str) -> set[str]:
    return {group for entry in _primary(name)["defaults"] if isinstance(entry, dict) for group in entry}
