"""Refuses a table that is too large to read, quickly and in little memory."""

import re
import zipfile
from pathlib import Path
from typing import IO

from fer.errors import FerError

MOST_ROWS = 2_000_000
MOST_TEXT_BYTES = 8 * 10**9  # FER-2013 has 0.3 GB
LONGEST_ROW_BYTES = 2**20
MOST_SHEET_BYTES = 200 * 10**6  # unpacked
MOST_CELLS = 10**7

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def check_text_size(path: Path, size: int) -> None:
    if size > MOST_TEXT_BYTES:
        raise _too_large(path, f"{MOST_TEXT_BYTES // 10**9} GB")


def check_text(path: Path, unpacked: IO[bytes]) -> None:
    rows = 0
    while chunk := unpacked.read(LONGEST_ROW_BYTES):
        check_text_size(path, unpacked.tell())
        ends = chunk.count(b"\n") or chunk.count(b"\r")
        if not ends and len(chunk) == LONGEST_ROW_BYTES:
            raise FerError(f"{path} has a row of over 1 MB. Check that it is a table.")
        if (rows := rows + ends) > MOST_ROWS:
            raise _too_large(path, f"{MOST_ROWS:,} rows")


def check_spreadsheet(path: Path) -> None:
    """A sheet is read as one rectangle, so a stray cell in a far corner would ask for gigabytes."""
    if path.stat().st_size > MOST_SHEET_BYTES:
        raise _too_large(path, f"{MOST_SHEET_BYTES // 10**6} MB")
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_SHEET_BYTES:
            raise _too_large(path, f"{MOST_SHEET_BYTES // 10**6} MB once unpacked")
        cells = 0
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            rows = columns = 0
            for found in _FILLED_CELL.finditer(archive.read(name)):
                rows, columns = max(rows, int(found[2])), max(columns, _column_number(found[1]))
                if cells + rows * columns > MOST_CELLS:
                    raise FerError(
                        f"{path} spans over {MOST_CELLS:,} cells, out to {(found[1] + found[2]).decode()}. "
                        "Clear any stray cells, or save it as CSV."
                    )
            cells += rows * columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _too_large(path: Path, limit: str) -> FerError:
    return FerError(f"{path} is past this kind of table's limit of {limit}. Use a part of it.")
