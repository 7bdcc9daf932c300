"""Parquet files as Hugging Face's data sets have them: a column of pictures and one of labels."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from fer.data.own import list_rows
from fer.data.own.labels import tidy
from fer.data.own.list_rows import CLIP, GROUP, PERSON, SPLIT
from fer.data.own.listing import Entry, split_called
from fer.data.table_limits import MOST_ROWS
from fer.data.table_rows import find_column
from fer.errors import FerError
from fer.imaging.folders import PICTURE_SUFFIXES

IMAGE = ("image", "img|picture|photo|face|jpg|png")
LABEL = ("label", *list_rows.LABEL)


class RowGroup(NamedTuple):
    file: Path
    modified: int  # so that a changed file is read again
    column: str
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
    """A row with no label, as in a test split whose labels are secret, gives an entry with none."""
    tables = [path for path in files if path.suffix.lower() == ".parquet"]
    beside_pictures = any(path.suffix.lower() in PICTURE_SUFFIXES for path in files) if tables else False
    entries: list[Entry] = []
    for file in tables:
        with _opened(file) as parquet:
            if len(entries) + parquet.metadata.num_rows > MOST_ROWS:
                raise FerError(f"{file} passes the limit of {MOST_ROWS:,} pictures. Use a part of the data.")
            schema = parquet.schema_arrow
            embedded = [field.name for field in schema if _holds_bytes(field.type)]
            if not embedded and beside_pictures:  # it holds something else, such as their embeddings
                continue
            image, label = _column(file, embedded, IMAGE) or embedded[:1], _column(file, schema.names, LABEL)
            if not image or not label:
                raise FerError(
                    f"{file} has no column {'called label' if image else 'of embedded images'}. "
                    f"Its columns are {', '.join(schema.names)}."
                )
            entries += _entries(file.relative_to(root).as_posix(), file, parquet, image[0], label[0])
    return entries


def _entries(name: str, file: Path, parquet: pq.ParquetFile, image: str, label: str) -> Iterator[Entry]:
    # As in train-00000-of-00002.parquet, or in train/0000.parquet.
    own_split = next(filter(None, map(split_called, reversed(re.split(r"[/_.-]", name)))), None)
    others = (_column(file, parquet.schema_arrow.names, names) for names in (SPLIT, PERSON, CLIP, GROUP))
    columns = [_texts(parquet, found[0]) if found else repeat("") for found in ([label], *others)]
    kind = parquet.schema_arrow.field(image).type
    has_paths = pa.types.is_struct(kind) and "path" in kind.names
    paths = parquet.read([f"{image}.path"]).flatten()[0].to_pylist() if has_paths else repeat(None)
    for cell, path, text, split, person, clip, group in zip(
        _cells(file, parquet, image), paths, *columns, strict=False
    ):
        if split and not split_called(split):
            raise FerError(f"{file}, row {cell.row}: unknown split '{split[:40]}'. Use train, val or test.")
        split = split_called(split) or own_split
        yield Entry(f"{name}/{cell.row}", text, cell, split, person, clip, group, name=path or "")


@contextmanager
def _opened(file: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(file) as parquet:
            yield parquet
    except (pa.ArrowException, OSError, LookupError, TypeError, ValueError) as error:
        raise FerError(f"{file} is not a whole parquet file ({error}). Fetch it again.") from error


def _holds_bytes(kind: pa.DataType) -> bool:
    return "bytes" in kind.names if pa.types.is_struct(kind) else "binary" in str(kind)


def _column(file: Path, header: list[str], names: tuple[str, ...]) -> list[str]:
    found = [header[at] for at in find_column(header, names)]
    if len(found) > 1:
        raise FerError(f"{file}: the columns {' and '.join(found)} have one meaning. Rename all but one.")
    return found


def _texts(parquet: pq.ParquetFile, column: str) -> Iterator[str]:
    """Hugging Face stores a class's number, and the classes' names in the metadata."""
    about = json.loads((parquet.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
    feature = about.get("info", {}).get("features", {}).get(column, {})
    feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
    names = feature.get("names")
    for value in parquet.read([column])[column].to_pylist():
        if isinstance(value, list):
            value = value[0] if len(value) == 1 else None
        if value in (None, -1, "") or value != value:
            yield ""
        else:
            yield names[value] if names else tidy(str(value).strip())


def _cells(file: Path, parquet: pq.ParquetFile, column: str) -> Iterator[Cell]:
    first = 0
    for number in range(parquet.num_row_groups):
        group = RowGroup(file, file.stat().st_mtime_ns, column, number, first)
        first += parquet.metadata.row_group(number).num_rows
        yield from (Cell(group, row) for row in range(group.first_row, first))


@lru_cache(maxsize=2)  # the pictures are read in order, by a few threads
def _images(group: RowGroup) -> pa.ChunkedArray:
    with _opened(group.file) as parquet:
        return parquet.read_row_group(group.number, [group.column])[group.column]
