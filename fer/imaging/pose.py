"""Measures how a head is held, by a closer look at it.

YuNet's landmarks follow a tilt only on a large face, and even then only part of the way. So the face is
enlarged, and turned and looked at again until it stands upright.
"""

import math

import cv2
import numpy as np

from fer.imaging.boxes import Box, whole
from fer.imaging.network import Detection, Network
from fer.imaging.scaling import scale

PATCH = (160, 192)  # width and height, in pixels
FACE = 160  # the root of the face's area in the patch
GAIN = 0.65  # the share of a tilt that the landmarks show there
UPRIGHT = 10  # degrees; a tilt that is left below this needs no further look
MOST_LOOKS = 4
STEEP = 40  # degrees
SURE = 0.86  # a score that few faces reach while steeply tilted


def straighten(picture: np.ndarray, face: Detection, network: Network) -> Detection | None:
    """Return the face as it looks when upright, or none if a closer look does not show it."""
    best = follow_tilt(picture, face.box, 0, network)
    if not best or best.score < SURE:  # past some 40 degrees, the landmarks may not lean at all
        tries = [best, *(follow_tilt(picture, face.box, angle, network) for angle in (STEEP, -STEEP))]
        return max(filter(None, tries), key=lambda seen: seen.score, default=None)
    return best


def follow_tilt(picture: np.ndarray, box: Box, angle: float, network: Network) -> Detection | None:
    """Start from a guess at the tilt."""
    best = None
    for _ in range(MOST_LOOKS):
        if not (seen := _look_closer(picture, box, angle, network)):
            break
        step = seen.roll / GAIN
        box, angle = seen.box, angle + step
        if best is None or seen.score > best.score or abs(step) < UPRIGHT:
            best = seen._replace(roll=angle)
        if abs(step) < UPRIGHT:
            break
    return best


def _look_closer(picture: np.ndarray, box: Box, angle: float, network: Network) -> Detection | None:
    """The box is in the picture's pixels, and the roll is what is left after turning back by `angle`."""
    side, (across, down) = math.sqrt(box.area), box.centre
    x, y, width, height = (
        Box(across - side, down - side, 2 * side, 2 * side).overlap(whole(picture)).rounded()
    )
    if min(width, height) < 2:
        return None
    near = picture[y : y + height, x : x + width]
    if side > 2 * FACE:  # a warp skips pixels
        near = scale(near, math.ceil(max(width, height) * FACE / side))
    to_picture = cv2.getRotationMatrix2D((PATCH[0] / 2, PATCH[1] / 2), -angle, side / FACE)
    to_picture = to_picture + np.array([[0, 0, across - PATCH[0] / 2], [0, 0, down - PATCH[1] / 2]])
    to_near = (to_picture - [[0, 0, x], [0, 0, y]]) * [[near.shape[1] / width], [near.shape[0] / height]]
    patch = cv2.warpAffine(near, to_near, PATCH, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    for seen in network.look(patch):
        central = math.dist(seen.box.centre, (PATCH[0] / 2, PATCH[1] / 2)) < FACE / 3
        if central and 0.6 < math.sqrt(seen.box.area) / FACE < 1.5:
            sized = Box(*(value * side / FACE for value in seen.box))
            return seen._replace(box=sized.centred(*(to_picture @ (*seen.box.centre, 1)).tolist()))
    return None
