"""FER-2013: grey faces of 48×48 in one table, with its own three splits."""

import itertools
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fer.data.datamodule import FileDataModule
from fer.data.samples import Samples
from fer.data.table_rows import parse_label, read_columns
from fer.errors import FerError

CLASSES = ("angry", "disgust", "fear", "happy", "sad", "surprise", "neutral")
USAGES = {"training": "train", "publictest": "val", "privatetest": "test"}
SIDE = 48
ROWS_AT_ONCE = 256


def read_fer2013(path: Path) -> Samples:
    rows = read_columns(path, ("emotion", "pixels", "usage"))
    labels, splits, images = [], [], bytearray()  # which grows in place
    while chunk := list(itertools.islice(rows, ROWS_AT_ONCE)):
        images += _parse_faces(path, {number: pixels for number, (_, pixels, _) in chunk}).data
        for number, (emotion, _, usage) in chunk:
            labels.append(parse_label(emotion, CLASSES, 0, f"{path}, row {number}"))
            if usage.lower() not in USAGES:
                raise FerError(
                    f"{path}, row {number}: unknown Usage '{usage[:40]}'. "
                    "Use Training, PublicTest or PrivateTest."
                )
            splits.append(USAGES[usage.lower()])
    if not labels:
        raise FerError(f"{path} has a header and no rows. `fer download fer2013` fetches the whole file.")
    return Samples(
        classes=CLASSES,
        ids=np.arange(len(labels)).astype(str),
        labels=np.array(labels, dtype=np.int64),
        images=np.frombuffer(images, np.uint8).reshape(-1, 1, SIDE, SIDE),
        splits=np.array(splits),
    )


def _parse_faces(path: Path, pixels_by_row: dict[int, str]) -> np.ndarray:
    values = pc.ascii_split_whitespace(pa.array(pixels_by_row.values(), pa.string()))
    counts = values.value_lengths().to_numpy()
    try:
        if (counts == SIDE * SIDE).all():
            return values.flatten().cast(pa.uint8()).to_numpy()
        cause = f"{counts[0]} pixels, not {SIDE * SIDE}"
    except pa.ArrowInvalid:
        cause = "a pixel is not a whole number from 0 to 255"
    if len(pixels_by_row) > 1:  # find the row at fault
        for number, pixels in pixels_by_row.items():
            _parse_faces(path, {number: pixels})
    raise FerError(f"{path}, row {next(iter(pixels_by_row))}: {cause}. Mend or delete the row.")


class Fer2013(FileDataModule):
    usual_path = "fer2013/fer2013.csv"
    how_to_get = "Run `fer download fer2013`"

    def read(self) -> Samples:
        if self.path.is_file():
            return read_fer2013(self.path)
        if (self.path / "fer2013.csv").is_file():
            return read_fer2013(self.path / "fer2013.csv")
        from fer.data.own.datamodule import OwnPictures  # which imports this module

        return OwnPictures(self.data_dir, self.fold, path=str(self.path), pictures="crops").read()
