"""Writes the summaries as CSV files, a workbook and subtitles. Users' text stays text in each."""

import csv
import html
import io
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fer.errors import FerError
from fer.files import replacing, write_text
from fer.formatting import inert
from fer.inference.summaries import Table

WORKBOOK = "summary.xlsx"
# The last two are named so that they are not likely to meet the user's own table of intervals.
CSV_FILES = {
    "people": "people.csv",
    "episodes": "episodes.csv",
    "windows": "by_window.csv",
    "intervals": "by_interval.csv",
}
MOST_SHEET_ROWS = 2**20 - 1


def subtitles_file(folder: Path, stem: object) -> Path:
    return folder / f"{stem}.episodes.vtt"


def write_summaries(folder: Path, tables: Mapping[str, Table], stems: Mapping[str, object]) -> None:
    """`stems` names each video's file of subtitles."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        csv.writer(text := io.StringIO()).writerows(map(inert, row) for row in (table.headings, *table.rows))
        write_text(folder / CSV_FILES[name], text.getvalue())
    for name in CSV_FILES.keys() - tables.keys():
        _remove_earlier(folder / CSV_FILES[name])
    episodes = defaultdict(list)
    for source, *cells in tables["episodes"].rows:
        episodes[source].append(cells)
    for source, stem in stems.items():
        (path := subtitles_file(folder, stem)).parent.mkdir(parents=True, exist_ok=True)
        write_text(path, _webvtt(episodes[source]))
    _write_workbook(folder / WORKBOOK, tables)


def _remove_earlier(path: Path) -> None:
    """An earlier summary's table would pass for part of this one. A user's own file of that name stays."""
    if path.is_file():
        with path.open("rb") as file:
            ours = b",face,seconds,expression,doubtful," in file.readline(1000)
        if ours:
            path.unlink()


def _webvtt(episodes: Iterable[list[Any]]) -> str:
    cues = ["WEBVTT\n"]
    for face, start, end, _, expression, probability, doubtful in sorted(
        episodes, key=lambda cells: cells[1]
    ):
        first = round(1000 * start)
        name = html.escape(" ".join(expression.split()), quote=False)
        times = f"{_clock(first)} --> {_clock(max(round(1000 * end), first + 1))}"
        doubt = f", doubted {doubtful:.0%} of the time" if round(doubtful, 2) else ""
        cues.append(f"{times}\n<v Face {face}>Face {face}: {name} ({probability:.0%}{doubt})\n")
    return "\n".join(cues)


def _clock(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"


def _write_workbook(path: Path, tables: Mapping[str, Table]) -> None:
    import xlsxwriter  # slow to import

    if any(len(table.rows) > MOST_SHEET_ROWS for table in tables.values()):
        raise FerError(f"Cannot write {path}: a sheet holds a million rows at most. The CSV files are whole.")
    with replacing(path) as file, xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        bold, figure = book.add_format({"bold": True}), book.add_format({"num_format": "0.000"})
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate((table.headings, *table.rows)):
                for column, cell in enumerate(cells):
                    if isinstance(cell, str):  # `write` would make a formula or a link of some
                        sheet.write_string(row, column, cell, None if row else bold)
                    elif cell is not None:
                        sheet.write_number(row, column, cell, figure if isinstance(cell, float) else None)
            sheet.freeze_panes(1, 0)
            sheet.autofit()
