"""FER-2013: grey faces of 48×48 in one table, with its own three splits."""

import itertools
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fer.data.datamodule import FileDataModule
from fer.data.samples import Samples
from fer.data.table_rows import Encoding, Place, parse_label, read_columns
from fer.errors import FerError
from fer.parallel import map_in_order

CLASSES = ("angry", "disgust", "fear", "happy", "sad", "surprise", "neutral")
USAGES = {"training": "train", "publictest": "val", "privatetest": "test"}
SIDE = 48
ROWS_AT_ONCE = 256


def read_fer2013(path: Path, encoding: str | None = None) -> Samples:
    rows = read_columns(path, ("emotion", "pixels", "usage"), encoding=encoding)
    labels, splits, images = [], [], bytearray()  # which grows in place
    chunks = itertools.batched(rows, ROWS_AT_ONCE, strict=False)
    for chunk, faces in map_in_order(
        lambda own: (own, _parse_faces({at: row[1] for at, row in own})), chunks
    ):
        images += faces.data
        for place, (emotion, _, usage) in chunk:
            labels.append(parse_label(emotion, CLASSES, 0, place))
            splits.append(parse_usage(usage, place))
    if not labels:
        raise FerError(f"{path} has a header and no rows. `fer download fer2013` fetches the whole file.")
    return Samples(
        classes=CLASSES,
        ids=np.arange(len(labels)).astype(str),
        labels=np.array(labels, dtype=np.int64),
        images=np.frombuffer(images, np.uint8).reshape(-1, 1, SIDE, SIDE),
        splits=np.array(splits),
    )


def parse_usage(text: str, place: Place) -> str:
    if text.lower() not in USAGES:
        raise FerError(f"{place}: unknown Usage '{text[:40]}'. Use Training, PublicTest or PrivateTest.")
    return USAGES[text.lower()]


def _parse_faces(pixels_by_row: dict[Place, str]) -> np.ndarray:
    values = pc.ascii_split_whitespace(pa.array(pixels_by_row.values(), pa.string()))
    counts = values.value_lengths().to_numpy()
    try:
        if (counts == SIDE * SIDE).all():
            return values.flatten().cast(pa.uint8()).to_numpy()
        cause = f"{counts[0]} pixels, not {SIDE * SIDE}"
    except pa.ArrowInvalid:
        cause = "a pixel is not a whole number from 0 to 255"
    if len(pixels_by_row) > 1:  # find the row at fault
        for place, pixels in pixels_by_row.items():
            _parse_faces({place: pixels})
    raise FerError(f"{next(iter(pixels_by_row))}: {cause}. Mend or delete the row.")


class Fer2013(FileDataModule):
    usual_path = "fer2013/fer2013.csv"
    how_to_get = "Run `fer download fer2013`"

    class Options(FileDataModule.Options):
        encoding: Encoding = None

    options: Options

    def read(self) -> Samples:
        for table in (self.path, self.path / "fer2013.csv"):
            if table.is_file():
                return read_fer2013(table, self.options.encoding)
        from fer.data.own.datamodule import OwnPictures  # which imports this module

        return OwnPictures(self.data_dir, self.fold, path=str(self.path), pictures="crops").read()
