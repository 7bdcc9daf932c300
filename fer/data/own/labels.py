"""Turns the labels that users typed into classes."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from fer.classes import SYNONYMS, meaning
from fer.data import fer2013
from fer.data.table_rows import parse_number
from fer.errors import FerError
from fer.feedback import warn

# What programs write in a cell that has no value.
NOTHING = {"nan", "n/a", "<na>", "null", "#n/a", "#ref!", "#value!", "#name?", "#div/0!"}


def tidy(text: str) -> str:
    """One spelling of a table's cell, however it was typed. A spreadsheet may save 3 as 3.0."""
    text = unicodedata.normalize("NFKC", text).lower().rstrip(".")
    if text in NOTHING:
        return ""
    return text[:-2] if text.endswith((".0", ",0")) and parse_number(text) is not None else text


def number_classes(labels: Sequence[str], splits: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
    """Return the classes, each as training spells it most often, and each label's place among them."""
    names = [label.lower() for label in labels]
    counts = Counter(zip(names, splits.tolist(), strict=True))
    spoken = defaultdict(set)
    for name, split in counts:
        spoken[meaning(name), split].add(_word(name))
    apart = {sense for (sense, _), used in spoken.items() if len(used) > 1}
    shown: dict[object, str] = {}
    spelling = {}
    for name, _ in sorted(counts, key=lambda pair: (pair[1] != "train", -counts[pair], pair[0])):
        spelling[name] = shown.setdefault((meaning(name), meaning(name) in apart and _word(name)), name)
    found = sorted(shown.values())
    for sense in sorted(apart):
        rivals = " and ".join(name for name in found if meaning(name) == sense)
        warn(f"{rivals} stand side by side, so they stay apart. If they are one class, give them one name.")
    classes = fer2013.CLASSES if set(found) == set(fer2013.CLASSES) else tuple(found)
    numbers = {name: number for number, name in enumerate(classes)}
    return classes, np.array([numbers[spelling[name]] for name in names], dtype=np.int64)


def check_trainable(classes: Sequence[str], labels: np.ndarray, splits: np.ndarray, where: object) -> None:
    trained = set(labels[splits == "train"].tolist())
    if untrained := [name for number, name in enumerate(classes) if number not in trained]:
        known = ", ".join(name for name in classes if name not in untrained) or "nothing"
        raise FerError(
            f"In {where}, only the held-out pictures have {', '.join(untrained)}. Training has {known}. "
            "Give each class training pictures under the same name, or remove it."
        )


def _word(name: str) -> str:
    """`happy` and `happiness` are one word, and `joy` is another."""
    return unicodedata.normalize("NFKC", name).strip()[:2] if meaning(name) in SYNONYMS else ""
