"""What is known of one face in one picture."""

from dataclasses import dataclass, field

import numpy as np

LEAST_LEAD = 0.15  # of the likeliest expression's probability over the next


@dataclass(frozen=True)
class Face:
    number: int  # in a picture, 0 is the largest; in a video, a face keeps its number from frame to frame
    box: tuple[int, int, int, int]  # x, y, width, height, inside the upright picture
    detection_score: float | None
    probabilities: dict[str, float]
    roll: float | None = None  # degrees that the head leans clockwise in the picture; none without detection
    yaw: float | None = None  # degrees, roughly, that it is turned towards the picture's right
    flaws: tuple[str, ...] = ()  # what makes the face hard to read
    pixels: np.ndarray | None = field(default=None, compare=False, repr=False)  # its cut: 48 × 48 × RGB
    embedding: np.ndarray | None = field(default=None, compare=False, repr=False)  # only if asked for
    held: tuple[str, bool] | None = None  # in smoothed video: the expression, and whether it clearly wins

    @property
    def expression(self) -> str:
        return self.held[0] if self.held else max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def doubt(self) -> str:
        """Why the answer is weak, or empty."""
        first, second, *_ = *sorted(self.probabilities.values(), reverse=True), 0
        clear = self.held[1] if self.held else first - second >= LEAST_LEAD
        return "; ".join([*self.flaws, *["no clear winner"] * (not clear)])
