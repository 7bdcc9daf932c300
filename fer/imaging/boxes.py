"""Where a face is."""

from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    """In pixels of the upright picture. It may reach outside."""

    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def centred(self, across: float, down: float) -> Box:
        return self._replace(x=across - self.width / 2, y=down - self.height / 2)

    def overlap(self, other: Box) -> Box:
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(x, y, max(right - x, 0), max(bottom - y, 0))

    def rounded(self) -> tuple[int, int, int, int]:
        x, y = round(self.x), round(self.y)
        return x, y, round(self.x + self.width) - x, round(self.y + self.height) - y


def whole(picture: np.ndarray) -> Box:
    return Box(0, 0, picture.shape[1], picture.shape[0])
