"""The rows of a table that lists pictures: under a header, with a column for each class, or bare."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fer.data.own.labels import tidy
from fer.data.own.listing import split_called
from fer.data.table_rows import (
    HEADER_WITHIN_ROWS,
    NoHeaderError,
    Place,
    Row,
    find_column,
    parse_number,
    read_columns,
    read_sheets,
)
from fer.errors import FerError
from fer.feedback import note, warn
from fer.imaging.folders import PICTURE_SUFFIXES

PATH = (
    "path|filepath|imagepath",
    "file|filename|image",
    "pth|imgpath|img|imagename|imgname|imagefile|imagefilename|fname|picture|photo|paths|images|files",
    "name|imageid|imgid",
    "id",
)
LABEL = (
    "label|class|emotion|expression",
    "labels|classname|labelname|emotions|emotionlabel|expressionlabel|facialexpression",
    "category|target|classid|labelid",
)
SPLIT = ("split|usage|set|subset", "partition|datasplit|splitname|traintest")
WHO = ("person", "subject", "participant", "actor", "speaker", "patient", "user", "subj")
PERSON = (
    "person|subject",
    "|".join(f"{who}{end}" for end in ("id", "no", "nr", "number", "name", "code") for who in WHO),
    "|".join((*WHO, "identity", "pid")),
)
CLIP = ("clip", "clipid|clipname|video|videoid|videoname|sequence|sequenceid")
GROUP = ("group", "groupid")
EDGES = ("xmin", "ymin", "xmax", "ymax")
SPLIT_LIKE = re.compile("(?i)test|train|fold|split|valid")
_SUFFIX = "|".join(map(re.escape, PICTURE_SUFFIXES))
_PICTURE = re.compile(rf"(?i).+(?:{_SUFFIX})")
_SPACED = re.compile(rf"(?i)(.+?(?:{_SUFFIX}))\s+(.+)")


class Listed(NamedTuple):
    place: Place
    name: str
    label: str | None  # none if a table of marks gives the picture no class, or several
    split: str = ""
    person: str = ""
    clip: str = ""
    group: str = ""
    edges: tuple[str, ...] = ()


def read_listed(table: Path, encoding: str | None) -> list[Listed]:
    try:
        optional = (_split_column(table, encoding), PERSON, CLIP, GROUP, *EDGES)
        rows = list(read_columns(table, (PATH, LABEL), optional, encoding=encoding))
    except NoHeaderError:
        sheets = map(list, read_sheets(table, encoding))
        if listed := [row for rows in sheets if rows for row in _bare(rows) or _one_hot(rows)]:
            return listed
        raise
    return [
        Listed(
            place, name, tidy(label), split, tidy(person), tidy(clip), tidy(group), tuple(filter(None, box))
        )
        for place, (name, label, split, person, clip, group, *box) in rows
    ]


def _split_column(table: Path, encoding: str | None) -> tuple[str, ...]:
    """Whatever it is called, a column that holds nothing but names of splits gives the split."""
    for rows in read_sheets(table, encoding):
        heads = (row for _, row in itertools.islice(rows, HEADER_WITHIN_ROWS))
        if not (
            header := next((row for row in heads if find_column(row, PATH) and find_column(row, LABEL)), None)
        ):
            continue
        used = {
            at for names in (PATH, LABEL, SPLIT, PERSON, CLIP, GROUP) for at in find_column(header, names)
        }
        others = {
            at: set[str]() for at, name in enumerate(header) if name and at not in used and name not in EDGES
        }
        for _, row in rows if others else ():
            for at in filter(len(row).__gt__, others):
                others[at].add(split_called(row[at]) or ("other" if row[at] and row != header else ""))
        found = [at for at, values in others.items() if "train" in values and "other" not in values][:1]
        found = [] if find_column(header, SPLIT) else found
        if unused := [header[at] for at in others if at not in found]:
            # One of these may be the user's own split, under values that only they can read.
            hinted = not find_column(header, SPLIT) and not found and any(map(SPLIT_LIKE.search, unused))
            (warn if hinted else note)(
                f"{table}: these columns are not used: {', '.join(unused)}. "
                "Splits go in a column `split` as train, val and test, and people in `person`."
            )
        return (*SPLIT, *(re.sub(r"[\W_]", "", header[at]).lower() for at in found))
    return SPLIT


def _bare(rows: list[Row]) -> list[Listed]:
    """No header, and a path and a label in each row. With more, nothing would say which is the label."""
    first = rows[0][1][0].split()
    if len(rows) > 1 and len(first) == 2 and find_column(first, PATH) and find_column(first, LABEL):
        rows = rows[1:]  # a header with a space for its comma
    if not any(map(_PICTURE.fullmatch, _cells(rows[0][1]))):
        return []
    listed = []
    for place, row in rows:
        name, *rest = sorted(_cells(row), key=lambda cell: not _PICTURE.fullmatch(cell))
        split = rest.pop() if len(rest) == 2 and split_called(rest[1]) else ""
        if len(rest) != 1:
            raise FerError(f"{place} is not a path and a label. Mend it, or give the table a header.")
        listed.append(Listed(place, name, tidy(rest[0]), split))
    return listed


def _cells(row: list[str]) -> list[str]:
    cells = list(filter(None, row))
    if len(cells) > 1 or not (spaced := _SPACED.fullmatch(cells[0])):
        return cells
    rest = spaced[2].split()
    several = any(parse_number(word) is not None or split_called(word) for word in rest)
    return [spaced[1], *(rest if several else [spaced[2]])]


def _one_hot(rows: list[Row]) -> Iterator[Listed]:
    """Roboflow's _classes.csv: a column for each class, with a 1 in the picture's own."""
    headers = (at for at, (_, row) in enumerate(rows[:HEADER_WITHIN_ROWS]) if find_column(row, PATH))
    if (start := next(headers, None)) is None:
        return
    header = rows[start][1]
    named = [find_column(header, names)[:1] for names in (PATH, SPLIT, PERSON, CLIP, GROUP)]
    body = [(place, row + [""] * len(header)) for place, row in rows[start + 1 :] if row != header]
    columns = {at: [parse_number(row[at] or "0") for _, row in body] for at in range(len(header))}
    classes = {
        at: tidy(header[at])
        for at, marks in columns.items()
        if header[at] and [at] not in named and 2 * (marks.count(0) + marks.count(1)) > len(body)
    }
    marked = list(zip(*(columns[at] for at in classes), strict=True))
    # Scores and counts of votes are other tables, in which few rows have a single 1.
    if len(classes) < 2 or 2 * sum(marks.count(1) == 1 for marks in marked) <= len(body):
        return
    for (place, row), marks in zip(body, marked, strict=True):
        if not {*marks} <= {0, 1}:
            raise FerError(f"{place} has a mark that is neither 0 nor 1. Mend the row.")
        labels = [name for name in itertools.compress(classes.values(), marks) if name != "unlabeled"]
        name, split, person, clip, group = (row[at[0]] if at else "" for at in named)
        label = labels[0] if len(labels) == 1 else None
        yield Listed(place, name, label, split, tidy(person), tidy(clip), tidy(group))
