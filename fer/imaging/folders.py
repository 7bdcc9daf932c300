"""Finds pictures and videos in folders, as cameras and desktops leave them."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jpe", ".jpeg", ".jpg", ".mpo"}
    | {".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".h264", ".m2ts", ".m4v", ".mjpeg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg"}
    | {".mts", ".ogv", ".ts", ".webm", ".wmv"}
)
# Thumbnails, bins and archive leftovers, whose files are named like the user's own.
CLUTTER = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found")


def _stop(error: OSError) -> None:
    raise error


def find_files(
    folder: Path, suffixes: Collection[str] | None, on_error: Callable[[OSError], None] = _stop
) -> list[Path]:
    """List a folder and those below it. `on_error` hears of each that cannot be read."""
    found = []
    for parent, folders, files in os.walk(folder, onerror=on_error, followlinks=True):
        # A link back to a folder on the way here would never end.
        way = [Path(parent), *Path(parent).parents]
        behind = {step.resolve() for step in way}
        folders[:] = [
            name for name in folders if _is_users_own(name) and Path(parent, name).resolve() not in behind
        ]
        found += [Path(parent, name) for name in filter(_is_users_own, files)]
    return sorted(path for path in found if suffixes is None or path.suffix.lower() in suffixes)


def find_pictures(folder: Path) -> list[Path]:
    return find_files(folder, PICTURE_SUFFIXES)


def _is_users_own(name: str) -> bool:
    return not name.startswith(".") and name not in CLUTTER
