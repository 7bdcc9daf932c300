"""The rows of a CSV file or a spreadsheet, as people save them."""

import csv
import itertools
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError

from fer.data.table_limits import check_spreadsheet, check_text
from fer.errors import FerError

SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 30

type Row = tuple[int, list[str]]
type Column = str | tuple[str, ...]  # its name in lower case, or each name that it goes by


def read_rows(path: Path) -> Iterator[Row]:
    """Yield each row that holds anything, with the number that an editor shows for it."""
    rows = _sheet_rows(path) if path.suffix.lower() in SPREADSHEETS else _csv_rows(path)
    try:
        for number, row in enumerate(rows, start=1):
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield number, cells
    except (csv.Error, CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise FerError(f"{path} is not a readable table ({error}). Save it again as CSV or .xlsx.") from error


def read_columns(path: Path, required: Sequence[Column], optional: Sequence[Column] = ()) -> Iterator[Row]:
    """Yield those columns of each row under the header, whatever their order and letter case."""
    columns = [(column,) if isinstance(column, str) else column for column in (*required, *optional)]
    rows = read_rows(path)
    for _, cells in itertools.islice(rows, HEADER_WITHIN_ROWS):
        found = [[at for at, cell in enumerate(cells) if cell.lower() in names] for names in columns]
        if all(found[: len(required)]):
            break
    else:
        wanted = ", ".join(names[0] for names in columns[: len(required)])
        raise FerError(f"{path} has no header with the columns {wanted}. It must be a UTF-8 table.")
    for names, positions in zip(columns, found, strict=True):
        if len(positions) > 1:
            rivals = " and ".join(cells[position] for position in positions)
            raise FerError(f"{path}: the columns {rivals} could each be the {names[0]}. Rename all but one.")
    for number, row in rows:
        if row != cells:  # files that were joined repeat their header
            yield number, [row[at[0]] if at and at[0] < len(row) else "" for at in found]


def parse_label(text: str, classes: Sequence[str], first: int, where: str) -> int:
    """Take a class by its name or by its number, counted from `first`."""
    if text.lower() in classes:
        return classes.index(text.lower())
    number = parse_number(text)
    if number in range(first, first + len(classes)):
        return int(number or 0) - first
    raise FerError(
        f"{where}: unknown label '{text[:40]}'. "
        f"Use {first} to {first + len(classes) - 1}, for {', '.join(classes)}."
    )


def parse_number(text: str) -> float | None:
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _sheet_rows(path: Path) -> Iterator[Iterable[str]]:
    check_spreadsheet(path)
    sheets = pd.read_excel(path, None, header=None, dtype=str, keep_default_na=False, engine="calamine")
    # Notes and cover sheets are shorter than the data.
    yield from max(sheets.values(), key=len).itertuples(index=False)


def _csv_rows(path: Path) -> Iterator[Iterable[str]]:
    check_text(path)
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        head = list(itertools.islice(file, HEADER_WITHIN_ROWS))
        separator = max(SEPARATORS, key=lambda mark: sum(line.count(mark) for line in head))
        yield from csv.reader(itertools.chain(head, file), delimiter=separator, skipinitialspace=True)
