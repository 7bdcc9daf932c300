"""Finds and reads run folders."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd
import yaml
from pydantic import BaseModel, ValidationError

from fer.errors import USER_ERRORS, FerError, describe
from fer.feedback import warn
from fer.runs import layout
from fer.runs.exposure import Exposure
from fer.runs.predictions import Predictions
from fer.runs.sample_table import read_samples


class Metrics(BaseModel):
    """The part of `metrics.json` that comparing runs relies on."""

    format_version: int
    finished_at: str
    data: str
    model: str
    fold: int | None
    seed: int
    fingerprint: str
    samples: dict[str, int]
    test_macro_f1: float
    train_seconds: float
    epochs: int
    versions: dict[str, str]
    parameters: int
    seen_test_ids: list[str]
    hardware: dict[str, Any]
    lineage: list[Exposure] = []
    # Format 1 has none of these.
    framing: dict[str, Any] | None = None
    checkpoint_sha256: str | None = None
    trial_answer: list[float] | None = None
    operations: int | None = None
    predict_seconds: float | None = None


def read_config(folder: Path) -> dict[str, Any]:
    """Read it as plain YAML, which resolves no interpolations."""
    path = folder / layout.CONFIG
    if not path.is_file():
        raise FerError(f"{folder} is not a run folder: it has no {layout.CONFIG}.")
    try:
        config = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        if not all(isinstance(config[group], dict) for group in ("model", "data", "trainer")):
            raise TypeError
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise FerError(f"{path} is damaged.") from error
    return config


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    config: dict[str, Any]
    metrics: Metrics
    predictions: Predictions
    recovered: pd.DataFrame | None = None  # the samples of a run of format 1, from its data

    @classmethod
    def read(cls, folder: Path) -> Self:
        config, path = read_config(folder), folder / layout.METRICS
        if not path.is_file():
            raise FerError(f"{folder} has not finished. Carry it on with `fer train resume=`.")
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] > layout.FORMAT_VERSION:
                raise FerError(f"{folder} was written by a newer ferlab. Upgrade to read it.")
            metrics = Metrics.model_validate(stored)
        except (ValidationError, ValueError, KeyError, TypeError) as error:
            raise FerError(f"{path} is damaged.") from error
        predictions = Predictions.read(folder / layout.PREDICTIONS)
        if any(len(predictions.only(split)) != metrics.samples.get(split) for split in ("val", "test")):
            raise FerError(f"{folder / layout.PREDICTIONS} is damaged (rows are missing).")
        return cls(folder, config, metrics, predictions)

    @cached_property
    def history(self) -> pd.DataFrame:
        """One row an epoch: `epoch`, and the loss and accuracy of `train` and of `val` or `test`."""
        return pd.read_csv(self.folder / layout.HISTORY)

    @cached_property
    def samples(self) -> pd.DataFrame | None:
        """A row for each sample of the data, as `sample_table` describes. Format 1 stored none."""
        return (
            self.recovered if self.metrics.format_version == 1 else read_samples(self.folder / layout.SAMPLES)
        )


def find_runs(output_dir: Path) -> tuple[list[Run], list[str]]:
    """Read every finished run under a folder, and say which were skipped as damaged."""
    runs, skipped = [], []
    for path in sorted(output_dir.rglob(layout.METRICS)):
        try:
            runs.append(Run.read(path.parent))
        except USER_ERRORS as error:
            skipped.append(f"Skipped a run. {describe(error)}")
            warn(skipped[-1])
    return runs, skipped
