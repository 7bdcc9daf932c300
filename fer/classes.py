"""Class names: which spellings mean the same expression."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

SYNONYMS = {
    "angry": ("anger",),
    "contempt": ("contemptuous",),
    "disgust": ("disgusted", "disgusting"),
    "fear": ("fearful", "fearfull", "afraid", "scared"),
    "happy": ("happiness", "happyness", "joy", "joyful"),
    "neutral": ("neutrality",),
    "sad": ("sadness",),
    "surprise": ("surprised", "suprise", "suprised"),
}
_USUAL = {other: usual for usual, others in SYNONYMS.items() for other in others}


@lru_cache(maxsize=1024)
def meaning(name: str) -> str:
    """A key that the spellings of one class share. Users see their own spelling, never this."""
    name = re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", unicodedata.normalize("NFKC", name).strip().casefold())
    return _USUAL.get(name, name)


def match_classes(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """Map each of our names to theirs for that class, if they have one. The same spelling goes first."""
    ours, theirs = list(ours), list(theirs)
    matched = {name: name for name in ours if name in theirs}
    free = {meaning(name): name for name in reversed(theirs) if name not in matched}
    for name in ours:
        if name not in matched and meaning(name) in free:
            matched[name] = free.pop(meaning(name))
    return {name: matched[name] for name in ours if name in matched}
