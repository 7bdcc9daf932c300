"""The runs behind a run's or an ensemble's folder, each with its share of the answer."""

import json
from pathlib import Path

import numpy as np

from fer.errors import FerError
from fer.runs import layout
from fer.runs.reader import Run


def read_shares(folder: Path) -> list[tuple[Run, float]]:
    """A model's weight in an ensemble is shared evenly among its folds and seeds."""
    path = folder / layout.ENSEMBLE
    if not path.exists():
        if ensembles := sorted(folder.glob(f"*/{layout.ENSEMBLE}")):
            raise FerError(f"{folder} is an evaluation. Name one of its ensembles, as {ensembles[0].parent}.")
        return [(Run.read(folder), 1)]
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
    return [(Run.read(_locate(run, folder)), share) for run, share in shares]


def _locate(run: Path, ensemble: Path) -> Path:
    """If the whole output folder has moved, its runs still lie beside the evaluation."""
    for folder in (run, ensemble.resolve().parent.parent / run.name):
        if folder.is_dir():
            return folder
    raise FerError(f"{run}, a member of {ensemble}, is gone. Restore it, or run `fer evaluate` again.")
