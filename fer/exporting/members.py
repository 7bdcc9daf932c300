"""The runs behind a folder that is to be exported, each with its share of the answer."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fer.analysis.calibration import fit_temperature
from fer.data.datamodule import DataModule
from fer.errors import FerError
from fer.runs import layout
from fer.runs.predictions import Predictions
from fer.runs.reader import Run


class Member(NamedTuple):
    run: Run
    weight: float


def read_members(folder: Path) -> list[Member]:
    """A model's weight in an ensemble is shared evenly among its folds and seeds."""
    path = folder / layout.ENSEMBLE
    if not path.exists():
        if ensembles := sorted(folder.glob(f"*/{layout.ENSEMBLE}")):
            raise FerError(f"{folder} is an evaluation. Name one of its ensembles, as {ensembles[0].parent}.")
        return [Member(Run.read(folder), 1)]
    try:
        stored = json.loads(path.read_bytes())
        shares = [
            (Path(run), float(weight) / len(stored["runs"][name]))
            for name, weight in zip(stored["members"], stored["weights"], strict=True)
            for run in stored["runs"][name]
        ]
        if not np.isclose(sum(share for _, share in shares), 1, atol=1e-4):
            raise ValueError("the weights do not add up to 1")
    except (KeyError, TypeError, ValueError) as error:
        raise FerError(f"{path} is damaged. Run `fer evaluate` again.") from error
    return [Member(Run.read(_locate(run, folder)), share) for run, share in shares]


def class_favour(data: DataModule, classes: Sequence[str], prior: float) -> np.ndarray:
    """Each class's count in training to the power `prior`, as a share of the largest."""
    counts = np.bincount(data.samples.labels[data.split.train], minlength=len(classes)) + 1
    return (counts[[data.samples.classes.index(name) for name in classes]] / counts.max()) ** prior


def validation_temperature(folder: Path, classes: Sequence[str], favour: np.ndarray) -> float | None:
    """Fit it on validation samples. With no mistake among them it would fall to zero, so there is none."""
    val = Predictions.read(folder / layout.PREDICTIONS).only("val")
    val = replace(val, probabilities=val.probabilities * favour[list(map(classes.index, val.classes))])
    return None if val.hits.all() else fit_temperature(val.probabilities, val.labels)


def _locate(run: Path, ensemble: Path) -> Path:
    """If the whole output folder has moved, its runs still lie beside the evaluation."""
    for folder in (run, ensemble.resolve().parent.parent / run.name):
        if folder.is_dir():
            return folder
    raise FerError(f"{run}, a member of {ensemble}, is gone. Restore it, or run `fer evaluate` again.")
