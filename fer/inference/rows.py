"""A row for each face, and their file, which is written as CSV or JSON Lines while the work goes on."""

import csv
import io
import json
from collections.abc import Sequence
from typing import IO, Any

from fer.formatting import inert
from fer.inference.faces import Face

SUFFIXES = (".csv", ".jsonl")
COLUMNS = ("source", "frame", "face", "x", "y", "width", "height", "detection_score", "expression")

type Row = dict[str, Any]  # a missing key is an empty cell


def columns(classes: Sequence[str], timed: bool, embedding_size: int = 0) -> list[str]:
    first = [*COLUMNS, *(f"p_{name}" for name in classes), *(["time"] if timed else [])]
    return [*first, "roll", "yaw", "doubt", *(f"e_{at}" for at in range(embedding_size))]


def rows_of(source: str, frame: int, time: float | None, faces: Sequence[Face]) -> list[Row]:
    place = {"source": source, "frame": frame, "time": _rounded(time)}
    return [place | cells_of(face) for face in faces] or [place]


def cells_of(face: Face) -> Row:
    values = (face.number, *face.box, _rounded(face.detection_score), face.expression)
    probabilities = {f"p_{name}": _rounded(value) for name, value in face.probabilities.items()}
    pose = {"roll": _rounded(face.roll, 1), "yaw": _rounded(face.yaw, 1), "doubt": face.doubt}
    numbers = [] if face.embedding is None else face.embedding.tolist()
    embedding = {f"e_{at}": _rounded(value) for at, value in enumerate(numbers)}
    return dict(zip(COLUMNS[2:], values, strict=True)) | probabilities | pose | embedding


class RowWriter:
    def __init__(self, file: IO[bytes], suffix: str, headings: Sequence[str]) -> None:
        self._file, self._as_csv, self._headings = file, suffix.lower() == ".csv", headings
        if self._as_csv:
            self.write({heading: heading for heading in headings})

    def write(self, cells: Row) -> None:
        row, line = {heading: cells.get(heading) for heading in self._headings}, io.StringIO()
        if self._as_csv:
            csv.writer(line).writerow(map(inert, row.values()))
        else:
            print(json.dumps(row, ensure_ascii=False), file=line)
        self._file.write(line.getvalue().encode())


def _rounded(value: float | None, digits: int = 6) -> float | None:
    return None if value is None else round(value, digits) + 0.0  # never "-0.0"
