"""SFEW: 675 film frames, and a table of ten principal components for each."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from pydantic import Field

from fer.classes import meaning
from fer.data.datamodule import FileDataModule
from fer.data.faces import hash_files
from fer.data.samples import Samples
from fer.data.table_rows import Encoding, Place, Row, parse_label, parse_number, read_sheets
from fer.errors import FerError
from fer.feedback import track, warn
from fer.imaging.folders import find_pictures
from fer.imaging.framing import Framing
from fer.imaging.pictures import read_picture, to_square

CLASSES = ("angry", "disgust", "fear", "happy", "neutral", "sad", "surprise")
COMPONENTS = 10
FRAME_NAME = re.compile(r"(?P<film>.+?)[-_]+(?P<clip>\d+)_+\d+")
SERIES = ("harrypotter", "oceans")  # the films of a series share a cast
MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
HOW_TO_GET = "Ask SFEW's authors (Dhall et al., 2011) for it and put it there"


def read_table(path: Path, encoding: str | None = None) -> Samples:
    """Read rows of a frame's name, its label and ten components, under any titles and header."""
    names: list[str] = []
    labels, features, gaps = [], [], []
    sheets: dict[tuple[str, int], str] = {}
    for where, cells in chain.from_iterable(map(_data_rows, read_sheets(path, encoding))):
        if len(cells) < COMPONENTS + 2 or any(cells[COMPONENTS + 2 :]):
            raise FerError(
                f"{where} is not a name, a label and {COMPONENTS} numbers. Mend or delete the row."
            )
        labels.append(parse_label(cells[1], CLASSES, 1, where))
        features.append([_parse_component(cell, where) for cell in cells[2 : COMPONENTS + 2]])
        names.append(re.sub(r"\.(mat|png|jpe?g)$", "", cells[0], flags=re.IGNORECASE))
        if (sheet := sheets.setdefault((names[-1], labels[-1]), where.sheet)) != where.sheet:
            raise FerError(f"{where} repeats a frame of the sheet {sheet}. Keep one of the sheets.")
        if np.isnan(features[-1]).any():
            gaps.append(f"{where} ({cells[0]}) has missing values")
    if len(gaps) == len(names):
        raise FerError(f"{path} has no whole row of a name, a label and {COMPONENTS} numbers, in that order.")
    for gap in gaps:
        warn(f"{gap} and is left out.")
    ids = np.arange(len(names)).astype(str)
    return _samples(ids, names, labels, features=np.array(features, dtype=np.float32))


def read_frames(folder: Path, decode: Callable[[Sequence[Path], np.ndarray], np.ndarray]) -> Samples:
    """`decode` turns the frames' files, whose hashes it is given, into their images."""
    paths = find_pictures(folder)
    if not paths:
        raise FerError(f"{folder} holds no pictures. It needs a folder of frames for each class.")
    ids = [path.relative_to(folder) for path in paths]
    for picture in ids:
        if meaning(picture.parts[0]) not in CLASSES:
            raise FerError(
                f"{folder / picture}: unknown label '{picture.parts[0]}'. "
                f"Move it into one of the folders {', '.join(CLASSES)}."
            )
    hashes = hash_files({str(path): path for path in paths})
    samples = _samples(
        np.array([picture.as_posix() for picture in ids]),
        [path.stem for path in paths],
        [CLASSES.index(meaning(picture.parts[0])) for picture in ids],
        images=decode(paths, hashes),
    )
    return replace(samples, file_hashes=hashes)


def _data_rows(sheet: Iterable[Row]) -> Iterator[Row]:
    """A sheet's rows from the column of names on. A sheet of notes is too narrow to have any."""
    rows = list(sheet)
    if rows and rows[0][0].sheet and not any(len(row) >= COMPONENTS + 2 for _, row in rows):
        return
    header: list[list[str]] = []
    margin = None
    for place, row in rows:
        if margin is None and (margin := _name_column(row)) is None:
            header.append(row)
        if row not in header:
            yield place, row[margin:]


def _name_column(row: list[str]) -> int | None:
    """Where a row of data has its name. None for a title or a header, even one that numbers its columns."""
    numeric = [parse_number(cell) is not None for cell in row]
    for position, cell in enumerate(row[:-2]):
        labelled = numeric[position + 1] or meaning(row[position + 1]) in CLASSES
        if FRAME_NAME.match(cell) or (cell and not numeric[position] and labelled and sum(numeric) > 2):
            return position
        if cell and not numeric[position]:
            return None
    return None


def _parse_component(cell: str, where: Place) -> float:
    if cell.lower() in MISSING:
        return np.nan
    value = parse_number(cell)
    if value is None or not abs(value) <= float(np.finfo(np.float32).max):
        raise FerError(f"{where}: '{cell[:40]}' is not a usable number. Mend or delete the row.")
    return value


def _samples(
    ids: np.ndarray,
    names: Sequence[str],
    labels: Sequence[int],
    images: np.ndarray | None = None,
    features: np.ndarray | None = None,
) -> Samples:
    names = [name.lower() for name in names]
    groups = {}
    frames = [frame for name in names if (frame := FRAME_NAME.fullmatch(name))]
    if len(frames) == len(names):
        groups["clip"] = np.array([f"{frame['film']}_{frame['clip']}" for frame in frames])
        groups["film"] = np.array([next(filter(f["film"].startswith, SERIES), f["film"]) for f in frames])
    # One frame stands under two labels, so a name alone is no key.
    keys = np.array([f"{label}/{name}" for label, name in zip(labels, names, strict=True)])
    return Samples(CLASSES, ids, np.array(labels, dtype=np.int64), images, features, groups=groups, keys=keys)


class SfewPca(FileDataModule):
    usual_path = "sfew/SFEW.xlsx"
    how_to_get = HOW_TO_GET

    class Options(FileDataModule.Options):
        encoding: Encoding = None

    options: Options

    def read(self) -> Samples:
        return read_table(self.path, self.options.encoding)


class SfewImages(FileDataModule):
    usual_path = "sfew/images"
    how_to_get = HOW_TO_GET

    class Options(FileDataModule.Options):
        size: int = Field(224, ge=16, le=1024)

    options: Options

    def read(self) -> Samples:
        whole_scenes = Framing(self.options.size, grey=False, crop=None)
        return replace(read_frames(self.path, self._squares), framing=whole_scenes)

    def _squares(self, paths: Sequence[Path], _hashes: np.ndarray) -> np.ndarray:
        with ThreadPoolExecutor() as pool:
            squares = pool.map(lambda path: to_square(read_picture(path), self.options.size), paths)
            return np.stack(list(track(squares, "Decoding", len(paths))))
