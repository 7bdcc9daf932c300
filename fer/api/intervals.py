"""Reads the user's own table of intervals: the trials, scenes or questions of a recording."""

import math
import os
import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from fer.errors import FerError
from fer.inference.summaries import Interval

if TYPE_CHECKING:
    import pandas as pd

type Names = tuple[str, ...]

MOST_INTERVALS = 100_000
STARTS, ENDS, LENGTHS = (
    ("start", "begin", "onset", "from"),
    ("end", "stop", "offset", "to"),
    ("duration", "length"),
)
# What may follow those words in a heading, once its spaces and signs are dropped. ELAN writes the longest.
IN_SECONDS = ("", "s", "sec", "secs", "seconds", "ssmsec", "mmss", "hhmmss", "hhmmssms")
IN_MILLISECONDS = ("ms", "msec", "milliseconds")
NAME = (
    "interval",
    "name",
    "label",
    "trialtype",
    "condition",
    "stimulus",
    "event",
    "trial",
    "phase",
    "annotation",
)
VIDEO = ("source", "video", "file", "filename", "recording", "path")
CLOCK = re.compile(r"(?:0 days )?(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")


def read_intervals(table: str | os.PathLike[str] | pd.DataFrame | None) -> list[Interval]:
    if table is None:
        return []
    if isinstance(table, str | os.PathLike):
        return _read(Path(table).expanduser())
    if not hasattr(table, "to_csv"):
        raise FerError(
            "Give the intervals as a table's path, or as a DataFrame with the columns start and end."
        )
    with tempfile.TemporaryDirectory() as folder:  # so that one reader decides what a heading or a time means
        table.to_csv(path := Path(folder, "intervals.csv"), index=False, encoding="utf-8-sig")
        try:
            return _read(path)
        except FerError as error:
            raise FerError(str(error).replace(str(path), "The table of intervals")) from None


def _read(path: Path) -> list[Interval]:
    from fer.data.table_rows import read_columns  # slow to import

    in_seconds, in_milliseconds = (
        [_headings(words, units) for words in (STARTS, ENDS, LENGTHS)]
        for units in (IN_SECONDS, IN_MILLISECONDS)
    )
    required = [in_seconds[0] + in_milliseconds[0]]
    intervals: list[Interval] = []
    for place, cells in read_columns(
        path, required, [*in_seconds, *in_milliseconds, NAME, VIDEO], setting=None
    ):
        _, *times, name, video = cells
        start, end, length = (_seconds(times[at], times[at + 3], place) for at in range(3))
        if start is None or (end is None and length is None):
            raise FerError(f"{place}: an interval needs a start, and an end or a duration.")
        if (end := start + (length or 0) if end is None else end) <= start:
            raise FerError(
                f"{place}: the interval ends at {end:g} s, which is not after its start at {start:g} s."
            )
        intervals.append(Interval(name or str(len(intervals) + 1), start, end, video))
        if len(intervals) > MOST_INTERVALS:
            raise FerError(f"{path} has more than {MOST_INTERVALS:,} intervals. Split it.")
    if not intervals:
        raise FerError(f"{path} has no intervals under its header.")
    return intervals


def _headings(words: Names, units: Names) -> Names:
    return tuple(word + time + unit for word in words for time in ("", "time") for unit in units)


def _seconds(seconds: str, milliseconds: str, place: object) -> float | None:
    from fer.data.table_rows import parse_number

    if not (text := seconds or milliseconds):
        return None
    if clock := CLOCK.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    number = parse_number(text)
    if number is None or not 0 <= number < math.inf:
        raise FerError(
            f"{place}: '{text[:40]}' is not a time. Write seconds, as in 75.5, or 1:15.5 or 0:01:15.5."
        )
    return number if seconds else number / 1000
