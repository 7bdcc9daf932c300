"""One colour for each expression, the same in plots, in annotated copies and on the page of `fer serve`."""

import itertools
from collections.abc import Sequence

from fer.classes import meaning

# They differ in lightness as well as in hue, so each pair stays apart in every kind of colour blindness.
COLOURS = {
    "angry": "#e33209",
    "happy": "#f3c92b",
    "sad": "#4569f6",
    "disgust": "#0ca161",
    "surprise": "#95d4ff",
    "fear": "#64309c",
    "contempt": "#632a20",
    "neutral": "#b5b5b5",
}
SPARE = ("#000000", "#ffb3de", "#00565c", "#fff3c4")  # for models of more than eight classes


def colours_of(classes: Sequence[str]) -> dict[str, str]:
    """A class that is no usual expression takes a colour that the others leave free."""
    unused = dict(COLOURS)
    usual = {name: unused.pop(meaning(name), None) for name in classes}
    free = itertools.cycle([*unused.values(), *SPARE])
    return {name: colour or next(free) for name, colour in usual.items()}


def ink_on(colour: str) -> str:
    """Black or white, whichever has more contrast with the colour."""
    red, green, blue = ((part / 255) ** 2.2 for part in bytes.fromhex(colour[1:]))
    return "#000000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else "#ffffff"
