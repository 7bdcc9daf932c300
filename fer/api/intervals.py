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
IN_SECONDS = ("s", "sec", "secs", "seconds", "ssmsec", "mmss", "hhmmss", "hhmmssms")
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
PERSON = ("participant", "subject", "person", "respondent", "speaker", "face", "pid", "session")
TOTALS = ("total", "sum")  # a spreadsheet's last row, if it adds up the others
THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}(?!\d)")
WITH_UNIT = re.compile(
    r"(.*?)\s*(?:(ms|msecs?|milliseconds?)|(s|secs?|seconds?)|(mins?|minutes?))?", re.I | re.S
)
WHOLE_MINUTES = re.compile(r"(?:0 days )?\d+:\d\d:00")
UNITS = "Times are seconds under start or start (s), and milliseconds under start (ms). Frames are not read."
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
    from fer.data.table_rows import SPREADSHEETS, NoHeaderError, read_columns  # slow to import

    columns = [
        _headings(words, units)
        for words in (STARTS, ENDS, LENGTHS)
        for units in (("",), IN_SECONDS, IN_MILLISECONDS)
    ]
    starts = tuple(itertools.chain(*columns[:3]))
    try:
        found = read_columns(path, [starts], [*columns, NAME, VIDEO], setting=None)
        rows = list(itertools.islice(found, MOST_INTERVALS + 1))
    except NoHeaderError as error:
        raise FerError(f"{error} {UNITS}") from error
    if not 0 < len(rows) <= MOST_INTERVALS:
        raise FerError(
            f"{path} has {'too many' if rows else 'no'} intervals. Give from 1 to {MOST_INTERVALS:,}."
        )
    _check_columns(path, starts, as_text := path.suffix.lower() not in SPREADSHEETS)
    filled = [(place, cell) for place, cells in rows for cell in cells[1:-2] if cell]
    commas = [(place, cell) for place, cell in filled if "," in cell]
    if commas and all(THOUSANDS.match(cell) for _, cell in commas):
        place, cell = commas[0]
        raise FerError(
            f"{place}: the comma in '{cell}' could mark thousands or decimals. "
            f"Write {cell.replace(',', '')} for thousands, or {cell.replace(',', '.')} for decimals."
        )
    clocks = [(place, cell) for place, cell in filled if CLOCK.fullmatch(cell) and cell.strip("0: days")]
    if clocks and not as_text and all(WHOLE_MINUTES.fullmatch(cell) for _, cell in clocks):
        raise FerError(
            f"{clocks[0][0]}: the cell holds {clocks[0][1]}, and no time in the table has seconds. "
            "A spreadsheet takes a typed 1:15 for hours and minutes. "
            "Write seconds, as in 75, or a unit, as in 2 min."
        )
    intervals: list[Interval] = []
    for place, cells in rows:
        _, *times, name, video = cells
        start, end, length = (_seconds(times[at : at + 3], any(times[2::3]), place) for at in (0, 3, 6))
        if start is None or (end is None and length is None):
            raise FerError(f"{place}: an interval needs a start, and an end or a duration. {UNITS}")
        if (end := start + (length or 0) if end is None else end) <= start:
            raise FerError(
                f"{place}: the interval ends at {end:g} s, which is not after its start at {start:g} s."
            )
        intervals.append(Interval(name or str(len(intervals) + 1), start, end, video))
    *others, last = intervals
    summed = last.name.casefold() in TOTALS and math.isclose(last.end, sum(one.end for one in others))
    return others if summed else intervals


def _check_columns(path: Path, starts: Names, as_text: bool) -> None:
    """Refuse cells that would be passed over, although they change what the others mean."""
    from fer.data.table_rows import find_column, read_sheets

    for sheet in read_sheets(path, setting=None):
        header = next((row for _, row in sheet if find_column(row, starts)), [])
        people = find_column(
            header, [word + end for word in PERSON for end in ("", "id", "no", "number", "code")]
        )
        if people and not find_column(header, VIDEO):
            raise FerError(
                f"{path} has the column {header[people[0]]}, but an interval counts for everyone in a video. "
                "If it names videos, call it video. Otherwise add a column video, or remove it."
            )
        for place, row in sheet:
            if as_text and any(row[len(header) :]):
                raise FerError(
                    f"{place} has more cells than there are headings. "
                    "Write decimals with a point, and put text that holds a comma in quotes."
                )


def _headings(words: Names, units: Names) -> Names:
    return tuple(word + time + unit for word in words for time in ("", "time") for unit in units)


def _seconds(cells: list[str], beside_milliseconds: bool, place: object) -> float | None:
    """Take the cells under a heading with no unit, one in seconds, and one in milliseconds."""
    from fer.data.table_rows import parse_number

    bare, seconds, milliseconds = cells
    if not (text := bare or seconds or milliseconds):
        return None
    if clock := CLOCK.fullmatch(text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    digits, *unit = WITH_UNIT.fullmatch(text).groups()  # type: ignore[union-attr]  # it matches any text
    number = parse_number(digits)
    if number is None or not 0 <= number < math.inf:
        raise FerError(
            f"{place}: '{text[:40]}' is not a time. Write seconds, as in 75.5, or 1:15.5 or 0:01:15.5."
        )
    if any(unit):
        return number / 1000 if unit[0] else number * (60 if unit[2] else 1)
    if bare and beside_milliseconds and number and not milliseconds:
        raise FerError(
            f"{place}: '{text}' has no unit, and another column is in milliseconds. "
            "Add (s) or (ms) to its heading."
        )
    return number if bare or seconds else number / 1000
