"""Runs a function under Hydra, with the configs of `fer.conf` and errors that need no traceback."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, cast

import hydra
from hydra.errors import HydraException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from fer.errors import FerError


def run_app(task: Callable[[DictConfig], Any], config_name: str, arguments: Sequence[str]) -> None:
    # Without this Hydra prints every exception itself, traceback included.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    # Hydra's parser takes flags only before or after all of the overrides.
    multirun = [argument for argument in arguments if argument in ("-m", "--multirun")]
    typed, sys.argv = sys.argv, [sys.argv[0], *multirun, *(a for a in arguments if a not in multirun)]
    try:
        hydra.main("pkg://fer.conf", config_name, version_base="1.3")(task)()
    except OverrideParseException as error:
        raise FerError(
            f"Cannot read the override {error.override}. Write key=value, and quote a value that holds "
            "brackets, commas, = or non-Latin letters twice, as in \"data_dir='my data (new)'\"."
        ) from error
    except (HydraException, OmegaConfBaseException) as error:
        cause = str(error).split("\nConfig search path")[0].split("\n    full_key")[0].strip()
        raise FerError(cause or str(error.__cause__)) from error
    finally:
        sys.argv = typed


def plain(config: DictConfig) -> dict[str, Any]:
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
