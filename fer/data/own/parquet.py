"""Parquet files as Hugging Face's data sets have them: `image.bytes` and `label`."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from fer.data.own.listing import Entry, split_called
from fer.data.table_limits import MOST_ROWS
from fer.errors import FerError
from fer.feedback import warn


class RowGroup(NamedTuple):
    file: Path
    modified: int  # so that a changed file is read again
    number: int
    first_row: int


class Cell(NamedTuple):
    """A picture that is read when it is needed, as the files may be larger than memory."""

    group: RowGroup
    row: int

    def read_bytes(self) -> bytes:
        image = _images(self.group)[self.row - self.group.first_row].as_py()
        content = image.get("bytes") if isinstance(image, dict) else image
        if not isinstance(content, bytes):
            raise FerError(
                f"{self.group.file}, row {self.row}, holds no image bytes. Save it with its images embedded."
            )
        return content


def list_parquet(root: Path, files: list[Path]) -> list[Entry]:
    entries: list[Entry] = []
    for file in files:
        name = file.relative_to(root).as_posix()
        # As in train-00000-of-00002.parquet, or in train/0000.parquet.
        split = next(filter(None, map(split_called, reversed(re.split(r"[/_.-]", name)))), None)
        with _opened(file) as parquet:
            if len(entries) + parquet.metadata.num_rows > MOST_ROWS:
                raise FerError(f"{file} passes the limit of {MOST_ROWS:,} pictures. Use a part of the data.")
            labels, cells = _labels(parquet), list(_cells(file, parquet))
        if None in labels:  # as in a test split whose labels are secret
            warn(f"{labels.count(None)} rows of {file} have no label and are left out.")
        rows = zip(cells, labels, strict=True)
        entries += [Entry(f"{name}/{cell.row}", label, cell, split) for cell, label in rows if label]
    return entries


@contextmanager
def _opened(file: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(file) as parquet:
            yield parquet
    except (pa.ArrowException, OSError, LookupError, TypeError, ValueError) as error:
        raise FerError(
            f"{file} is not a whole parquet file with the columns image.bytes and label. Fetch it again."
        ) from error


def _labels(parquet: pq.ParquetFile) -> list[str | None]:
    about = json.loads((parquet.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
    names = about.get("info", {}).get("features", {}).get("label", {}).get("names")
    labels = parquet.read(["label"])["label"].to_pylist()
    return [None if label in (None, -1, "") else str(names[label] if names else label) for label in labels]


def _cells(file: Path, parquet: pq.ParquetFile) -> Iterator[Cell]:
    first = 0
    for number in range(parquet.num_row_groups):
        group = RowGroup(file, file.stat().st_mtime_ns, number, first)
        first += parquet.metadata.row_group(number).num_rows
        yield from (Cell(group, row) for row in range(group.first_row, first))


@lru_cache(maxsize=2)  # the pictures are read in order, by a few threads
def _images(group: RowGroup) -> pa.ChunkedArray:
    with _opened(group.file) as parquet:
        return parquet.read_row_group(group.number, ["image"])["image"]
