"""Finished runs, as Python's callers see them."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from fer.api.calls import public
from fer.errors import FerError
from fer.runs import layout
from fer.runs.reader import Run, find_runs

if TYPE_CHECKING:
    from fer.models.base import Classifier


class FinishedRun:
    """One job's folder. It stands for that folder's path wherever one is asked for."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.folder: Path = run.folder
        self.config: dict[str, Any] = run.config

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"FinishedRun({str(self.folder)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FinishedRun) and self.folder.resolve() == other.folder.resolve()

    def __hash__(self) -> int:
        return hash(self.folder.resolve())

    @property
    def metrics(self) -> dict[str, Any]:
        """All of `metrics.json`, with `val_accuracy` and `test_accuracy` from 0 to 1."""
        return json.loads((self.folder / layout.METRICS).read_bytes())

    @property
    def predictions(self) -> pd.DataFrame:
        """A row for each validation and test sample: `id`, `split`, `label` and `p_<class>`."""
        return self._run.predictions.as_table()

    @property
    def history(self) -> pd.DataFrame:
        """A row for each epoch, with the loss and the accuracy."""
        return self._run.history.copy()

    def load_model(self, trust: Sequence[str] = ()) -> Classifier:
        """The LightningModule of the reported epoch, on the CPU and ready to answer."""
        from fer.training.building import load_model

        return load_model(self._run, trust)


@public
def list_runs(output_dir: str | os.PathLike[str] = "outputs") -> list[FinishedRun]:
    """The finished runs under a folder, oldest first. A damaged one is named in a warning and left out."""
    if not (folder := Path(output_dir).expanduser()).is_dir():
        raise FerError(f"{folder} is not a folder. Give the output_dir that the runs were trained with.")
    return [FinishedRun(run) for run in sorted(find_runs(folder)[0], key=lambda run: run.metrics.finished_at)]
