"""Finds pictures and videos in folders, as cameras and desktops leave them."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg", ".mpo"}
    | {".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp", ".apng"}
)
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".h264", ".m2ts", ".m4v", ".mjpeg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg"}
    | {".mts", ".ogv", ".ts", ".webm", ".wmv"}
    | {".3g2", ".asf", ".dv", ".h265", ".hevc", ".m2v", ".mjpg", ".mxf", ".qt", ".tod", ".vob"}
)
# Thumbnails, bins and archive leftovers, whose files are named like the user's own.
CLUTTER = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def _stop(error: OSError) -> None:
    raise error


def walk(folder: Path, on_error: Callable[[OSError], None] = _stop) -> Iterator[os.DirEntry[str]]:
    """Yield the files in a folder and below it, sorted. `on_error` hears of each that cannot be listed."""

    def below(path: Path, behind: set[Path]) -> Iterator[os.DirEntry[str]]:
        try:
            with os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: os.path.normcase(entry.name))
        except OSError as error:
            on_error(error)
            return
        for entry in entries:
            if entry.name.startswith(".") or entry.name in CLUTTER:
                continue
            # os.path.isdir does not raise on a link that leads to itself.
            if not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):  # noqa: PTH112
                yield entry
            elif (real := Path(entry).resolve()) not in behind:  # a link back would never end
                yield from below(Path(entry), behind | {real})

    return below(folder, {step.resolve() for step in (folder, *folder.parents)})


def find_files(
    folder: Path, suffixes: Collection[str] | None, on_error: Callable[[OSError], None] = _stop
) -> list[Path]:
    paths = (Path(entry.path) for entry in walk(folder, on_error))
    return [path for path in paths if suffixes is None or path.suffix.lower() in suffixes]


def find_pictures(folder: Path) -> list[Path]:
    return find_files(folder, PICTURE_SUFFIXES)
