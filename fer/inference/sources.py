"""What `fer predict` reads, and where each input's own outputs go."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from fer.errors import FerError
from fer.imaging.folders import PICTURE_SUFFIXES, VIDEO_SUFFIXES, find_files

CAMERA = re.compile(r"camera(?::(\d{1,3}))?")


class Source(NamedTuple):
    name: str
    kind: Literal["picture", "video", "camera"]
    path: Path
    stem: Path  # under a folder of outputs, and no other source's
    camera: int = 0

    def annotated(self, folder: Path) -> Path:
        return folder / f"{self.stem}.annotated.{'jpg' if self.kind == 'picture' else 'mp4'}"

    def plot(self, folder: Path) -> Path:
        return folder / f"{self.stem}.expressions.png"


def find_sources(inputs: Sequence[str], report: Callable[[Exception], None]) -> list[Source]:
    sources = []
    for name in inputs:
        path = Path(name).expanduser()
        # A folder that happens to be called "camera" must never switch one on.
        if (camera := CAMERA.fullmatch(name)) and not path.exists():
            index = int(camera[1] or 0)
            sources.append(Source(name, "camera", path, Path(f"camera{index}"), index))
        elif path.is_dir():
            files = find_files(path, PICTURE_SUFFIXES | VIDEO_SUFFIXES, report)
            files = [
                file for file in files if not file.stem.endswith((".annotated", ".expressions"))
            ]  # our own
            sources += [_file(file, file.relative_to(path)) for file in files]
            if not files:
                report(FerError(f"{path} holds no pictures or videos. Name another folder."))
        elif path.exists():
            sources.append(_file(path, Path(path.name)))
        else:
            report(FerError(f"{path} does not exist. Name a picture, a video, a folder, or camera:0."))
    return _with_unique_stems({source.name: source for source in sources}.values())


def protect_inputs(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Compare the files themselves, since links and case can give one file many names."""
    taken = {_identity(path) for path in inputs if path.exists()}
    for output in outputs:
        if output.exists() and _identity(output) in taken:
            raise FerError(f"{output} is an input, and would be overwritten. Choose another place for it.")


def _file(path: Path, place: Path) -> Source:
    kind: Literal["picture", "video"] = "video" if path.suffix.lower() in VIDEO_SUFFIXES else "picture"
    name = str(path).encode(errors="backslashreplace").decode()  # a name on disk need not be UTF-8
    return Source(name, kind, path, place.with_suffix(""))


def _with_unique_stems(sources: Iterable[Source]) -> list[Source]:
    unique: dict[str, Source] = {}
    for source in sources:
        stem, copies = str(source.stem), itertools.count(2)
        while stem.casefold() in unique:
            stem = f"{source.stem}_{next(copies)}"
        unique[stem.casefold()] = source._replace(stem=Path(stem))
    return list(unique.values())


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
