"""One pass of YuNet over one picture."""

import cmath
import math
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from fer.imaging import yunet
from fer.imaging.boxes import Box
from fer.imaging.runtime import open_session

NOSE_DEPTH = 0.35  # how far its tip stands before the eyes, as a share of the distance between them
STRIDES = (8, 16, 32)
OUTPUTS = [f"{name}_{stride}" for name in ("cls", "obj", "bbox", "kps") for stride in STRIDES]
MOST_OVERLAP = 0.3  # of two boxes, as their intersection over their union


class Detection(NamedTuple):
    box: Box  # of a face that was levelled: around its centre, with the sides that it has when upright
    score: float
    roll: float  # degrees, clockwise in the picture
    yaw: float  # degrees, towards the picture's right


class Network:
    """Threads may share one. ONNX Runtime runs it nearly three times as fast as OpenCV does."""

    def __init__(self, data_dir: Path | None, least_score: float) -> None:
        self._session = open_session(_for_any_size(yunet.load_weights(data_dir)))
        self._least_score = least_score

    def look(self, picture: np.ndarray) -> list[Detection]:
        """The highest score comes first."""
        rows, columns = (side + -side % STRIDES[-1] for side in picture.shape[:2])
        bgr = np.zeros((1, 3, rows, columns), np.float32)
        bgr[0, ::-1, : picture.shape[0], : picture.shape[1]] = picture.transpose(2, 0, 1)
        outputs = self._session.run(OUTPUTS, {"input": bgr})
        # Each cell of three grids has two scores, a box and five landmarks, in cells from its corner.
        classes, objects, boxes, marks = (np.concatenate(outputs[at : at + 3], 1)[0] for at in (0, 3, 6, 9))
        scores = np.sqrt(classes * objects)[:, 0]
        if not len(found := np.flatnonzero(scores >= self._least_score)):
            return []
        cells, scores, boxes = _cells(rows, columns)[found], scores[found], boxes[found]
        corners, strides = cells[:, :2], cells[:, 2:]
        sides = np.exp(boxes[:, 2:]) * strides
        boxes = np.hstack([(corners + boxes[:, :2]) * strides - sides / 2, sides])
        marks = (marks[found] + np.tile(corners, 5)) * strides
        kept = cv2.dnn.NMSBoxes(boxes.astype(int).tolist(), scores.tolist(), 0, MOST_OVERLAP)
        return [
            Detection(Box(*boxes[at].tolist()), float(scores[at]), *_pose(marks[at].tolist())) for at in kept
        ]


@lru_cache(maxsize=16)
def _cells(rows: int, columns: int) -> np.ndarray:
    """Each cell's column, row and side in pixels, in the order of the outputs."""
    grids = ((*np.indices((rows // side, columns // side)), side) for side in STRIDES)
    parts = [np.stack(np.broadcast_arrays(x, y, side), axis=-1).reshape(-1, 3) for y, x, side in grids]
    return np.concatenate(parts).astype(np.float32)


def _for_any_size(model: bytes) -> bytes:
    """The file declares its shapes for 640×640, though its layers take any size. Its checksum fixes its
    bytes, so each such length can be moved to a field that ONNX ignores, without importing `onnx`.
    """
    declared = model.index(b"\x0a\x05input\x12")  # the shapes come last, and start with the input's
    lengths = rb"(?<=\x0a\x03)\x08|(?<=\x0a\x02)\x08(?=[\x14\x28\x50])"  # over 127, or 20, 40 or 80
    return model[:declared] + re.sub(lengths, b"\x78", model[declared:])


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
