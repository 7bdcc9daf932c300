"""What makes a face hard to read. `python -m benchmarks.faces doubts` shows what each limit catches."""

import cv2
import numpy as np

SIDE = 48  # faces are judged at this size
RIM = 6  # pixels of that which may be background, or repeated
LEAST_DETAIL = 2.5
LEAST_SIDE = 24  # pixels of the picture
MOST_YAW = 40  # degrees
LEAST_LIGHT = 40  # of 255


def detail(grey: np.ndarray) -> float:
    """How sharply brightness bends, over how it does once blurred, so that contrast does not count.

    A shaken camera blurs only one way, so the worst of four directions is taken.
    """
    fine, coarse = (_bends(cv2.GaussianBlur(grey.astype(np.float32), (0, 0), sigma)) for sigma in (0.7, 2.5))
    return float((fine / (coarse + 0.05)).min())


def _bends(grey: np.ndarray) -> np.ndarray:
    def shifted(down: int, across: int) -> np.ndarray:
        return grey[RIM + down : down - RIM, RIM + across : across - RIM]

    directions = ((0, 1), (1, 0), (1, 1), (1, -1))
    return np.std([shifted(y, x) + shifted(-y, -x) - 2 * shifted(0, 0) for y, x in directions], axis=(1, 2))


def find_flaws(pixels: np.ndarray, side: float, yaw: float | None) -> tuple[str, ...]:
    """Take a face of SIDE × SIDE × 3, and its size in the picture."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    found = {
        "blurred": detail(grey) < LEAST_DETAIL,
        "too small": side < LEAST_SIDE,
        "in profile": abs(yaw or 0) > MOST_YAW,
        "too dark": np.sort(grey, axis=None)[grey.size * 95 // 100] < LEAST_LIGHT,
    }
    return tuple(flaw for flaw, present in found.items() if present)
