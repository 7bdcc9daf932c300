"""Runs a function under Hydra, with the configs of `fer.conf` and errors that need no traceback."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, cast

import hydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from fer.errors import USER_ERRORS, FerError

PATH_KEYS = ("data_dir", "output_dir", "data.path", "resume", "init_from", "model.weights")
# All that Hydra itself may build. Models and data are built by `fer.runs.objects`, which has its own check.
CALLABLE_FROM_CONFIGS = ("fer.training.sweep.SweepSummary", "hydra_plugins.*", "optuna.samplers.*")


def run_app(task: Callable[[DictConfig], Any], config_name: str, arguments: Sequence[str]) -> None:
    faults: list[Exception] = []

    def quiet_task(config: DictConfig) -> Any:
        try:
            return task(config)
        except (*USER_ERRORS, OmegaConfBaseException) as fault:  # Hydra would add a line of its own
            faults.append(fault)

    # Without this Hydra prints every exception itself, traceback included.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    typed, sys.argv = sys.argv, [sys.argv[0], *for_hydra(arguments)]
    try:
        hydra.main("pkg://fer.conf", config_name, execution_whitelist=CALLABLE_FROM_CONFIGS)(quiet_task)()
        if faults:
            raise faults[0]
    except OverrideParseException as error:
        raise FerError(
            f"Cannot read the override {error.override}. Write key=value, and quote a value twice if it "
            "holds spaces or signs, as in \"members=['mlp hidden=[20]',mlc]\"."
        ) from error
    except (HydraException, OmegaConfBaseException) as error:
        cause = str(error).split("\nConfig search path")[0].split("\n    full_key")[0].strip()
        if unknown := re.match(r"Could not override '(.*?)'", cause):
            cause = f"{unknown[1]} is not a setting here. Add --help to this command to list them."
            cause += " Lightning's other arguments take a +." * unknown[1].startswith("trainer.")
            cause += " Or choose the data, as in data=folder." * unknown[1].startswith("data.")
        if "Could not find 'hydra/sweeper/optuna'" in cause:
            cause = 'Optuna is not installed. Run: pip install ".[search]" in the clone of ferlab.'
        raise FerError(cause or str(error.__cause__)) from error
    except Exception as error:
        if not type(error).__module__.startswith(("joblib", "submitit")):
            raise
        raise FerError(f"The launcher lost a job. Its folder can be resumed. {error}") from error
    finally:
        sys.argv = typed


def for_hydra(arguments: Sequence[str]) -> list[str]:
    """Hydra takes flags only after all of the overrides, and many paths only in quotes."""
    overrides = [word for word in arguments if "=" in word and not word.startswith("-")]
    flags = [word for word in arguments if word not in overrides]
    if "hydra/sweeper=optuna" in overrides:  # Optuna's own default would seek the worst model
        overrides.insert(0, "hydra.sweeper.direction=maximize")
    sweep = [flag for flag in flags if flag in ("-m", "--multirun")]
    if not sweep and any(override.startswith(("launcher=", "search=")) for override in overrides):
        sweep = ["-m"]
        flags += sweep
    if {"--cfg", "-c", "--info", "-i"} & set(flags):  # these only show the config
        flags = [flag for flag in flags if flag not in sweep]
    return [*(_quote_path(override, bool(sweep)) for override in overrides), *flags]


def _quote_path(override: str, sweep: bool) -> str:
    key, _, value = override.partition("=")
    if key not in PATH_KEYS or value in ("", "null") or value[0] in "'\"" or (sweep and "," in value):
        return override
    return f"{key}={QuotedString(value, Quote.single).with_quotes()}"


def plain(config: DictConfig) -> dict[str, Any]:
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
