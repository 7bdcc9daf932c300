"""Files that list pictures: a table of paths and labels."""

import unicodedata
from pathlib import Path

from fer.data.own.listing import SPLIT_NAMES, Entry, split_called
from fer.data.table_rows import parse_number, read_columns
from fer.errors import FerError

PATH = ("path", "file", "filename", "file_name", "filepath", "file_path", "image", "image_path")
LABEL = ("label", "class", "emotion", "expression")
SPLIT = ("split", "usage", "set", "subset")
GROUP = ("group", "person", "subject", "clip")


def list_table(table: Path) -> list[Entry]:
    """Paths are absolute, or start at the table's folder."""
    entries: dict[Path, Entry] = {}
    for number, (name, label, split, group) in read_columns(table, (PATH, LABEL), (SPLIT, GROUP)):
        where, name = f"{table}, row {number}", name.replace("\\", "/")
        path = table.parent / Path(name).expanduser()
        if not name:
            raise FerError(f"{where} has no path. Give it one, or delete the row.")
        if not path.is_file():
            raise FerError(f"{where}: there is no picture at {path}. Paths start at the table's folder.")
        if not _name(label):
            raise FerError(f"{where} has no label. Give it one, or delete the row.")
        if split and not split_called(split):
            raise FerError(f"{where}: unknown split '{split[:40]}'. Use {', '.join(SPLIT_NAMES)}.")
        if path in entries:
            raise FerError(f"{where}: {name} is listed twice. Delete one of its rows.")
        entries[path] = Entry(name, _name(label), path, split_called(split), _name(group) or None)
    return list(entries.values())


def _name(text: str) -> str:
    """One spelling of a label or a group, however it was typed. A spreadsheet may save 3 as 3.0."""
    text = unicodedata.normalize("NFKC", text).lower().rstrip(".")
    return text[:-2] if text.endswith((".0", ",0")) and parse_number(text) is not None else text
