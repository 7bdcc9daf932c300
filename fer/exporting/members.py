"""The runs behind a folder that is to be exported, each with its share of the answer."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fer.errors import FerError
from fer.models.image import ImageClassifier
from fer.runs.migration import framing_of_format_1
from fer.runs.reader import Run
from fer.runs.shares import read_shares
from fer.training.building import load_model, with_samples


class Member(NamedTuple):
    run: Run
    model: ImageClassifier
    weight: float


def read_members(
    folder: Path, data_dir: Path | None, trust: Sequence[str], needs_counts: bool
) -> list[Member]:
    members = []
    for run, share in read_shares(folder):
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
