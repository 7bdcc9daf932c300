"""RAF-DB (Li, Deng and Du, 2017), as its authors hand it out and as Kaggle's copy has it."""

import re
from pathlib import Path

from fer.data.own.listing import Entry, split_called
from fer.data.table_rows import parse_label
from fer.errors import FerError

LIST = "list_patition_label.txt"  # spelt so
ALIGNED = re.compile(r"(train|test)_(\d+)_aligned")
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


def list_raf_db(root: Path, pictures: list[Path]) -> list[Entry]:
    if lists := sorted(root.rglob(LIST)):
        return _listed(lists[0], root, pictures)
    numbers = {str(number): name for number, name in enumerate(BASIC, 1)}
    if not all(ALIGNED.fullmatch(path.stem) and path.parent.name in numbers for path in pictures):
        return []
    in_list_order = sorted(pictures, key=lambda path: (path.name.startswith("test"), path.name))
    return [_entry(root, path, numbers[path.parent.name]) for path in in_list_order]


def _listed(listing: Path, root: Path, pictures: list[Path]) -> list[Entry]:
    """Take each picture's aligned face if it is there, else the original."""
    by_name, entries = {path.stem: path for path in reversed(pictures)}, []
    for number, line in enumerate(listing.read_text(encoding="utf-8-sig").splitlines(), 1):
        if not line.strip():
            continue
        where, (name, *label) = f"{listing}, line {number}", line.split()
        stem = Path(name).stem
        if not (path := by_name.get(f"{stem}_aligned") or by_name.get(stem)):
            raise FerError(f"{where}: {name} is not under {root}. Unpack RAF-DB's Image folder there.")
        entries.append(_entry(root, path, BASIC[parse_label(" ".join(label), BASIC, 1, where)]))
    return entries


def _entry(root: Path, path: Path, label: str) -> Entry:
    split, aligned = split_called(path.stem.split("_")[0]), path.stem.endswith("_aligned")
    return Entry(path.relative_to(root).as_posix(), label, path, split, whole=aligned)
