"""RAF-DB (Li, Deng and Du, 2017), as its authors hand it out and as Kaggle's copy has it."""

import re
from pathlib import Path

from fer.data.faces import decode
from fer.data.own.folders import list_class_folders
from fer.data.own.listing import Entry, split_called
from fer.data.own.pictures import PictureFiles
from fer.data.table_rows import Place, parse_label, read_sheets
from fer.errors import FerError
from fer.imaging.folders import PICTURE_SUFFIXES, find_files
from fer.imaging.framing import RAF_DB

LIST = "list_patition_label.txt"  # spelt so
ALIGNED = re.compile(r"(train|test)_\d{4,5}_aligned")
# Both are numbered from 1.
BASIC = ("surprise", "fear", "disgust", "happy", "sad", "angry", "neutral")
COMPOUND = (
    "happily surprised",
    "happily disgusted",
    "sadly fearful",
    "sadly angry",
    "sadly surprised",
    "sadly disgusted",
    "fearfully angry",
    "fearfully surprised",
    "angrily surprised",
    "angrily disgusted",
    "disgustedly surprised",
)


def list_raf_db(root: Path, files: list[Path]) -> list[Entry]:
    entries = _list(root, files)
    first = next((entry for entry in entries if entry.published), None)
    if first and decode(first.id, first.source).shape[:2] != (RAF_DB.size, RAF_DB.size):
        return [entry._replace(published=None) for entry in entries]  # RAF-DB's names, on other pictures
    return entries


def _list(root: Path, files: list[Path]) -> list[Entry]:
    lists = {path: _read_list(path) for path in files if path.name == LIST}
    pictures = [path for path in files if path.suffix.lower() in PICTURE_SUFFIXES]
    if lists:
        chosen = min(lists, key=lambda path: _classes([label for _, _, label in lists[path]]) is COMPOUND)
        # The basic and the compound set each have a test_0001.jpg.
        others = {root_of(path) for path in lists} - {root_of(chosen), *root_of(chosen).parents}
        own = [path for path in pictures if others.isdisjoint(path.parents)]
        if any(path.is_relative_to(root_of(chosen)) for path in own):
            own = [path for path in own if path.is_relative_to(root_of(chosen))]
        return _listed(root, lists[chosen], own)
    if not pictures or not all(ALIGNED.fullmatch(path.stem) for path in pictures):
        return []
    entries = as_published(list_class_folders(root, pictures))
    return entries if len({entry.label for entry in entries} - {""}) > 1 else []


def as_published(entries: list[Entry]) -> list[Entry]:
    """Name the classes of RAF-DB's aligned faces. Other pictures, and other labels, stay as they are."""
    if not all(ALIGNED.fullmatch(Path(entry.id).stem) for entry in entries):
        return entries
    entries = [entry._replace(published=RAF_DB) for entry in entries]
    labels = [entry.label for entry in entries]
    numbered = {str(number): name for number, name in enumerate(_classes(labels), 1)}
    if not {*labels} <= {*numbered}:
        return entries
    named = [entry._replace(label=numbered[entry.label]) for entry in entries]
    return sorted(named, key=lambda entry: (entry.split != "train", Path(entry.id).name))  # as in the list


def root_of(listing: Path) -> Path:
    return listing.parent.parent if listing.parent.name == "EmoLabel" else listing.parent


def _classes(labels: list[str]) -> tuple[str, ...]:
    """Only the compound set has numbers past 7, and it has all four of them."""
    return COMPOUND if {"8", "9", "10", "11"} <= {*labels} else BASIC


def _read_list(path: Path) -> list[tuple[Place, str, str]]:
    rows = ((place, " ".join(cells).split()) for place, cells in next(read_sheets(path, setting=None)))
    return [(place, name, " ".join(label)) for place, (name, *label) in rows]


def _listed(root: Path, rows: list[tuple[Place, str, str]], pictures: list[Path]) -> list[Entry]:
    """Take each picture's aligned face if it is there, else the original."""
    by_stem, classes = {path.stem: path for path in pictures}, _classes([label for _, _, label in rows])
    entries: dict[Path, Entry] = {}
    for place, name, label in rows:
        stem = Path(name).stem
        if not (path := by_stem.get(f"{stem}_aligned") or by_stem.get(stem)):
            raise FerError(f"{place}: {name} is not under {root}. Unpack RAF-DB's Image folder there.")
        if path in entries:
            raise FerError(f"{place}: {name} is listed twice. Delete one of its rows.")
        entries[path] = Entry(
            path.relative_to(root).as_posix(),
            classes[parse_label(label, classes, 1, place)],
            path,
            split_called(stem.split("_")[0]),
            published=RAF_DB if path.stem.endswith("_aligned") else None,
        )
    return list(entries.values())


class RafDb(PictureFiles):
    usual_path = "rafdb"
    how_to_get = "Ask RAF-DB's authors (Li, Deng and Du, 2017) for it and put it there"

    def list_pictures(self) -> list[Entry]:
        root = root_of(self.path) if self.path.is_file() else self.path
        if entries := list_raf_db(root, find_files(root, None)):
            return entries
        raise FerError(
            f"{root} is not RAF-DB. It needs {LIST} and the Image folder, or the aligned faces in "
            "train and test, with a folder for each class. Other pictures are for data=folder."
        )
