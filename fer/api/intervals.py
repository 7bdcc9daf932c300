"""Reads the user's own table of intervals: the trials, scenes or questions of a recording."""

import itertools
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
TOTALS = ("total", "sum")  # a spreadsheet's last row, if it adds up the others
THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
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
    required, optional = [in_seconds[0] + in_milliseconds[0]], [*in_seconds, *in_milliseconds, NAME, VIDEO]
    rows = list(itertools.islice(read_columns(path, required, optional, setting=None), MOST_INTERVALS + 1))
    if not 0 < len(rows) <= MOST_INTERVALS:
        raise FerError(
            f"{path} has {'too many' if rows else 'no'} intervals. Give from 1 to {MOST_INTERVALS:,}."
        )
    commas = [(place, cell) for place, cells in rows for cell in cells[:-2] if "," in cell]
    if commas and all(THOUSANDS.fullmatch(cell) for _, cell in commas):
        place, cell = commas[0]
        raise FerError(
            f"{place}: '{cell}' could be {cell.replace(',', '')} or {cell.replace(',', '.')}. Write it so."
        )
    intervals: list[Interval] = []
    for place, cells in rows:
        _, *times, name, video = cells
        start, end, length = (_seconds(times[at], times[at + 3], place) for at in range(3))
        if start is None or (end is None and length is None):
            raise FerError(f"{place}: an interval needs a start, and an end or a duration.")
        if (end := start + (length or 0) if end is None else end) <= start:
            raise FerError(
                f"{place}: the interval ends at {end:g} s, which is not after its start at {start:g} s."
            )
        intervals.append(Interval(name or str(len(intervals) + 1), start, end, video))
    *others, last = intervals
    summed = last.name.casefold() in TOTALS and math.isclose(last.end, sum(one.end for one in others))
    return others if summed else intervals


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
