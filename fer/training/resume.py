"""The config that a stopped run carries on with."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from fer.errors import FerError
from fer.runs.reader import read_config
from fer.training.building import check_trust

# Where the data lies and what runs the job may change. The recipe may not, save for its length.
MAY_CHANGE = ("data_dir", "data.path", "model.weights", "trainer.")
NO_EFFECT = ("resume", "trust", "rerun", "output_dir", "hydra")


def resumed_config(
    folder: Path, typed: dict[str, Any], overrides: Sequence[str], trust: Sequence[str]
) -> dict[str, Any]:
    """Take the stored config, with the values in `typed` that `overrides` name."""
    config = read_config(folder)
    check_trust(folder, config, trust, "model", "data", "callbacks", "logger")
    for override in overrides:
        key = override.partition("=")[0].lstrip("+~")
        if key.startswith(MAY_CHANGE):
            group, _, name = key.rpartition(".")
            (config.setdefault(group, {}) if group else config)[name] = OmegaConf.select(
                OmegaConf.create(typed), key
            )
        elif not key.startswith(NO_EFFECT):
            raise FerError(
                f"resume= uses the run's stored config, so {override} cannot apply. "
                "Remove it, or start a new run."
            )
    return config
