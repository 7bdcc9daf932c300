"""Class folders, with or without split folders: Kaggle's FER-2013 and SFEW 2.0 among them."""

import re
from itertools import takewhile
from pathlib import Path

from fer.data.own.listing import Entry, split_called
from fer.feedback import warn

KAGGLE_NAME = re.compile(r"(Training|PublicTest|PrivateTest)_(\d+)")


def list_class_folders(root: Path, pictures: list[Path]) -> list[Entry]:
    # SFEW 2.0 holds each frame twice: whole, and as an aligned face.
    pictures = [path for path in pictures if "aligned_faces" in str(path.parent).lower()] or pictures
    places = {path: path.parts[len(root.parts) : -1] for path in pictures}
    has_splits = any(map(split_called, {name for place in places.values() for name in place}))
    levels = zip(*{place for place in places.values() if place}, strict=False)
    # Unpacking an archive leaves folders that hold everything, and name nothing.
    wrappers = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))
    entries, strays = [], []
    for path, place in places.items():
        split, classes = _under_split(place) if has_splits else (None, place[wrappers:])
        if not classes:
            strays.append(path)
            continue
        if split and (kaggle := KAGGLE_NAME.fullmatch(path.stem)):  # its `test` holds both test splits
            split = split_called(kaggle[1])
        entries.append(Entry("/".join([*place, path.name]), classes[0], path, split))
    if strays and entries:
        warn(f"{len(strays)} pictures lie in no class folder and are left out, such as {strays[0]}.")
    return sorted(entries, key=_kaggle_row)


def _under_split(place: tuple[str, ...]) -> tuple[str | None, tuple[str, ...]]:
    """Return the split, and the folders that can name the class, which lie below it."""
    depths = [depth for depth, name in enumerate(place) if split_called(name)]
    if not depths:
        return None, ()
    return split_called(place[depths[-1]]), place[depths[-1] + 1 :]


def _kaggle_row(entry: Entry) -> int:
    """The order of FER-2013's table, so that both forms train alike."""
    kaggle = KAGGLE_NAME.fullmatch(Path(entry.id).stem)
    return int(kaggle[2]) if kaggle else 0
