"""Tables of paths and labels."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from fer.classes import meaning
from fer.data.faces import Boxed
from fer.data.own.list_rows import Listed, read_listed
from fer.data.own.listing import SPLIT_NAMES, Entry, split_called, splits_among
from fer.data.own.nearby import find_named
from fer.data.table_archives import TEXT_TABLES
from fer.data.table_rows import SPREADSHEETS, NoHeaderError, parse_number
from fer.errors import FerError
from fer.feedback import note

MOST_TABLES = 20  # of one kind; with more, each belongs to one picture
MOST_SHOWN = 3


def list_table(table: Path, encoding: str | None) -> list[Entry]:
    return _entries(table.parent, {table: read_listed(table, encoding)})


def list_tables_inside(
    root: Path, files: list[Path], foldered: list[Entry], encoding: str | None
) -> list[Entry]:
    """The tables in a folder, unless its subfolders, which gave `foldered`, are the classes."""
    by_suffix = defaultdict(list)
    for path in files:
        by_suffix[path.suffix.lower()].append(path)
    kinds = (by_suffix[suffix] for suffix in (*TEXT_TABLES, *SPREADSHEETS))
    has_classes = len({entry.label for entry in foldered} - {""}) > 1
    tables = {}
    for path in sorted(path for paths in kinds if len(paths) <= MOST_TABLES for path in paths):
        try:
            if rows := read_listed(path, encoding):
                tables[path] = rows
        except FerError as error:
            if not has_classes and not isinstance(error, NoHeaderError):
                raise
    if not tables or (has_classes and not _mixes_labels(foldered, tables)):
        return []
    splits = _splits_of([path.relative_to(root).with_suffix("").parts for path in tables])
    if len(tables) > 1:
        if not splits:
            raise FerError(
                f"{root} has several tables: {', '.join(map(str, tables))}. Name one in data.path."
            )
        tables = {
            path: [row._replace(split=row.split or split) for row in rows]
            for (path, rows), split in zip(tables.items(), splits, strict=True)
            if split
        }
    note(f"Taking the labels from {', '.join(map(str, tables))}.")
    return _entries(root, tables)


def _mixes_labels(foldered: list[Entry], tables: dict[Path, list[Listed]]) -> bool:
    """Whether a table gives several labels to one folder's pictures, as it does to a person's."""
    folders = defaultdict(list)
    for entry in foldered:
        parts = entry.id.split("/")
        for tail in {"/".join(parts[-2:]), parts[-1], Path(parts[-1]).stem}:
            folders[tail].append(entry.label)
    labels = defaultdict(set)
    for table, rows in tables.items():
        for row in rows:
            parts = row.name.replace("\\", "/").split("/")
            if len(found := set(folders["/".join(parts[-2:])])) == 1 and row.label:
                labels[table, found.pop()].add(meaning(row.label))
    return any(len(found) > 1 for found in labels.values())


def _splits_of(ways: Sequence[tuple[str, ...]]) -> list[str]:
    """The split that each sheet's or table's name gives it, if they name several."""
    named = splits_among(name for way in ways for name in way)
    splits = [next((named[name] for name in reversed(way) if name in named), "") for way in ways]
    return splits if len({*splits} - {""}) > 1 else []


def _entries(root: Path, tables: dict[Path, list[Listed]]) -> list[Entry]:
    entries: dict[object, tuple[Listed, Entry]] = {}
    for table, rows in tables.items():
        sheets = list({row.place.sheet for row in rows})
        sheet_splits = dict(zip(sheets, _splits_of([(sheet,) for sheet in sheets]), strict=False))
        rows = [
            _checked(row._replace(split=row.split or sheet_splits.get(row.place.sheet, ""))) for row in rows
        ]
        for row, path in zip(rows, _pictures(table, rows), strict=True):
            as_written = table.parent == root and path == root / os.path.expanduser(row.name)  # noqa: PTH111
            entry = _entry(
                row, path, row.name if as_written else Path(os.path.relpath(path, root)).as_posix()
            )
            earlier, known = entries.setdefault(entry.source, (row, entry))
            if earlier is row:
                continue
            # One sheet may list all pictures, and others each split's.
            rival_splits = known.split and entry.split and known.split != entry.split
            if earlier.place[:2] == row.place[:2] or known.label != entry.label or rival_splits:
                raise FerError(
                    f"{row.place}: {row.name} is listed twice, also in {earlier.place}. Delete one."
                )
            entries[entry.source] = row, known if known.split else entry
    return [entry for _, entry in entries.values()]


def _checked(row: Listed) -> Listed:
    if not row.name:
        raise FerError(f"{row.place} has no path. Give it one, or delete the row.")
    if row.label in ("", "na"):
        raise FerError(f"{row.place} has no label. Give it one, or delete the row.")
    if row.split and not split_called(row.split):
        raise FerError(f"{row.place}: unknown split '{row.split[:40]}'. Use {', '.join(SPLIT_NAMES)}.")
    return row._replace(name=row.name.replace("\\", "/"))


def _pictures(table: Path, rows: list[Listed]) -> list[Path]:
    found = find_named(table.parent, [row.name for row in rows])
    if missing := [row for row, paths in zip(rows, found, strict=True) if not paths]:
        shown = "".join(f"\n{row.place}: there is no picture at {row.name}" for row in missing[:MOST_SHOWN])
        raise FerError(
            f"{len(missing)} of the {len(rows)} pictures that {table} names are missing. Put them "
            f"under the table's folder, or delete their rows.{shown}"
        )
    own_split = next(iter(splits_among([table.stem]).values()), None)
    return [_chosen(row, paths, own_split) for row, paths in zip(rows, found, strict=True)]


def _chosen(row: Listed, paths: list[Path], own_split: str | None) -> Path:
    """Of several files with one name, the one in the folder of the row's split or class."""
    for naming, wanted in (
        (split_called, split_called(row.split) or own_split),
        (meaning, meaning(row.label or "")),
    ):
        if len(paths) > 1 and wanted:
            paths = [path for path in paths if wanted in map(naming, path.parts[-4:-1])] or paths
    if len(paths) > 1:
        raise FerError(f"{row.place}: {row.name} could be {paths[0]} or {paths[1]}. Write its folder too.")
    return paths[0]


def _entry(row: Listed, path: Path, name: str) -> Entry:
    entry = Entry(name, row.label or "", path, split_called(row.split), row.person, row.clip, row.group)
    if not row.edges:
        return entry
    edges = [edge for edge in map(parse_number, row.edges) if edge is not None and math.isfinite(edge)]
    if len(edges) != 4:
        raise FerError(f"{row.place}: xmin, ymin, xmax and ymax are not four numbers. Mend the row.")
    box = Boxed(path, (edges[0], edges[1], edges[2], edges[3]), in_shares=max(edges) <= 1)
    return entry._replace(id=f"{name}#{row.place.row}", source=box, file=name)
