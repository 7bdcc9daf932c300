"""The rows of a CSV file or a spreadsheet, as people save them."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from fer.classes import meaning
from fer.data.table_archives import DAMAGE, unpacked
from fer.data.table_limits import check_spreadsheet, check_text
from fer.errors import FerError
from fer.feedback import warn

SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 30


class Place(NamedTuple):
    """Where a row is, as an editor shows it."""

    path: Path
    sheet: str  # empty unless the file has several
    row: int

    def __str__(self) -> str:
        return f"{self.path}, {f'sheet {self.sheet}, ' if self.sheet else ''}row {self.row}"


class NoHeaderError(FerError):
    """No sheet has the columns that were asked for."""


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError("name a text encoding, such as cp1252, cp1251 or utf-16") from None
    return name


type Encoding = Annotated[str, AfterValidator(_known_encoding)] | None
type Row = tuple[Place, list[str]]
# A name in lower case with no spaces or signs, or several with the best first. In `a|b`, neither is better.
type Column = str | tuple[str, ...]


def read_sheets(
    path: Path, encoding: str | None = None, setting: str | None = "data.encoding="
) -> Iterator[Iterator[Row]]:
    """Yield each sheet's rows that hold anything. `setting` is how a user names another encoding."""
    if path.suffix.lower() not in SPREADSHEETS:
        yield _filled(path, "", _text_rows(path, encoding or "utf-8", setting))
        return
    sheets = _workbook(path)
    for name, rows in sheets.items():
        yield _filled(path, name if len(sheets) > 1 else "", rows)


def read_columns(
    path: Path,
    required: Sequence[Column],
    optional: Sequence[Column] = (),
    *,
    encoding: str | None = None,
    setting: str | None = "data.encoding=",
) -> Iterator[Row]:
    """Yield those columns of each row under the header, from every sheet that has one."""
    columns = [(column,) if isinstance(column, str) else column for column in (*required, *optional)]
    headed, skipped = False, []
    for rows in read_sheets(path, encoding, setting):
        head = []
        for place, header in itertools.islice(rows, HEADER_WITHIN_ROWS):
            head.append(place)
            found = [find_column(header, names) for names in columns]
            if all(found[: len(required)]):
                break
        else:
            skipped += [place.sheet for place in head[1:2]]  # a title alone is no loss
            continue
        headed = True
        for names, positions in zip(columns, found, strict=True):
            if len(positions) > 1:
                rivals = " and ".join(header[position] for position in positions)
                raise FerError(
                    f"{path}: the columns {rivals} could each be the {_title(names)}. Rename all but one."
                )
        for place, row in rows:
            if row != header:  # files that were joined repeat their header
                yield place, [row[at[0]] if at and at[0] < len(row) else "" for at in found]
    wanted = ", ".join(map(_title, columns[: len(required)]))
    if headed and (training := [name for name in skipped if name.lower().startswith("train")]):
        raise FerError(f"{path}: the sheet {training[0]} lacks the columns {wanted}. Add or rename them.")
    if headed and skipped:
        warn(f"{path}: these sheets lack the columns {wanted}, and are left out: {', '.join(skipped)}.")
    if not headed:
        raise NoHeaderError(
            f"{path} has no header with the columns {wanted}. Add one, or rename its columns."
        )


def find_column(header: Sequence[str], names: Sequence[str]) -> list[int]:
    """The positions of the best name that the header has."""
    keys = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    found = ([at for at, key in enumerate(keys) if key in equals.split("|")] for equals in names)
    return next(filter(None, found), [])


def parse_label(text: str, classes: Sequence[str], first: int, where: object) -> int:
    """Take a class by its name or by its number, counted from `first`."""
    number = parse_number(text)
    if number in range(first, first + len(classes)):
        return int(number or 0) - first
    if (name := meaning(text)) in classes:
        return classes.index(name)
    raise FerError(
        f"{where}: unknown label '{text[:40]}'. "
        f"Use {first} to {first + len(classes) - 1}, for {', '.join(classes)}."
    )


def parse_number(text: str) -> float | None:
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _title(names: Sequence[str]) -> str:
    return names[0].partition("|")[0]


def _filled(path: Path, sheet: str, rows: Iterable[Iterable[str]]) -> Iterator[Row]:
    for number, row in enumerate(rows, start=1):
        cells = [cell.strip() for cell in row]
        if any(cells):
            yield Place(path, sheet, number), cells


def _workbook(path: Path) -> dict[str, Iterable[Iterable[str]]]:
    import pandas as pd  # slow to import, and text needs neither
    from python_calamine import CalamineError

    try:
        check_spreadsheet(path)
        sheets = pd.read_excel(path, None, header=None, dtype=str, keep_default_na=False, engine="calamine")
    except (CalamineError, *DAMAGE) as error:
        raise _unreadable(path, error) from error
    return {name: sheet.itertuples(index=False) for name, sheet in sheets.items()}


def _text_rows(path: Path, encoding: str, setting: str | None) -> Iterator[Iterable[str]]:
    try:
        with unpacked(path) as stream, io.TextIOWrapper(stream, encoding, newline="") as text:
            check_text(path, stream)
            stream.seek(0)
            # Each of the files that were joined may start with a byte order mark.
            lines = (line.removeprefix("\ufeff") for line in text)
            head = list(itertools.islice(lines, HEADER_WITHIN_ROWS))
            separator = max(SEPARATORS, key=lambda mark: _weight(mark, head))
            yield from csv.reader(itertools.chain(head, lines), delimiter=separator, skipinitialspace=True)
    except UnicodeError as error:
        option = f", or name its encoding with {setting}, such as cp1252, cp1251 or utf-16" * bool(setting)
        raise FerError(
            f"{path} is not text in the encoding {encoding.upper()}. Save it as CSV UTF-8{option}."
        ) from error
    except (csv.Error, OSError, *DAMAGE) as error:
        raise _unreadable(path, error) from error


def _weight(mark: str, lines: list[str]) -> tuple[int, int]:
    """Between digits, a mark may be a decimal comma, or divide a list within one cell."""
    text = "".join(lines)
    clear = text.count(mark) - len(re.findall(rf"\d[{mark}](?=\d)", text))
    return clear + sum(mark in line for line in lines), text.count(mark)


def _unreadable(path: Path, error: Exception) -> FerError:
    if isinstance(error, OSError) and error.strerror:
        return FerError(f"{path}: {error.strerror}.")
    return FerError(f"{path} is not a readable table ({error}). Save it again as CSV or .xlsx.")
