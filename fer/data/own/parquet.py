"""Parquet files as Hugging Face's data sets have them: `image.bytes` and `label`."""

import json
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from fer.console import warn
from fer.data.own.listing import Entry, split_called
from fer.errors import FerError


def list_parquet(root: Path, files: list[Path]) -> list[Entry]:
    entries = []
    for file in files:
        name = file.relative_to(root).as_posix()
        # As in train-00000-of-00002.parquet, or in train/0000.parquet.
        split = next(filter(None, map(split_called, reversed(re.split(r"[/_.-]", name)))), None)
        try:
            table = pq.read_table(file, columns=["image", "label"])
            images = [
                image["bytes"] if isinstance(image, dict) else image for image in table["image"].to_pylist()
            ]
            names = _class_names(pq.read_schema(file))
            labels = [None if label in (None, -1) else label for label in table["label"].to_pylist()]
            labels = [names[label] if names and label is not None else label for label in labels]
        except (pa.ArrowException, LookupError, TypeError, ValueError) as error:
            raise FerError(
                f"{file} is not a whole parquet file with the columns image.bytes and label. Fetch it again."
            ) from error
        if None in labels:  # as in a test split whose labels are secret
            warn(f"{labels.count(None)} rows of {file} have no label and are left out.")
        for row, (image, label) in enumerate(zip(images, labels, strict=True)):
            if not isinstance(image, bytes):
                raise FerError(f"{file}, row {row}, holds no image bytes. Save it with its images embedded.")
            if label is not None:
                entries.append(Entry(f"{name}/{row}", str(label), image, split))
    return entries


def _class_names(schema: pa.Schema) -> list[str] | None:
    about = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return about.get("info", {}).get("features", {}).get("label", {}).get("names")
