"""Each face's expressions over time, in memory that does not grow with a video's length."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fer.inference.faces import Face

MAX_POINTS = 600


@dataclass
class Track:
    """Sums over stretches of time, which double in length whenever there are too many."""

    first: float
    most_points: int
    last: float = 0
    seconds_a_point: float = 1 / 64
    # Each holds sums of: 1, the time, whether the face was missed just before, and each probability.
    sums: dict[int, np.ndarray] = field(default_factory=dict)

    def add(self, time: float, probabilities: Sequence[float], after_gap: bool) -> None:
        self.last, key = time, int(time / self.seconds_a_point)
        self.sums[key] = self.sums.get(key, 0) + np.array([1, time, after_gap, *probabilities])
        if len(self.sums) > self.most_points:
            merged: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(3 + len(probabilities)))
            for key, sums in self.sums.items():
                merged[key // 2] += sums
            self.sums, self.seconds_a_point = dict(merged), 2 * self.seconds_a_point

    @property
    def frames(self) -> int:
        return round(sum(sums[0] for sums in self.sums.values()))

    @property
    def mean(self) -> np.ndarray:
        return np.sum(list(self.sums.values()), axis=0)[3:] / self.frames

    def curves(self) -> tuple[np.ndarray, np.ndarray]:
        """Times, and the probabilities at them. NaN breaks a line where the face was not seen."""
        sums = np.array(list(self.sums.values()))
        means = np.insert(sums / sums[:, :1], np.flatnonzero(sums[:, 2]), np.nan, axis=0)
        return means[:, 1], means[:, 3:]


class Timeline:
    def __init__(self, plotted: bool = True) -> None:
        self._most_points = MAX_POINTS if plotted else 2
        self.tracks: dict[int, Track] = {}
        self.frames, self.seconds = 0, 0.0
        self._present: set[int] = set()

    def add(self, time: float, faces: Sequence[Face]) -> None:
        for face in faces:
            track = self.tracks.setdefault(face.number, Track(time, self._most_points))
            track.add(time, list(face.probabilities.values()), face.number not in self._present)
        self.frames, self.seconds = self.frames + 1, time
        self._present = {face.number for face in faces}
