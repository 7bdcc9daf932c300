"""The runs behind a folder that is to be exported, each with its share of the answer."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fer.errors import FerError
from fer.models.image import ImageClassifier
from fer.runs import layout
from fer.runs.migration import framing_of_format_1
from fer.runs.reader import Run
from fer.training.building import load_model, with_samples


class Member(NamedTuple):
    run: Run
    model: ImageClassifier
    weight: float


def read_members(
    folder: Path, data_dir: Path | None, trust: Sequence[str], needs_counts: bool
) -> list[Member]:
    members = []
    for run, share in _shares(folder):
        if not isinstance(model := load_model(run, trust), ImageClassifier):
            raise FerError(
                f"{run.folder} learnt from a table, not from pictures. Export an image model, "
                "or an ensemble of those alone."
            )
        if not run.metrics.framing:
            run = _from_format_1(run, data_dir, trust, needs_counts)
        members.append(Member(run, model, share))
    return members


def _from_format_1(run: Run, data_dir: Path | None, trust: Sequence[str], needs_counts: bool) -> Run:
    if needs_counts or not framing_of_format_1(run.config["data"], None):
        run = with_samples(run, data_dir, trust)
        if run.samples is None:
            raise FerError(
                f"{run.folder} is from before run folders described their data, and that data has changed "
                "or gone. If it has moved, give --data-dir."
            )
    framing = framing_of_format_1(run.config["data"], run.metrics.framing)
    return replace(run, metrics=run.metrics.model_copy(update={"framing": framing}))


def _shares(folder: Path) -> list[tuple[Run, float]]:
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
