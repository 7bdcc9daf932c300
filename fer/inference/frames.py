"""One picture of a file, a video or a camera."""

from typing import NamedTuple

import numpy as np


class Frame(NamedTuple):
    picture: np.ndarray  # upright RGB bytes
    number: int = 0  # counted from 0, skipped frames included
    time: float | None = None  # seconds since the first frame; none for a still picture
