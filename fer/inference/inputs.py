"""What a prediction reads: files, folders, cameras, and pictures that are already in memory."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from fer.errors import FerError
from fer.imaging.folders import PICTURE_SUFFIXES, VIDEO_SUFFIXES, find_files
from fer.imaging.pictures import Channels, decode_picture, from_array, from_image
from fer.inference.animation import moves, open_image, pages_of, read_page
from fer.inference.frames import can_reopen, open_bytes

CAMERA = re.compile(r"camera(?::(\d{1,3}))?")
JOINED_JPEGS = (".mjpeg", ".mjpg")
OWN_OUTPUTS = (".annotated", ".expressions")

type InMemory = bytes | bytearray | memoryview | Image.Image | np.ndarray
type Given = str | os.PathLike[str] | InMemory
type Report = Callable[[Exception], None]


class Input(NamedTuple):
    name: str  # what its rows have in the column `source`
    kind: Literal["picture", "animation", "video", "camera"]
    stem: Path  # under a folder of outputs, and no other input's
    file: Path | bytes | None = None
    pixels: Image.Image | np.ndarray | None = None
    page: int | None = None  # in a file of several still pictures
    camera: int = 0

    def picture(self, channels: Channels) -> np.ndarray:
        if isinstance(self.pixels, Image.Image):
            return from_image(self.pixels)
        if isinstance(self.pixels, np.ndarray):
            return from_array(self.pixels, channels)
        if self.page is not None:
            return read_page(self.file or b"", self.page, self.name)
        with open_bytes(self.file or b"") as file:
            return decode_picture(file, self.name)


class Stems:
    """Hands out names for outputs. One that is taken gets a number, also where case is ignored."""

    def __init__(self) -> None:
        self._copies: dict[str, int] = {}

    def take(self, wanted: Path) -> Path:
        stem, key = str(wanted), str(wanted).casefold()
        while stem.casefold() in self._copies:
            self._copies[key] += 1
            stem = f"{wanted}_{self._copies[key]}"
        self._copies[stem.casefold()] = 1
        return Path(stem)


def find_inputs(given: Given | Iterable[Given], report: Report) -> Iterator[Input]:
    """Take only as much of an iterator as is asked for, since its pictures may not fit in memory together."""
    names, stems = set(), Stems()
    for position, item in enumerate(_items(given)):
        for found in _inputs_of(item, position, isinstance(given, Iterator), report):
            if (found.name, found.page) not in names:
                names.add((found.name, found.page))
                yield found._replace(stem=stems.take(found.stem))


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
    found = Input(name, "picture", Path(f"picture{position}"))
    if isinstance(item, Image.Image | np.ndarray):  # an iterator may fill the same buffer again
        return [found._replace(pixels=item.copy() if fleeting else item)]
    return _by_content(found._replace(file=(content := bytes(item))), content)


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
        return _file(path, Path(path.name))
    files = find_files(path, PICTURE_SUFFIXES | VIDEO_SUFFIXES, report)
    files = [file for file in files if not file.stem.endswith(OWN_OUTPUTS)]
    found = [one for file in files for one in _file(file, file.relative_to(path))]
    if not found:
        report(FerError(f"{path} holds no pictures or videos. Name another folder."))
    return found


def _file(path: Path, place: Path) -> list[Input]:
    name = str(path).encode(errors="backslashreplace").decode()  # a name on disk need not be UTF-8
    named = Input(
        name, "video" if path.suffix.lower() in VIDEO_SUFFIXES else "picture", place.with_suffix(""), path
    )
    return _by_content(named, path) if can_reopen(path) else [named]


def _by_content(named: Input, content: Path | bytes) -> list[Input]:
    """Suffixes are often wrong. A broken file keeps the kind of its name, and fails when it is read."""
    with suppress(FerError), open_image(content, named.name) as image:
        if moves(image):
            return [named._replace(kind="animation")]
        if len(pages := list(pages_of(image))) > 1:
            return [named._replace(kind="picture", page=page) for page in pages]
        return [named if named.name.lower().endswith(JOINED_JPEGS) else named._replace(kind="picture")]
    if named.kind == "picture":
        from fer.inference.video import is_video  # slow to import

        with suppress(OSError), open_bytes(content) as file:
            return [named._replace(kind="video") if is_video(file) else named]
    return [named]
