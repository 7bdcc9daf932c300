"""Writes a row for each face, as CSV or JSON Lines, while the work goes on."""

import csv
import io
import json
from collections.abc import Sequence
from typing import IO, Any

from fer.formatting import inert
from fer.inference.recogniser import Face

SUFFIXES = (".csv", ".jsonl")
COLUMNS = ("source", "frame", "face", "x", "y", "width", "height", "detection_score", "expression")


class RowWriter:
    def __init__(self, file: IO[bytes], suffix: str, classes: Sequence[str], timed: bool) -> None:
        self._file, self._as_csv = file, suffix.lower() == ".csv"
        self._columns = [*COLUMNS, *(f"p_{name}" for name in classes), *(["time"] if timed else [])]
        if self._as_csv:
            self._write_row({column: column for column in self._columns})

    def write(self, source: str, frame: int, time: float | None, faces: Sequence[Face]) -> None:
        place = {"source": source, "frame": frame, "time": _rounded(time)}
        for cells in [_cells(face) for face in faces] or [{}]:
            self._write_row(place | cells)

    def _write_row(self, cells: dict[str, Any]) -> None:
        row, line = {column: cells.get(column) for column in self._columns}, io.StringIO()
        if self._as_csv:
            csv.writer(line).writerow(map(inert, row.values()))
        else:
            print(json.dumps(row, ensure_ascii=False), file=line)
        self._file.write(line.getvalue().encode())


def _cells(face: Face) -> dict[str, Any]:
    values = (face.number, *face.box, _rounded(face.detection_score), face.expression)
    probabilities = {f"p_{name}": _rounded(value) for name, value in face.probabilities.items()}
    return dict(zip(COLUMNS[2:], values, strict=True)) | probabilities


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 6)
