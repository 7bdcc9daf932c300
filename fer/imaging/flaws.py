"""What makes a face hard to read. `python -m benchmarks.faces doubts` shows what each limit catches."""

import cv2
import numpy as np

SIDE = 48  # faces are judged at this size
LEAST_DETAIL = 0.1
LEAST_SIDE = 24  # pixels of the picture
MOST_YAW = 45  # degrees
LEAST_LIGHT = 40  # of 255


def detail(grey: np.ndarray) -> float:
    """The finest changes of brightness as a share of coarser ones, so that contrast does not count."""
    sharp = grey.astype(np.float32)
    soft, softer = (cv2.GaussianBlur(sharp, (0, 0), sigma) for sigma in (1, 3))
    middle = np.s_[6:-6, 6:-6]  # the rim may be background, or repeated pixels
    return float((sharp - soft)[middle].std() / ((soft - softer)[middle].std() + 1))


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
