"""What makes a face hard to read. `python -m benchmarks.faces doubts` shows what each limit catches."""

import math

import cv2
import numpy as np

SIDE = 48  # faces are judged at this size
RIM = 6  # pixels of that which may be background, or repeated
LEAST_DETAIL = 0.42
LEAST_SIDE = 24  # pixels of the picture
MOST_YAW = 45  # degrees
LEAST_LIGHT = 40  # of 255


def detail(grey: np.ndarray) -> float:
    """How sharply brightness bends, over how steeply it slopes once blurred, so that contrast cancels out.

    A shaken camera blurs only one way, so the worst of four directions is taken.
    """
    fine, coarse = (cv2.GaussianBlur(grey.astype(np.float32), (0, 0), sigma) for sigma in (0.7, 3))
    ratios = []
    for y, x in ((0, 1), (1, 0), (1, 1), (1, -1)):
        bends = _middle(fine, y, x) + _middle(fine, -y, -x) - 2 * _middle(fine, 0, 0)
        slopes = _middle(coarse, y, x) - _middle(coarse, -y, -x)
        ratios.append(_deviation(bends) / (_deviation(slopes) + 0.05) / math.hypot(y, x))
    return min(ratios)


def _deviation(values: np.ndarray) -> float:
    return cv2.meanStdDev(values)[1].item()  # several times as fast as NumPy's on so few


def _middle(grey: np.ndarray, down: int, across: int) -> np.ndarray:
    return grey[RIM + down : down - RIM, RIM + across : across - RIM]


def find_flaws(pixels: np.ndarray, side: float, yaw: float | None) -> tuple[str, ...]:
    """Take a face of SIDE × SIDE × 3, and its size in the picture."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    found = {
        "blurred": detail(grey) < LEAST_DETAIL,
        "too small": side < LEAST_SIDE,
        "in profile": abs(yaw or 0) > MOST_YAW,
        "too dark": np.count_nonzero(grey < LEAST_LIGHT) > grey.size * 95 // 100,
    }
    return tuple(flaw for flaw, present in found.items() if present)
