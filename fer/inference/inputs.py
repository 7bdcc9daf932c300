"""What a prediction reads: files, folders, cameras, and pictures that are already in memory."""

import io
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from fer.errors import FerError
from fer.imaging.folders import PICTURE_SUFFIXES, VIDEO_SUFFIXES, find_files
from fer.imaging.pictures import Channels, decode_picture, from_array, from_image, read_picture

CAMERA = re.compile(r"camera(?::(\d{1,3}))?")
OWN_OUTPUTS = (".annotated", ".expressions")

type InMemory = bytes | bytearray | memoryview | Image.Image | np.ndarray
type Given = str | os.PathLike[str] | InMemory
type Report = Callable[[Exception], None]


class Input(NamedTuple):
    name: str  # what its rows have in the column `source`
    kind: Literal["picture", "video", "camera"]
    stem: Path  # under a folder of outputs, and no other input's
    path: Path | None = None
    content: InMemory | None = None
    camera: int = 0

    def picture(self, channels: Channels) -> np.ndarray:
        if self.path:
            return read_picture(self.path)
        if isinstance(self.content, Image.Image):
            return from_image(self.content)
        if isinstance(self.content, np.ndarray):
            return from_array(self.content, channels)
        return decode_picture(io.BytesIO(self.content or b""), self.name)


def find_inputs(given: Given | Iterable[Given], report: Report) -> Iterator[Input]:
    """Take only as much of an iterator as is asked for, since its pictures may not fit in memory together."""
    names, stems = set(), set()
    for position, item in enumerate(_items(given)):
        for found in _inputs_of(item, position, isinstance(given, Iterator), report):
            if found.name not in names:
                copies = (f"{found.stem}_{count}" for count in itertools.count(2))
                stem = next(
                    s for s in itertools.chain([str(found.stem)], copies) if s.casefold() not in stems
                )
                names.add(found.name)
                stems.add(stem.casefold())
                yield found._replace(stem=Path(stem))


def _items(given: object) -> Iterable[object]:
    if isinstance(given, np.ndarray):  # a stack of pictures, or a column of paths
        return given if given.ndim == 4 or (given.ndim == 1 and given.dtype.kind in "OU") else [given]
    whole = isinstance(given, str | bytes | bytearray | memoryview | io.IOBase) or hasattr(
        given, "__dlpack__"
    )
    return given if isinstance(given, Iterable) and not whole else [given]


def _inputs_of(item: object, position: int, fleeting: bool, report: Report) -> list[Input]:
    if isinstance(item, str | os.PathLike):
        return _named(os.fspath(item), report)
    name = f"picture {position}"
    if not isinstance(item, bytes | bytearray | memoryview | Image.Image | np.ndarray):
        kinds = "a path, bytes, a Pillow image or a NumPy array"
        report(FerError(f"Input {position} is of type {type(item).__name__}. Give {kinds}."))
        return []
    if isinstance(item, Image.Image):
        try:
            item.load()  # threads must not share its file
        except (OSError, ValueError) as error:
            report(FerError(f"{name} cannot be read ({error})."))
            return []
    if fleeting:  # an iterator may fill the same buffer again
        item = item.copy() if isinstance(item, Image.Image | np.ndarray) else bytes(item)
    return [Input(name, "picture", Path(f"picture{position}"), content=item)]


def _named(name: str, report: Report) -> list[Input]:
    path = Path(name).expanduser()
    # A folder that happens to be called "camera" must never switch one on.
    if (camera := CAMERA.fullmatch(name)) and not path.exists():
        index = int(camera[1] or 0)
        return [Input(name, "camera", Path(f"camera{index}"), camera=index)]
    if not name or not path.exists():
        report(
            FerError(
                f"{name or 'An empty name'} does not exist. Name a picture, a video, a folder, or camera:0."
            )
        )
        return []
    if not path.is_dir():
        return [_file(path, Path(path.name))]
    files = find_files(path, PICTURE_SUFFIXES | VIDEO_SUFFIXES, report)
    found = [_file(file, file.relative_to(path)) for file in files if not file.stem.endswith(OWN_OUTPUTS)]
    if not found:
        report(FerError(f"{path} holds no pictures or videos. Name another folder."))
    return found


def _file(path: Path, place: Path) -> Input:
    kind: Literal["picture", "video"] = "video" if path.suffix.lower() in VIDEO_SUFFIXES else "picture"
    name = str(path).encode(errors="backslashreplace").decode()  # a name on disk need not be UTF-8
    return Input(name, kind, place.with_suffix(""), path)
