"""Finds the pictures that a table names, which often lie in a folder near it."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from fer.imaging.folders import find_pictures

HOLDS_TABLES = re.compile(r"(?i)annot|label|meta|split|list|csv|table")


def find_named(folder: Path, names: Sequence[str]) -> list[list[Path]]:
    """Give the files that each name may stand for. All names are read in one way, so a missing
    picture is never replaced by its namesake from another folder."""
    direct = [folder / os.path.expanduser(name) for name in names]  # noqa: PTH111 (Path's raises on ~name)
    there = [[path] if path.is_file() else [] for path in direct]
    if all(there):
        return there
    if any(there):  # the others may differ in their letters' case, which only some systems mind
        alike = _ending_in([tuple(map(str.lower, path.parts)) for path in direct], find_pictures(folder))
        return [exact or others for exact, others in zip(there, alike, strict=True)]
    tails = [tuple(part for part in name.lower().split("/") if part not in ("", ".", "..")) for name in names]
    levels = zip(*{tail[:-1] for tail in tails}, strict=False)
    shared = sum(1 for _ in takewhile(lambda level: len(set(level)) == 1, levels))
    above = folder.resolve().parent
    near = above if HOLDS_TABLES.search(folder.resolve().name) else above / "images"
    for pictures in map(find_pictures, filter(Path.is_dir, (folder, near))):
        # Paths that were written on another machine, or from another folder, start with other names.
        for skipped in range(shared + 1):
            if any(found := _ending_in([tail[skipped:] for tail in tails], pictures)):
                return found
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
