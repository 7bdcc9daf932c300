"""Finds faces of any size with YuNet, which by itself sees only those of about 10 to 300 pixels."""

import math
import threading
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from fer.imaging import yunet
from fer.imaging.boxes import Box, whole

MIN_SCORE = 0.6
LARGEST_FACE = 400  # pixels in a view; past that YuNet imagines faces, and a coarser view takes over
SAME_FACE = 0.5  # the share of the smaller box that two boxes of one face have in common
NOSE_DEPTH = 0.5  # how far its tip stands before the eyes, as a share of the distance between them

_building = threading.Lock()


class Detection(NamedTuple):
    box: Box
    score: float
    roll: float  # degrees, clockwise in the picture
    yaw: float  # degrees, towards the picture's right


class View(NamedTuple):
    """One look at a picture."""

    side: int  # the longer side is scaled to this
    margin: int  # a face that fills the picture is found only with some room around it
    smallest: float  # as a share of that side; smaller faces are left to a finer view


def views(longer_side: int) -> list[View]:
    """From coarse to fine. A face under 24 pixels shows no expression, so half the resolution is enough."""
    finest = min(max(longer_side // 2, 320), 1920)
    between = [View(400, 0, 0.1)] if finest > 800 else []
    return [View(128, 32, 0.4), *between, View(finest, 0, 0)]


class Detector:
    """Threads may share one."""

    def __init__(self, data_dir: Path | None = None, min_score: float = MIN_SCORE) -> None:
        self._weights = np.frombuffer(yunet.load_weights(data_dir), np.uint8)
        self._min_score = min_score
        self._own = threading.local()

    def detect(self, picture: np.ndarray) -> list[Detection]:
        """The largest face comes first."""
        frame, scaled = whole(picture), picture
        candidates: list[Detection] = []
        for view in reversed(views(max(picture.shape[:2]))):
            scaled = _scale(scaled, view.side)
            candidates = self._look(scaled, view, frame) + candidates
        faces: list[Detection] = []
        for found in candidates:  # a coarser view sees a large face whole, so its box wins
            visible = found.box.overlap(frame)
            if min(visible.width, visible.height) >= 2 and not any(_same(found.box, f.box) for f in faces):
                faces.append(found)
        return sorted(faces, key=lambda face: -face.box.overlap(frame).area)

    def _look(self, scaled: np.ndarray, view: View, frame: Box) -> list[Detection]:
        rows, columns, margin = *scaled.shape[:2], view.margin
        bgr = cv2.cvtColor(scaled, cv2.COLOR_RGB2BGR)
        # The network's stride is 32 pixels, and a sliver of a picture needs at least two of them.
        below, right = max(margin, 64 - rows), max(margin, 64 - columns)
        padded = cv2.copyMakeBorder(bgr, margin, below, margin, right, cv2.BORDER_CONSTANT)
        network = self._network()
        network.setInputSize(padded.shape[1::-1])
        _, found = network.detect(padded)
        across, down = frame.width / columns, frame.height / rows
        return [
            Detection(
                Box((x - margin) * across, (y - margin) * down, width * across, height * down),
                score,
                *_pose(landmarks),
            )
            for x, y, width, height, *landmarks, score in ([] if found is None else found.tolist())
            if view.smallest * view.side <= max(width, height) <= LARGEST_FACE
        ]

    def _network(self) -> cv2.FaceDetectorYN:
        """It keeps state between calls, so each thread has its own."""
        if not hasattr(self._own, "network"):
            no_config, logging = np.empty(0, np.uint8), cv2.utils.logging
            with _building:  # OpenCV 5 warns about a setting of its own each time that it builds one
                level = logging.setLogLevel(logging.LOG_LEVEL_ERROR)
                try:
                    self._own.network = cv2.FaceDetectorYN.create(
                        "onnx", self._weights, no_config, (320, 320), self._min_score
                    )
                finally:
                    logging.setLogLevel(level)
        return self._own.network


def _pose(landmarks: list[float]) -> tuple[float, float]:
    """Roll from the line of the eyes, and yaw from how far the nose lies off the face's middle line."""
    left_eye, right_eye, nose, *mouth = (complex(*landmarks[at : at + 2]) for at in range(0, 10, 2))
    eyes, middle = right_eye - left_eye, (left_eye + right_eye + sum(mouth)) / 4
    aside = ((nose - middle) / eyes).real if eyes else 0
    return math.degrees(math.atan2(eyes.imag, eyes.real)), math.degrees(math.atan(aside / NOSE_DEPTH))


def _scale(picture: np.ndarray, side: int) -> np.ndarray:
    """Halve while possible, then interpolate: as smooth as averaging areas, and several times faster."""
    while max(picture.shape[:2]) >= 2 * side and min(picture.shape[:2]) > 1:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    factor = side / max(picture.shape[:2])
    return cv2.resize(picture, [max(round(length * factor), 1) for length in picture.shape[1::-1]])


def _same(one: Box, other: Box) -> bool:
    return one.overlap(other).area > SAME_FACE * min(one.area, other.area)
