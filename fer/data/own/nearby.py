"""Finds the pictures that a table names, which often lie in a folder near it."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from fer.imaging.folders import find_pictures

HOLDS_TABLES = re.compile(r"(?i)annot|label|meta|split|list|csv|table")


def find_named(folder: Path, names: Sequence[str]) -> list[list[Path]]:
    """Give the files that each name may stand for. All names are read in one way, so a missing
    picture is never replaced by its namesake from another folder."""
    direct = [folder / os.path.expanduser(name) for name in names]  # noqa: PTH111 (which raises on ~name)
    there = [[path] if os.path.isfile(path) else [] for path in direct]  # noqa: PTH113
    if all(there):
        return there
    tails = [tuple(part for part in name.lower().split("/") if part not in ("", ".", "..")) for name in names]
    shared = len(os.path.commonprefix([tail[:-1] for tail in tails]))  # noqa: RUF071
    above = Path(os.path.abspath(folder)).parent  # noqa: PTH100
    near = above if HOLDS_TABLES.search(folder.absolute().name) else above / "images"
    for root in filter(Path.is_dir, (folder, near)):
        pictures = find_pictures(root)
        # Paths that were written on another machine, or from another folder, start with other names.
        for skipped in range(shared + 1):
            found = _ending_in([tail[skipped:] for tail in tails], pictures)
            if any(found) and not any(there):
                return found
            if all(found):  # as when some differ in their letters' case
                return [exact or others for exact, others in zip(there, found, strict=True)]
            if any(there):
                return there
    return there


def _ending_in(tails: list[tuple[str, ...]], pictures: list[Path]) -> list[list[Path]]:
    """A name may lack its suffix."""
    index, lengths = defaultdict(list), {len(tail) for tail in tails}
    for path in pictures:
        parts = tuple(part.lower() for part in path.parts)
        for length in lengths:
            index[parts[-length:]].append(path)
            index[(*parts[-length:-1], path.stem.lower())].append(path)
    return [index.get(tail, []) for tail in tails]
