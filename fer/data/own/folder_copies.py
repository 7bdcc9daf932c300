"""Finds the folders that only repeat others, as in a download that holds itself again."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from fer.classes import meaning
from fer.data.own.listing import Way, is_expression


def copied_folders(folders: Mapping[Way, list[Path]]) -> set[Way]:
    """Give those whose every picture lies in another folder too. Of two alike, the earlier stays."""
    by_size: dict[int, list[tuple[Way, Path]]] = defaultdict(list)
    for way, pictures in folders.items():
        for path in pictures:
            by_size[_size(path)].append((way, path))

    @cache  # a folder that is no copy shows it at once, so few files are read
    def holders(size: int) -> dict[Path, set[Way]]:
        ways: dict[bytes, set[Way]] = defaultdict(set)
        found = {}
        for way, path in by_size[size]:
            found[path] = ways[hashlib.sha256(path.read_bytes()).digest() if size > 0 else bytes(path)]
            found[path].add(way)
        return found

    copies: set[Way] = set()
    for way, pictures in reversed(list(folders.items())):
        twins = (holders(_size(path))[path] for path in pictures)
        if not all(len(ways) > 1 for ways in twins):
            continue
        shared = [holders(_size(path))[path] for path in pictures]
        around = set.intersection(*shared) - {way}
        if around and all(_is_other_class(way, other) for other in around):
            continue
        copies.add(way)
        for ways in shared:
            ways.discard(way)
    return copies


def _is_other_class(way: Way, other: Way) -> bool:
    """A class may be a part of the class beside it, as `grin` is of `happy`. `happy (2)` is no class."""
    if not way or not other or way[:-1] != other[:-1] or any(map(is_expression, way[:-1])):
        return False
    name, theirs = meaning(way[-1]), meaning(other[-1])
    return not (name.startswith(theirs) or "copy" in name)


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:  # reading the pictures names every broken link
        return -1
