"""What every layout is read into: a list of labelled pictures, not yet decoded."""

import re
from typing import NamedTuple

from fer.data.faces import PictureSource

SPLIT_NAMES = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validation", "dev", "publictest"),
    "test": ("test", "testing", "privatetest"),
}
_SPLIT_OF = {name: split for split, names in SPLIT_NAMES.items() for name in names}
_SPLIT_FOLDER = re.compile(rf"({'|'.join(_SPLIT_OF)})(?:[ _-]?(?:set|data|images|aligned_faces\w*))?")


class Entry(NamedTuple):
    id: str
    label: str
    source: PictureSource
    split: str | None = None
    group: str | None = None  # a person or a clip, which must not lie on both sides
    whole: bool = False  # a published crop, which keeps its pixels


def split_called(name: str) -> str | None:
    found = _SPLIT_FOLDER.fullmatch(name.lower())
    return _SPLIT_OF[found[1]] if found else None
