"""Steadies each person's probabilities, pose and doubts over time, without delaying a change."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from fer.imaging.flaws import SIDE, find_flaws
from fer.inference.faces import LEAST_LEAD, Face
from fer.inference.frames import Frame

SMOOTH_SECONDS = 0.4  # short enough that an expression of half a second is seen at its full strength
CLEAR_LEAD = 0.2  # with this lead over the expression that is shown, another takes over at once
RESTLESS_LEAD = 0.5  # in its place after two changes in quick succession, which look like flicker
PATIENCE = 3.75  # with less, it must stay ahead for this many times the span of smoothing
# A doubt goes less easily than it comes, or one that is near its limit would flicker.
FLAW_COMES, FLAW_GOES = 0.5, 0.15  # shares of the span's frames that have it
FLAWS = find_flaws(np.zeros((SIDE, SIDE, 3), np.uint8), 0, 90)  # a black speck in profile has them all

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
        self._clear, self._flaws = True, tuple[str, ...]()
        self._usual = np.zeros(0)  # the probabilities of the last second or so
        self._led_at = self._time = self.last = 0.0
        self._changed_at = deque([-math.inf] * 2, maxlen=2)

    def add(self, face: Face, time: float) -> None:
        roll, flaws = math.radians(face.roll or 0), (flaw in face.flaws for flaw in FLAWS)
        values = np.array(
            [math.sin(roll), math.cos(roll), face.yaw or 0, *flaws, *face.probabilities.values()]
        )
        self._near.append((time, values))
        self._sum, self.last = self._sum + values, time

    def steadied(self, face: Face, time: float, reach: float) -> Face:
        while time - self._near[0][0] > reach:
            self._sum = self._sum - self._near.popleft()[1]
        sine, cosine, yaw, *means = np.divide(self._sum, len(self._near)).tolist()
        self._flaws = tuple(
            flaw
            for flaw, share in zip(FLAWS, means, strict=False)
            if share >= (FLAW_GOES if flaw in self._flaws else FLAW_COMES)
        )
        shares = np.clip(means[len(FLAWS) :], 0, 1)
        shown = self._held(shares, time)
        lead = shares[shown] - np.delete(shares, shown).max(initial=0)
        self._clear = bool(lead >= (LEAST_LEAD if self._clear else CLEAR_LEAD))
        return replace(
            face,
            probabilities=dict(zip(face.probabilities, shares.tolist(), strict=True)),
            roll=None if face.roll is None else math.degrees(math.atan2(sine, cosine)),
            yaw=None if face.yaw is None else yaw,
            flaws=self._flaws,
            held=(list(face.probabilities)[shown], self._clear),
        )

    def _held(self, shares: np.ndarray, time: float) -> int:
        """No average stops two expressions that are nearly level from taking turns, so one is held."""
        best, shown = int(shares.argmax()), self._shown
        usual = self._usual if shown is not None else shares
        self._usual = usual + (shares - usual) * min((time - self._time) / self._patience, 1)
        self._time, shown = time, best if shown is None else shown
        # An expression that has come from far behind is a real change, however slight its lead.
        lead = shares[best] - shares[shown] + max(usual[shown] - usual[best], 0) / 2
        needed = RESTLESS_LEAD if time - self._changed_at[0] < 1.25 * self._patience else CLEAR_LEAD
        if shown == best or lead > needed or time - self._led_at > self._patience:
            self._changed_at.extend([time] * (shown != best))
            self._shown, self._led_at = best, time
            return best
        return shown
