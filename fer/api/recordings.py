"""What `fer.summarise` must know of each video, and cannot read from the rows that a user has kept."""

import math
from typing import TYPE_CHECKING, TypedDict

from fer.errors import FerError

if TYPE_CHECKING:
    import pandas as pd

NOTE = "fer.recordings"  # in a DataFrame's `attrs`, which outlast the dropping of rows


class Recording(TypedDict):
    every: int
    last_frame: int
    last_time: float
    all_doubted: bool


def note_recordings(rows: pd.DataFrame, every: int) -> None:
    if "time" in rows:
        rows.attrs[NOTE] = {
            source: Recording(
                every=int(every),
                last_frame=int(video["frame"].max()),
                last_time=float(video["time"].max()),
                all_doubted=bool(video["doubt"].dropna().size == video["face"].count()),
            )
            for source, video in rows.dropna(subset="time").groupby("source", sort=False)
        }


def infer_every(source: str, frames: pd.Series) -> int:
    """Analysed frames are multiples of it. Each had a row, so gaps in the index count the dropped ones."""
    common = math.gcd(*frames.astype(int))
    if common <= 1:
        return 1
    rows_apart = (
        frames.index.to_series().diff().abs().clip(1).to_numpy() if frames.index.dtype.kind == "i" else 1
    )
    least = (frames.diff() / rows_apart).fillna(1).max()
    if least > common:
        raise FerError(
            f"The rows of {source} do not show how many frames each stands for. "
            "Give fer.summarise the every= that they were predicted with, which is 1 by default."
        )
    return next(every for every in range(max(math.ceil(least), 1), common + 1) if common % every == 0)
