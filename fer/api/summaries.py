"""`fer.summarise`: from a video's rows to who showed what, and when."""

import itertools
import os
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

import pandas as pd

from fer.api.calls import public
from fer.api.intervals import read_intervals
from fer.api.recordings import NOTE, Recording, infer_every
from fer.errors import FerError
from fer.inference.inputs import Stems
from fer.inference.summaries import Summaries, Table, VideoSummary
from fer.inference.summary_files import write_summaries

NEEDED = ("source", "frame", "time", "face", "expression")
NO_VIDEO = "There are no rows of a video to summarise. Give what fer.predict returns for one."


@dataclass(frozen=True)
class Summary:
    """The tables of `fer predict --summary`. The last two are None unless they were asked for."""

    people: pd.DataFrame
    episodes: pd.DataFrame
    windows: pd.DataFrame | None = None
    intervals: pd.DataFrame | None = None

    @public
    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Write the CSV files, the workbook, and each video's episodes as WebVTT. Return the folder."""
        frames = {name: frame for name, frame in vars(self).items() if frame is not None}
        tables = {
            name: Table(list(frame), _with_none(frame).to_numpy().tolist()) for name, frame in frames.items()
        }
        stems = Stems()
        named = {source: stems.take(Path(Path(source).stem)) for source in self.people["source"].unique()}
        write_summaries(path := Path(folder).expanduser(), tables, named)
        return path


@public
def summarise(
    rows: pd.DataFrame,
    *,
    window: float | None = None,
    intervals: str | os.PathLike[str] | pd.DataFrame | None = None,
    every: int | None = None,
) -> Summary:
    """Sum up the rows of videos, as `fer predict --summary` does.

        summary = fer.summarise(fer.predict("talk.mp4"), window=60)
        summary.people

    Args:
        rows: From `fer.predict`, or read from its file. Rows that you drop count as out of view, and the
            rows of still pictures are passed over.
        window: Also sum up each stretch of this many seconds.
        intervals: Also sum up each row of this table, which has the columns `start` and `end`, and may
            have `name` and `video`. Give a DataFrame, or the path of a CSV file or a workbook.
        every: The `every` that the rows were predicted with. It is seldom needed: only for a few scattered
            rows that were read from a file.

    Raises:
        FerError: If the rows hold no video, or the intervals cannot be read.
    """
    if not isinstance(rows, pd.DataFrame) or not set(NEEDED) <= set(rows):
        raise FerError(NO_VIDEO)
    if every is not None and not (isinstance(every, Integral) and every > 0):
        raise FerError(f"every={every!r} is not valid. Give a whole number above 0.")
    classes = [name.removeprefix("p_") for name in rows if str(name).startswith("p_")]
    kept = rows.dropna(subset="time").filter([*NEEDED, "doubt", *(f"p_{name}" for name in classes)])
    if unknown := set(kept["expression"].dropna()) - set(classes):
        raise FerError(f"The rows have no column p_{unknown.pop()}. Keep all the columns of probabilities.")
    if not pd.to_numeric(numbers := kept["face"].dropna(), errors="coerce").mod(1).eq(0).all():
        raise FerError(f"The column face must hold whole numbers, not {numbers.iloc[0]!r} and the like.")
    noted: dict[str, Recording] = rows.attrs.get(NOTE, {})
    kept.attrs = {}  # pandas would copy them at every step
    videos = dict(iter(kept.groupby("source", sort=False)))
    if "doubt" in kept and kept["doubt"].isna().all():  # dropping the doubts can leave a video no row
        videos |= {name: kept[:0] for name, one in noted.items() if one["all_doubted"] and name not in videos}
    if not videos:
        raise FerError(NO_VIDEO)
    summaries = Summaries(classes, window, read_intervals(intervals))
    summaries.check_intervals(list(map(str, videos)))
    for name, rest in videos.items():
        video, whole = rest.sort_values("frame", kind="stable"), noted.get(source := str(name))
        step = every or (whole["every"] if whole else infer_every(source, video["frame"]))
        _add_video(VideoSummary(summaries, source), video, step, whole)
    tables = summaries.tables.items()
    return Summary(
        **{
            name: pd.DataFrame(one.rows, columns=one.headings).astype({"face": "Int64"})
            for name, one in tables
        }
    )


def _add_video(summary: VideoSummary, rows: pd.DataFrame, every: int, whole: Recording | None) -> None:
    records = itertools.groupby(_with_none(rows).to_dict("records"), lambda row: (row["frame"], row["time"]))
    frames = [(frame, time, list(faces)) for (frame, time), faces in records]
    if whole and (not frames or (frames[-1][0] < whole["last_frame"] and frames[-1][1] < whole["last_time"])):
        frames.append((whole["last_frame"], whole["last_time"], []))
    before, length = (0, 0.0), None
    for at, (frame, time, faces) in enumerate(frames):
        passed, length = frame - before[0], None
        if passed > (every if at else 0):  # the rows between were dropped
            length = (time - before[1]) * every / passed
            if at:
                summary.add(before[1] + length, [])
        summary.add(time, faces)
        before = frame, time
    summary.finish(length)


def _with_none(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(object).where(table.notna(), None)
