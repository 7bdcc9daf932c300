"""Tells which level of a tree of folders names the splits, which the classes, and which the people."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from fer.classes import meaning
from fer.data.own.listing import Way, is_expression, split_called, splits_among, words
from fer.feedback import warn

PLAIN = ("images", "imgs")  # which say nothing of the pictures in them
PERSON = re.compile(r"(?i)[sp]\d{3}|(subject|person|participant|actor|user)[ _-]?\d+")
FEWEST_GROUPS = 3  # one for each split


@dataclass
class Folder:
    """One that holds pictures, and what the way to it says of them."""

    way: Way
    pictures: list[Path]
    names: Way = ()  # the part of the way that can name a class or a person
    split: str | None = None
    level: int | None = None  # of the class among `names`
    person: str = ""
    clip: str = ""

    @property
    def label(self) -> str:
        return "" if self.level is None else self.names[self.level]


def find_splits(folders: list[Folder]) -> None:
    """Classes lie below the split, or else as in happy/train or train_happy."""
    splits = {way: splits_among(names) for way, names in _children([f.way for f in folders]).items()}
    beside: dict[Way, Way] = {}
    for folder in folders:
        way = folder.names = folder.way
        for depth, name in enumerate(way):
            if split := splits[way[:depth]].get(name):
                folder.split, folder.names = split, way[depth + 1 :]
                rest = "_".join(word for word in words(name) if not split_called(word))
                beside[way] = way[:depth] + (() if split_called(name) else (rest,))
        folder.names = tuple(name for name in folder.names if name.lower() not in PLAIN)
    split_up = [folder for folder in folders if folder.split]
    below = {name for folder in split_up for name in folder.names}
    expressions = {name for names in beside.values() for name in names if is_expression(name)}
    if not below or (len(expressions) > 1 and sum(map(is_expression, below)) < 2):
        for folder in split_up:
            folder.names = beside[folder.way] + folder.names
    if any(folder.split == "train" for folder in folders):
        for folder in folders:
            folder.names = folder.names if folder.split else ()


def find_classes(folders: list[Folder]) -> None:
    """Classes lie where the known expressions do, or else at the first level that tells pictures apart."""
    children = _children([folder.names for folder in folders])
    known = {way: sum(map(is_expression, names)) for way, names in children.items()}
    levels = zip(*{folder.names for folder in folders}, strict=False)
    # Unpacking an archive leaves folders that hold everything, and name nothing.
    first = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))
    if all(folder.split for folder in folders) and not _all_go_deeper(folders, first):
        first = 0
    outer = {name.lower() for folder in folders for name in folder.names[first : first + 1]}
    if _are_people(folders, first):
        first += 1
    if {"positive", "negative"} <= outer or sum(known.values()) < 2:
        for folder in folders:
            folder.level = first if first < len(folder.names) else None
        pairs = {folder.names[first : first + 2] for folder in folders if len(folder.names) > first + 1}
        inner = {name for _, name in pairs}
        if len(outer) > len(inner) > 1 and len(pairs) > 0.8 * len(outer) * len(inner):
            warn(
                f"Folders such as {min(outer)} are taken for the classes, though each holds the same "
                f"folders, such as {min(inner)}. If those are the classes, put them outermost."
            )
        return
    # One expression among other names may be a person called Joy.
    sure = {
        name for way, names in children.items() if known[way] > 1 for name in filter(is_expression, names)
    }
    for folder in folders:
        # The outermost sure name, else the innermost beside expressions, else a lone expression.
        ranks = [
            (name in sure, known[folder.names[:at]] > 1, is_expression(name), -at if name in sure else at)
            for at, name in enumerate(folder.names)
        ]
        if max(ranks)[0] or (any(max(ranks)[:3]) and known.get(folder.names, 0) < 2):
            folder.level = ranks.index(max(ranks))
    classes = {folder.label for folder in folders}
    for folder in folders:
        if folder.level is None:
            folder.level = next((at for at, name in enumerate(folder.names) if name in classes), None)


def _all_go_deeper(folders: list[Folder], depth: int) -> bool:
    return all(len(folder.names) > depth for folder in folders)


def _are_people(folders: list[Folder], depth: int) -> bool:
    """As in subject01/calm and subject02/calm."""
    if not _all_go_deeper(folders, depth + 1) or not all(PERSON.fullmatch(f.names[depth]) for f in folders):
        return False
    pairs = {folder.names[depth : depth + 2] for folder in folders}
    below = {name for _, name in pairs}
    return len(below) < len(pairs) and not any(name[0].isdigit() for name in below)


def find_groups(folders: list[Folder]) -> None:
    """Another level names people if its names come back under several classes, and clips if not."""
    labels: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for folder in folders:
        for offset, name in _beside_class(folder).items():
            labels[offset][name].add(meaning(folder.label))
    plenty = [offset for offset, names in sorted(labels.items()) if _tells_apart(names)]
    shared = [offset for offset in plenty if any(len(classes) > 1 for classes in labels[offset].values())]
    person = max(shared, key=lambda offset: len(labels[offset]), default=0)
    clip = next((offset for offset in plenty if offset not in shared), 0)
    for offset, found in labels.items():
        if len(found) == 2 and not plenty and offset < 0 and not any(folder.split for folder in folders):
            warn(
                f"The folders {' and '.join(sorted(found))} are read as one set, and split anew. "
                "To test on one of them, name it test."
            )
    for folder in folders:
        names = _beside_class(folder)
        folder.person, folder.clip = names.get(person, ""), names.get(clip, "")


def _beside_class(folder: Folder) -> dict[int, str]:
    level = folder.level or 0
    return {at - level: name.lower() for at, name in enumerate(folder.names) if at != level}


def _tells_apart(classes_by_name: Mapping[str, set[str]]) -> bool:
    """A folder for each class, as in happy/happy_pictures, does not."""
    classes = [label for labels in classes_by_name.values() for label in labels]
    return len(classes_by_name) >= FEWEST_GROUPS and len(classes) > len(set(classes))


def _children(ways: Collection[Way]) -> dict[Way, set[str]]:
    children = defaultdict(set)
    for way in ways:
        for depth, name in enumerate(way):
            children[way[:depth]].add(name)
    return children
