"""Runs a function under Hydra's command line, with the configs of `fer.conf`."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from fer.api.configs import checked, explained
from fer.api.overrides import key_of, quote_paths
from fer.cli.console import ConsoleDisplay
from fer.cli.help import register_help_resolvers
from fer.errors import USER_ERRORS, FerError
from fer.feedback import DISPLAY

# All that Hydra itself may build. Models and data are built by ferlab, which has its own check.
CALLABLE_FROM_CONFIGS = ("fer.cli.sweep.SweepSummary", "hydra_plugins.*", "optuna.samplers.*")


def run_app(task: Callable[[DictConfig], Any], config_name: str, arguments: Sequence[str]) -> None:
    faults: list[Exception] = []

    def quiet_task(config: DictConfig) -> Any:
        try:
            return _on_console(task, config)
        except (*USER_ERRORS, OmegaConfBaseException) as fault:  # Hydra would add a line of its own
            faults.append(fault)

    register_help_resolvers()
    overrides, flags = _for_hydra(arguments)
    # Without this Hydra prints every exception itself, traceback included.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    typed, sys.argv = sys.argv, [sys.argv[0], *overrides, *flags]
    try:
        with explained(config_name, overrides, _config_dir(flags)):
            hydra.main("pkg://fer.conf", config_name, execution_whitelist=CALLABLE_FROM_CONFIGS)(quiet_task)()
            if faults:
                raise faults[0]
    except Exception as error:
        if not type(error).__module__.startswith(("joblib", "submitit")):
            raise
        raise FerError(f"The launcher lost a job. Run the sweep again to carry it on. {error}") from error
    finally:
        sys.argv = typed


def _on_console(task: Callable[[DictConfig], Any], config: DictConfig) -> Any:
    """A launcher may run this in another process. It pickles a nested function with all that it names."""
    with DISPLAY.set(ConsoleDisplay()):
        return task(config)


def plain(composed: DictConfig) -> dict[str, Any]:
    """The running job's config, checked as Python's callers have theirs."""
    running = HydraConfig.get()
    return checked(
        composed, str(running.job.config_name), running.overrides.task, running.mode == RunMode.MULTIRUN
    )


def _for_hydra(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the overrides and the flags."""
    overrides = [word for word in arguments if "=" in word and not word.startswith("-")]
    flags = [word for word in arguments if word not in overrides]
    if "hydra/sweeper=optuna" in overrides:  # Optuna's own default would seek the worst model
        overrides.insert(0, "hydra.sweeper.direction=maximize")
    keys = set(map(key_of, overrides))
    if "hydra.sweeper.storage" in keys:  # with its seed, a stored search would propose its first trials again
        overrides.insert(0, "hydra.sweeper.sampler.seed=null")
    sweep = [flag for flag in flags if flag in ("-m", "--multirun")]
    if not sweep and keys & {"launcher", "search"}:
        sweep = ["-m"]
        flags += sweep
    if {"--cfg", "-c", "--info", "-i"} & set(flags):  # these only show the config
        flags = [flag for flag in flags if flag not in sweep]
    return quote_paths(overrides, bool(sweep)), flags


def _config_dir(flags: Sequence[str]) -> Path | None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config-dir", "-cd", type=Path)
    parser.add_argument("-c")  # or it would pass for the start of -cd
    return parser.parse_known_args(flags)[0].config_dir
