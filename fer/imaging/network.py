"""One pass of YuNet over one picture."""

import cmath
import math
import threading
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from fer.imaging import yunet
from fer.imaging.boxes import Box

NOSE_DEPTH = 0.35  # how far its tip stands before the eyes, as a share of the distance between them

_building = threading.Lock()


class Detection(NamedTuple):
    box: Box  # of a face that was levelled: around its centre, with the sides that it has when upright
    score: float
    roll: float  # degrees, clockwise in the picture
    yaw: float  # degrees, towards the picture's right


class Network:
    """Threads may share one."""

    def __init__(self, data_dir: Path | None, least_score: float) -> None:
        self._weights = np.frombuffer(yunet.load_weights(data_dir), np.uint8)
        self._least_score = least_score
        self._own = threading.local()  # OpenCV's network keeps state between calls

    def look(self, picture: np.ndarray) -> list[Detection]:
        """The highest score comes first."""
        if not hasattr(self._own, "network"):
            self._own.network = self._build()
        self._own.network.setInputSize(picture.shape[1::-1])
        _, found = self._own.network.detect(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
        return [
            Detection(Box(*row[:4]), row[14], *_pose(row[4:14]))
            for row in ([] if found is None else found.tolist())
        ]

    def _build(self) -> cv2.FaceDetectorYN:
        no_config, logging = np.empty(0, np.uint8), cv2.utils.logging
        with _building:  # OpenCV 5 warns about a setting of its own each time that it builds one
            level = logging.setLogLevel(logging.LOG_LEVEL_ERROR)
            try:
                return cv2.FaceDetectorYN.create(
                    "onnx", self._weights, no_config, (320, 320), self._least_score
                )
            finally:
                logging.setLogLevel(level)


def _pose(landmarks: list[float]) -> tuple[float, float]:
    """Roll from the lines of the eyes and the mouth, and yaw from how far the nose lies off the middle."""
    left_eye, right_eye, nose, left_lip, right_lip = (
        complex(*landmarks[at : at + 2]) for at in range(0, 10, 2)
    )
    eyes, middle = right_eye - left_eye, (left_eye + right_eye + left_lip + right_lip) / 4
    # In profile both lines shrink to nothing, and the one from the eyes down to the mouth remains.
    across = eyes + right_lip - left_lip - 1j * (left_lip + right_lip - left_eye - right_eye) / 2
    if not eyes or not across:
        return 0, 0
    aside = ((nose - middle) / across).real * abs(across) / abs(eyes)
    return math.degrees(cmath.phase(across)), math.degrees(math.atan(aside / NOSE_DEPTH))
