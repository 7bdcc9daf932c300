"""`fer.predict`: from pictures and videos to a table of faces and their expressions."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fer.api.calls import public
from fer.api.intervals import read_intervals
from fer.api.recordings import note_recordings
from fer.errors import FerError, describe
from fer.imaging.detector import MIN_SCORE
from fer.imaging.pictures import Channels
from fer.inference.inputs import Given, Input, find_inputs
from fer.inference.model import Provider
from fer.inference.outputs import Outputs
from fer.inference.prediction import Listener, NoResultsError, Prediction
from fer.inference.recogniser import FilePath, Recogniser
from fer.inference.rows import Row
from fer.inference.smoothing import SMOOTH_SECONDS
from fer.inference.summaries import Summaries

if TYPE_CHECKING:
    import pandas as pd

WHOLE_NUMBERS = ("face", "x", "y", "width", "height")
TEXTS = ("source", "expression", "doubt")
FAULTS_NAMED = 10


class BrokenInputError(FerError):
    """Some inputs failed. `rows` holds the results of the others."""

    rows: pd.DataFrame


@public
def predict(
    inputs: Given | Iterable[Given],
    model: FilePath | None = None,
    *,
    channels: Channels = "rgb",
    detect: bool = True,
    min_score: float = MIN_SCORE,
    every: int = 1,
    seconds: float | None = None,
    smooth: float = SMOOTH_SECONDS,
    embeddings: bool = False,
    provider: Provider = "cpu",
    output: FilePath | None = None,
    annotate: FilePath | None = None,
    plot: FilePath | None = None,
    summary: FilePath | None = None,
    window: float | None = None,
    intervals: FilePath | pd.DataFrame | None = None,
    data_dir: FilePath | None = None,
) -> pd.DataFrame:
    """Find faces and name their expressions, as `fer predict` does, and return a row for each face.

        rows = fer.predict(["holiday/", "talk.mp4"], model="own.onnx")

    A picture or frame with no face gets one row, in which the face's columns are missing values.
    So is `doubt`, where there is none.

    Args:
        inputs: The path of a picture, a video or a folder; "camera:0"; a picture file's bytes; a Pillow
            image; an array of shape (row, column) or (row, column, channel); or a list or other iterable
            of these. The `source` of a picture in memory is "picture N", where N is its place in the list.
        model: A file from `fer.export`. Without one, the shipped model answers.
        channels: The order of an array's colours. Give "bgr" if OpenCV read it.
        detect: With False, each whole picture is taken as one face.
        min_score: The least detection score that counts as a face.
        every: Analyse one frame of a video in this many.
        seconds: Stop each video or camera after this long.
        smooth: The seconds over which each face's probabilities are averaged. 0 gives the raw frames.
        embeddings: Add the columns `e_0`, `e_1`…, the numbers that the network's last layer reads.
        provider: Where ONNX Runtime runs the model: "cpu", "cuda" or "coreml".
        output: A `.csv` or `.jsonl` file that also gets the rows.
        annotate: A folder for copies of the inputs with the answers drawn in.
        plot: A folder for a plot of each video's expressions over time.
        summary: A folder for the files of `fer.summarise`, which also explains `window` and `intervals`.
        data_dir: Where `weights/` may hold the face detector.

    Raises:
        FerError: For a wrong option, or an input that is missing or damaged. The other inputs are
            still done, and the error's attribute `rows` holds their rows.
    """
    import pandas as pd  # the command does without it

    kept, outputs = _Keeper(), Outputs(*map(_path, (output, annotate, plot, summary)))
    recogniser = Recogniser(
        model, detect=detect, min_score=min_score, data_dir=data_dir, provider=provider, embeddings=embeddings
    )
    limit = math.inf if seconds is None else seconds
    prediction = Prediction(recogniser, outputs, kept, every, limit, smooth, channels)
    with suppress(NoResultsError):  # the faults say why, and an empty list has an empty table
        run_prediction(prediction, inputs, _path(model), window, intervals)
    headings = prediction.headings(timed=any(row["time"] is not None for row in kept.rows))
    kinds = dict.fromkeys(WHOLE_NUMBERS, "Int64") | dict.fromkeys(TEXTS, "str") | {"frame": "int64"}
    rows = pd.DataFrame(kept.rows, columns=headings).astype({h: kinds.get(h, "float64") for h in headings})
    rows["doubt"] = rows["doubt"].mask(rows["doubt"] == "")  # as pandas reads the command's file
    note_recordings(rows, every)
    if kept.faults:
        more = len(kept.faults) - FAULTS_NAMED
        error = BrokenInputError("\n".join(kept.faults[:FAULTS_NAMED] + [f"… and {more} more."] * (more > 0)))
        error.rows = rows
        raise error
    return rows


def run_prediction(
    prediction: Prediction,
    given: Given | Iterable[Given],
    model: Path | None,
    window: float | None,
    intervals: FilePath | pd.DataFrame | None,
) -> None:
    """What the command and the function share."""
    if prediction.outputs.summaries:
        prediction.summaries = Summaries(prediction.recogniser.classes, window, read_intervals(intervals))
    elif window is not None or intervals is not None:
        raise FerError(
            "A window or intervals need a folder for the summaries: add --summary FOLDER, or summary=."
        )
    inputs: Iterable[Input] = find_inputs(given, prediction.listener.fault)
    if prediction.outputs.places or not isinstance(given, Iterator):
        if not (inputs := list(inputs)):
            raise NoResultsError("There is no input to read.")
        prediction.outputs.prepare(
            inputs, [model, _path(intervals) if isinstance(intervals, str | os.PathLike) else None]
        )
        if prediction.summaries:
            prediction.summaries.check_intervals([source.name for source in inputs])
    prediction.run(inputs)


class _Keeper(Listener):
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.faults: list[str] = []

    def fault(self, error: Exception) -> None:
        self.faults.append(describe(error))

    def row(self, row: Row) -> None:
        self.rows.append(row)


def _path(given: str | os.PathLike[str] | None) -> Path | None:
    return Path(given).expanduser() if given else None
