"""What every layout is read into: a list of labelled pictures, not yet decoded."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from fer.classes import SYNONYMS, meaning
from fer.data.faces import PictureSource
from fer.imaging.framing import Framing

PUBLISHED_CROP = Framing(48, grey=False)  # cut as FER-2013's faces are; the size follows the pictures
SPLIT_NAMES = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validation", "validate", "dev", "eval", "evaluation", "publictest"),
    "test": ("test", "testing", "privatetest"),
}
_SPLIT_OF = {name: split for split, names in SPLIT_NAMES.items() for name in names}
_SPLIT = re.compile(rf"({'|'.join(_SPLIT_OF)})(?:set|data|dataset|images|alignedfaces\w*)?")
_FILLER = re.compile(r"(?i)^[\d _.-]+|(?:[\d _.-]|faces?|images?|pictures|photos|person|people)+$")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


type Way = tuple[str, ...]  # the names of the folders that lead somewhere


class Entry(NamedTuple):
    id: str
    label: str
    source: PictureSource
    split: str | None = None
    person: str = ""
    clip: str = ""
    group: str = ""  # the user's own, which even the user's splits may not divide
    published: Framing | None = None  # how a published crop was cut; it keeps its pixels
    guessed: bool = False  # the person and the clip are the names of folders
    file: str = ""  # the path of a picture that has a sample for each of its boxes
    name: str = ""  # the picture's own name, where the file that holds it is no picture

    @property
    def picture(self) -> str:
        return self.name or self.file or self.id


@lru_cache(maxsize=256)
def split_called(name: str) -> str | None:
    """For a name that says nothing but its split, as `Training Set` does."""
    found = _SPLIT.fullmatch(re.sub(r"[\s_.-]", "", name.lower()))
    return _SPLIT_OF[found[1]] if found else None


def splits_among(siblings: Iterable[str]) -> dict[str, str]:
    """Give the names that stand for splits. `FER2013Valid` does so only beside another split, and
    `train_old` never beside `train`."""
    names = set(siblings)
    plain = {name: split for name in names if (split := split_called(name))}
    taken = {*plain.values()}
    found = plain | {
        name: split for name in names - {*plain} if (split := _split_within(name)) and split not in taken
    }
    return found if len({*found.values()}) > 1 else plain


def is_expression(name: str) -> bool:
    """Also as in `3_happy` or `happy faces`."""
    return meaning(_FILLER.sub("", name)) in SYNONYMS


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _split_within(name: str) -> str | None:
    parts = words(re.sub(r"(?i)public[\s_-]?test", "_val_", name))
    splits = set(filter(None, map(split_called, parts)))
    return splits.pop() if len(splits) == 1 else None
