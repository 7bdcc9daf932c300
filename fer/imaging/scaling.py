"""Scales a picture for the detector."""

import cv2
import numpy as np


def scale(picture: np.ndarray, side: int) -> np.ndarray:
    """Halve while possible, then interpolate: as smooth as averaging areas, and several times faster."""
    while max(picture.shape[:2]) >= 2 * side and min(picture.shape[:2]) > 1:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    factor = side / max(picture.shape[:2])
    return cv2.resize(picture, [max(round(length * factor), 1) for length in picture.shape[1::-1]])
