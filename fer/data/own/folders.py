"""Class folders, with or without folders for splits and people: Kaggle's FER-2013 and SFEW 2.0 among them."""

import re
from collections import defaultdict
from pathlib import Path

from fer.classes import meaning
from fer.data.own.folder_copies import copied_folders
from fer.data.own.folder_levels import Folder, find_classes, find_groups, find_splits
from fer.data.own.listing import PUBLISHED_CROP, Entry, Way, is_expression, split_called
from fer.data.own.people import class_in_name
from fer.feedback import note

KAGGLE_NAME = re.compile(r"(Training|PublicTest|PrivateTest)_(\d+)\.\w+")
ALIGNED = re.compile(r"(?i)aligned|(.*[\W_])?(?<!non.)(?<!not.)aligned[\W_]?faces.*")
ORIGINALS = re.compile(r"(?i)originals?|raw|(un|not.?|non.?)aligned")


def list_class_folders(root: Path, pictures: list[Path]) -> list[Entry]:
    """A picture in no class folder has no label."""
    inside, start = defaultdict(list), len(root.parts)
    for path in pictures:
        inside[path.parts[start:-1]].append(path)
    folders = [Folder(way, paths) for way, paths in inside.items()]
    find_splits(folders)
    folders = _without_copies(root, folders)
    _prefer_aligned(folders)
    folders = [folder for folder in folders if folder.pictures]
    usable = [folder for folder in folders if folder.names]
    find_classes(usable)
    find_groups([folder for folder in usable if folder.label])
    entries = [entry for folder in folders for entry in _entries(folder)]
    if not any(is_expression(folder.label) for folder in usable):
        entries = _labelled_by_name(entries)
    rank: dict[object, int] = {path: number for number, path in enumerate(pictures)}
    return _as_fer2013(sorted(entries, key=lambda entry: rank[entry.source]))


def _without_copies(root: Path, folders: list[Folder]) -> list[Folder]:
    copies: set[Way] = set()
    for split in {folder.split for folder in folders}:
        peers = [folder for folder in folders if folder.split == split]
        peers.sort(key=lambda folder: (not any(map(is_expression, folder.way)), len(folder.way), folder.way))
        copies |= copied_folders({folder.way: folder.pictures for folder in peers})
    if copies:
        note(
            f"{len(copies)} folders repeat others and are passed over, such as {root.joinpath(*min(copies))}."
        )
    return [folder for folder in folders if folder.way not in copies]


def _prefer_aligned(folders: list[Folder]) -> None:
    """SFEW 2.0 holds most frames twice: whole, and as an aligned face."""
    if not any(_is_aligned(folder) for folder in folders):
        return
    for folder in folders:
        folder.names = tuple(n for n in folder.names if not (ALIGNED.fullmatch(n) or ORIGINALS.fullmatch(n)))

    def key(folder: Folder, path: Path) -> object:
        return folder.split, frozenset(map(meaning, folder.names)), path.stem.removesuffix("_aligned")

    faces = {key(f, path) for f in folders if _is_aligned(f) for path in f.pictures}
    for folder in folders:
        if not _is_aligned(folder):
            folder.pictures = [path for path in folder.pictures if key(folder, path) not in faces]


def _is_aligned(folder: Folder) -> bool:
    return any(map(ALIGNED.fullmatch, folder.way))


def _entries(folder: Folder) -> list[Entry]:
    sfew = any(ALIGNED.fullmatch(name) and split_called(name) for name in folder.way)
    start, published = "".join(f"{name}/" for name in folder.way), PUBLISHED_CROP if sfew else None
    known = (folder.split, folder.person, folder.clip, "", published)
    return [Entry(start + path.name, folder.label, path, *known, guessed=True) for path in folder.pictures]


def _labelled_by_name(entries: list[Entry]) -> list[Entry]:
    """JAFFE, KDEF and RaFD come with no class folders."""
    names = [class_in_name(entry.id) for entry in entries]
    folders_by_name = defaultdict(set)
    for name, entry in zip(names, entries, strict=True):
        folders_by_name[entry.label].add(name)
    # Folders such as `positive` or `3` hold some of the expressions, where a person's holds them all.
    most = max(map(len, folders_by_name.values()), default=0)
    if 2 * names.count("") > len(names) or most < len({*names} - {""}):
        return entries
    return [e._replace(label=name, person="", clip="") for name, e in zip(names, entries, strict=True)]


def _as_fer2013(entries: list[Entry]) -> list[Entry]:
    """Kaggle's `test` holds both test splits. In the table's order, both forms train alike."""
    names = {e.id: found for e in entries if (found := KAGGLE_NAME.fullmatch(e.id.rpartition("/")[2]))}
    if not names:
        return entries
    own = {name: split_called(found[1]) for name, found in names.items()}
    held_out = {entry.id: entry.split for entry in entries if entry.split in ("val", "test")}
    as_published = len({*held_out.values()}) == 1 and {*map(own.get, held_out)} == {"val", "test"}
    splits = {name: own[name] for name in held_out if as_published}
    marked = [
        e._replace(published=PUBLISHED_CROP, split=splits.get(e.id, e.split)) if e.id in names else e
        for e in entries
    ]
    return sorted(marked, key=lambda entry: int(names[entry.id][2]) if entry.id in names else 0)
