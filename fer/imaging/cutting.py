"""Cuts the faces out of a picture, in the one way that training and prediction share."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fer.imaging.boxes import Box, whole
from fer.imaging.detector import Detector
from fer.imaging.framing import Framing
from fer.imaging.network import Detection

TIGHT = 0.3  # the share of a face crop that its face's box covers, at least
SLIGHT = 8  # degrees; a tilt below this stays, and one of twice as much is taken out whole


class Cut(NamedTuple):
    pixels: np.ndarray  # RGB, at the picture's own resolution
    box: Box  # inside the picture
    score: float | None = None
    roll: float | None = None
    yaw: float | None = None


def uncut(picture: np.ndarray) -> Cut:
    return Cut(picture, whole(picture))


def cut_faces(
    picture: np.ndarray, framing: Framing, detector: Detector, known: Sequence[tuple[Box, float]] = ()
) -> list[Cut]:
    """The largest face comes first. `known` is for video: see `Detector.follow`."""
    frame, faces = whole(picture), detector.follow(picture, known) or detector.detect(picture, framing.level)
    as_it_is = bool(faces) and _is_crop(frame, faces, framing)
    if not faces and (faint := detector.detect_crop(picture)):
        # Format 1 did not look again, and trained on such a picture whole.
        faces, as_it_is = [faint], not framing.level or _is_crop(frame, [faint], framing)
    cuts = [Cut(_cut(picture, f, framing), f.box.overlap(frame), f.score, f.roll, f.yaw) for f in faces]
    if as_it_is:
        cuts[0] = cuts[0]._replace(pixels=picture, box=frame)
    return cuts


def _is_crop(frame: Box, faces: list[Detection], framing: Framing) -> bool:
    """One face fills the picture, and no other comes near its size."""
    allowed = framing.crops_stay_whole or max(frame.width, frame.height) <= framing.largest_crop
    largest, *others = (face.box.overlap(frame).area for face in faces)
    return allowed and largest >= TIGHT * frame.area and largest > 2 * max(others, default=0)


def _cut(picture: np.ndarray, face: Detection, framing: Framing) -> np.ndarray:
    """Past the picture's edge its last pixels repeat, as they do in training's augmentation."""
    assert framing.crop
    (across, down), box = face.box.centre, face.box
    width, height = box.width * framing.crop[0], box.height * framing.crop[1]
    down += framing.drop * box.height
    x, y, columns, rows = Box(0, 0, width, height).centred(across, down).rounded()
    share = min(max(abs(face.roll) / SLIGHT - 1, 0), 1) if framing.level else 0
    turn = cv2.getRotationMatrix2D(box.centre, share * face.roll, 1)
    turn[:, 2] -= x, y
    return cv2.warpAffine(picture, turn, (max(columns, 1), max(rows, 1)), borderMode=cv2.BORDER_REPLICATE)
