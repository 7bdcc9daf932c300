"""Steadies each person's probabilities over time, without delaying a change."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from fer.inference.faces import Face
from fer.inference.frames import Frame

SMOOTH_SECONDS = 0.4  # short enough that an expression of half a second is seen at its full strength
CLEAR_LEAD = 0.2  # with this lead over the expression that is shown, another takes over at once
PATIENCE = 3.75  # with less, it must stay ahead for this many times the span of smoothing
HAIR = 1e-5  # survives the rounding of the rows

type Answer = tuple[Frame, list[Face]]


def smoothed(answers: Iterable[Answer], seconds: float) -> Iterator[Answer]:
    """Average over a span that is centred on each frame, so frames come half a span late."""
    reach, coming = seconds / 2 + 1e-6, deque[Answer]()
    tracks: dict[int, _Track] = {}

    def settle() -> Answer:
        frame, faces = coming.popleft()
        time = frame.time or 0
        for number in [number for number, track in tracks.items() if time - track.last > PATIENCE * seconds]:
            del tracks[number]
        return frame, [tracks[face.number].steadied(face, time, reach) for face in faces]

    for frame, faces in answers:
        time = frame.time or 0
        while coming and time - (coming[0][0].time or 0) > reach:
            yield settle()
        coming.append((frame, faces))
        for face in faces:
            tracks.setdefault(face.number, _Track(PATIENCE * seconds)).add(face, time)
    while coming:
        yield settle()


class _Track:
    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._near: deque[tuple[float, np.ndarray]] = deque()
        self._sum: np.ndarray | float = 0
        self._shown: int | None = None
        self._usual = np.zeros(0)  # the probabilities of the last second or so
        self._led_at = self._time = self.last = 0.0

    def add(self, face: Face, time: float) -> None:
        self._near.append((time, shares := np.array(list(face.probabilities.values()))))
        self._sum, self.last = self._sum + shares, time

    def steadied(self, face: Face, time: float, reach: float) -> Face:
        while time - self._near[0][0] > reach:
            self._sum = self._sum - self._near.popleft()[1]
        shares = self._held(np.clip(np.divide(self._sum, len(self._near)), 0, 1), time)
        return replace(face, probabilities=dict(zip(face.probabilities, shares.tolist(), strict=True)))

    def _held(self, shares: np.ndarray, time: float) -> np.ndarray:
        """No average stops two expressions that are nearly level from taking turns, so call them level."""
        best, shown = int(shares.argmax()), self._shown
        usual = self._usual if shown is not None else shares
        self._usual = usual + (shares - usual) * min((time - self._time) / self._patience, 1)
        self._time, shown = time, best if shown is None else shown
        # An expression that has come from far behind is a real change, however slight its lead.
        lead = shares[best] - shares[shown] + max(usual[shown] - usual[best], 0) / 2
        if shown == best or lead > CLEAR_LEAD or time - self._led_at > self._patience:
            self._shown, self._led_at = best, time
            return shares
        level = shares >= shares[shown]
        shares[level] = shares[level].mean() - HAIR / level.sum()
        shares[shown] += HAIR
        return shares
