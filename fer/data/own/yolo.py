"""YOLO's boxes and polygons, as Roboflow exports them: a sample for each."""

import math
from collections.abc import Iterator
from pathlib import Path

import yaml

from fer.data.faces import Boxed
from fer.data.own.labels import tidy
from fer.data.own.listing import Entry, split_called
from fer.data.table_rows import parse_number, read_sheets
from fer.errors import FerError
from fer.imaging.folders import PICTURE_SUFFIXES

DESCRIPTIONS = ("data.yaml", "data.yml", "dataset.yaml")


def list_yolo(root: Path, files: list[Path]) -> list[Entry]:
    """A picture with no box has no label."""
    texts = {path for path in files if path.suffix == ".txt"}
    description = min((path for path in files if path.name in DESCRIPTIONS), key=_depth, default=None)
    if not texts or not description:
        return []
    pictures = [
        p for p in files if p.suffix.lower() in PICTURE_SUFFIXES and p.is_relative_to(description.parent)
    ]
    labels = [next(filter(texts.__contains__, _label_files(picture)), None) for picture in pictures]
    if not any(labels):
        return []
    classes, has_keypoints = _read_description(description)
    entries = []
    for picture, text in zip(pictures, labels, strict=True):
        name = picture.relative_to(root).as_posix()
        split = next(filter(None, map(split_called, name.split("/")[-2::-1])), None)
        rows = list(next(read_sheets(text, setting=None))) if text else []
        for number, (place, cells) in enumerate(rows):
            kind, *values = [parse_number(word) for word in " ".join(cells).split()]
            edges = _edges(values[:4] if has_keypoints else values)
            if edges is None or kind not in classes:
                raise FerError(
                    f"{place} is not the number of a class in {description.name} and a box or a polygon, "
                    "in shares of the picture's size. Mend or delete the row."
                )
            source = picture if edges == (0, 0, 1, 1) else Boxed(picture, edges, in_shares=True)
            entries.append(Entry(f"{name}#{number}", classes[kind], source, split, file=name))
        if not rows:
            entries.append(Entry(name, "", picture))
    return entries


def _depth(path: Path) -> int:
    return len(path.parts)


def _label_files(picture: Path) -> Iterator[Path]:
    """As in train/labels/1.txt and labels/train/1.txt, or else beside the picture."""
    parts = (beside := picture.with_suffix(".txt")).parts
    for at in reversed(range(len(parts))):
        if parts[at] == "images":
            yield Path(*parts[:at], "labels", *parts[at + 1 :])
    yield beside


def _read_description(path: Path) -> tuple[dict[float | None, str], bool]:
    try:
        content = yaml.load(path.read_bytes(), yaml.BaseLoader)  # all text, so a class may be called `no`
        names = content["names"]
        if str(content.get("train")).endswith(".txt"):
            raise FerError(f"{path} takes its splits from lists. Put each split in a folder named after it.")
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        return {int(number): tidy(name) for number, name in pairs}, "kpt_shape" in content
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise FerError(f"{path} is not YAML with a list of `names`. Export the data again.") from error


def _edges(values: list[float | None]) -> tuple[float, float, float, float] | None:
    numbers = [value for value in values if value is not None and math.isfinite(value) and -1 < value < 2]
    if len(numbers) != len(values) or len(numbers) < 4 or len(numbers) % 2:
        return None
    if len(numbers) == 4:
        x, y, width, height = numbers
        return x - width / 2, y - height / 2, x + width / 2, y + height / 2
    return min(numbers[::2]), min(numbers[1::2]), max(numbers[::2]), max(numbers[1::2])
