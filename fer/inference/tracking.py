"""Follows faces from frame to frame by where they are. It does not recognise people."""

import itertools
import math
from collections.abc import Sequence

from fer.imaging.boxes import Box

MEMORY_SECONDS = 1.0  # a face that is missed for longer comes back under a new number
REACH = 1.5  # in face sizes: how far one may move between two analysed frames


class Tracker:
    def __init__(self) -> None:
        self._tracks: dict[int, tuple[Box, float]] = {}  # each number's last box and time
        self._new_numbers = itertools.count()

    def update(self, boxes: Sequence[Box], time: float) -> list[int]:
        """Give each box its number. The nearest pairs are matched first."""
        pairs = sorted(
            (_distance(box, last), position, number)
            for position, box in enumerate(boxes)
            for number, (last, _) in self._tracks.items()
        )
        matched: dict[int, int] = {}
        for distance, position, number in pairs:
            if distance <= REACH and position not in matched and number not in matched.values():
                matched[position] = number
        numbers = [matched[at] if at in matched else next(self._new_numbers) for at in range(len(boxes))]
        self._tracks |= {number: (box, time) for number, box in zip(numbers, boxes, strict=True)}
        # Forgetting comes last, so that skipping many frames does not by itself lose a face.
        self._tracks = {n: track for n, track in self._tracks.items() if time - track[1] <= MEMORY_SECONDS}
        return numbers


def _distance(one: Box, other: Box) -> float:
    small, large = sorted(math.sqrt(max(box.area, 1)) for box in (one, other))
    return math.dist(one.centre, other.centre) / small + math.log(large / small)
