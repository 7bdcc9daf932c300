"""Finds faces of any size and tilt with YuNet, which by itself sees upright ones of 10 to 300 pixels."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from fer.imaging.boxes import Box, whole
from fer.imaging.network import Detection, Network
from fer.imaging.pose import STEEP, SURE, follow_tilt, straighten
from fer.imaging.scaling import scale

MIN_SCORE = 0.6
LEAST_SCORE = 0.2  # the network reports nothing weaker
HINT_SCORE = 0.35  # a weak find, which may be a tilted face
MOST_HINTS = 3
HIDING_TILT = 25  # degrees; a face that leans less would have been found as it lay
TILTED_SCORE = 0.75  # what such a one must reach once upright
CROP_SCORE = 0.35  # enough for a face that fills a picture in which nothing else was found
SEEN_WHOLE = 300  # pixels in a view; a larger face may not give even a hint
LARGEST_FACE = 400  # pixels in a view; past that YuNet imagines faces, and a coarser view takes over
SAME_FACE = 0.5  # the share of the smaller box that two boxes of one face have in common
SMALL_PICTURE = 256  # pixels on the longer side; beside a face that fills it, no other could be read


class View(NamedTuple):
    """One look at a picture."""

    side: int  # the longer side is scaled to this
    margin: int  # a face that fills the picture is often found only with some room around it
    smallest: float  # as a share of that side; smaller faces are left to a finer view


TURNED_VIEW = View(224, 0, 0)
CROP_VIEWS = (View(96, 0, 0.6), View(192, 0, 0.6), View(192, 32, 0.6), View(128, 32, 0.6))


def views(longer_side: int) -> list[View]:
    """From fine to coarse. A face under 24 pixels shows no expression, so half the resolution is enough."""
    finest = min(max(longer_side // 2, 320), 1920)
    between = [View(400, 0, 0.1)] if finest > 800 else []
    return [View(finest, 0, 0), *between, View(128, 32, 0.4)]


class Detector:
    """Threads may share one."""

    def __init__(
        self, data_dir: Path | None = None, min_score: float = MIN_SCORE, network: type[Network] = Network
    ) -> None:
        self._network = network(data_dir, min(min_score, LEAST_SCORE))
        self._min_score = min_score

    def detect(self, picture: np.ndarray, level: bool = True) -> list[Detection]:
        """The largest face comes first. Without `level`, faces are sought and boxed only as they lie."""
        frame, found = whole(picture), self._search(picture, level)
        strong = _distinct([face for face in found if face.score >= self._min_score], frame)
        faces = [self._posed(picture, face, level) for face in strong]
        if level:
            weak = sorted((f for f in found if f.score >= HINT_SCORE), key=lambda face: -face.score)
            hints = _distinct(strong + weak, frame)[len(strong) :][:MOST_HINTS]
            faces += self._tilted(picture, [hint._replace(roll=0) for hint in hints])
            if not _any_sure(faces):
                faces += self._tilted(picture, self._search_turned(picture))
            faces = _distinct(sorted(faces, key=lambda face: -face.score), frame)
        return sorted(faces, key=lambda face: -face.box.overlap(frame).area)

    def follow(self, picture: np.ndarray, known: Sequence[tuple[Box, float]]) -> list[Detection]:
        """Look only where faces were a moment ago, by their boxes and rolls. Give all of them or none."""
        frame, least = whole(picture), max(TILTED_SCORE, self._min_score)
        faces = []
        for box, roll in known:
            face = follow_tilt(picture, box, roll, self._network)
            if (
                face and math.dist(face.box.centre, box.centre) > box.width / 12
            ):  # off centre, a look is skewed
                face = follow_tilt(picture, box.centred(*face.box.centre), face.roll, self._network)
            if face and face.score >= least:  # each further look would make the box a little larger
                faces.append(face._replace(box=box.centred(*face.box.centre)))
        faces = _distinct(faces, frame)
        return faces if len(faces) == len(known) else []

    def detect_crop(self, picture: np.ndarray) -> Detection | None:
        """Look again, and ask less, for one face that fills the picture."""
        frame = whole(picture)
        if not 0.6 < frame.width / frame.height < 1.25:  # no face has that shape
            return None
        least = self._min_score if self._min_score > MIN_SCORE else min(self._min_score, CROP_SCORE)
        found = [f for view in CROP_VIEWS for f in self._look(scale(picture, view.side), view, frame)[:1]]
        if len(found) < 2:  # wood or cloth can fool one view
            return None
        best = max(found, key=lambda face: face.score)
        return self._posed(picture, best, level=False) if best.score >= least else None

    def _search(self, picture: np.ndarray, level: bool) -> list[Detection]:
        """A coarser view sees a large face whole, so its box comes first."""
        frame, scaled = whole(picture), []
        for view in views(max(picture.shape[:2])):
            scaled.append((picture := scale(picture, view.side), view))
        *finer, coarse = scaled
        if max(frame.width, frame.height) <= SMALL_PICTURE:
            found = self._look(*coarse, frame)
            if any(f.score >= self._min_score and f.box.overlap(frame).area > frame.area / 2 for f in found):
                return found
            return found + self._look(*finer[0], frame)
        found = [face for copy, view in reversed(finer) for face in self._look(copy, view, frame)]
        # Where a closer look follows, the coarse view is needed only for a face too large for the next.
        if not level or min(finer[-1][0].shape[:2]) > SEEN_WHOLE or not _any_sure(found):
            return self._look(*coarse, frame) + found
        return found

    def _search_turned(self, picture: np.ndarray) -> list[Detection]:
        """Turn the whole picture each way, for a face that is too tilted to give even a hint."""
        small, frame, found = scale(picture, TURNED_VIEW.side), whole(picture), []
        for angle in (STEEP, -STEEP):
            turn = cv2.getRotationMatrix2D(whole(small).centre, angle, 1)
            turned = cv2.warpAffine(small, turn, small.shape[1::-1])
            back = cv2.getRotationMatrix2D(frame.centre, -angle, 1)
            for box, score, _, yaw in self._look(turned, TURNED_VIEW, frame):
                found.append(Detection(box.centred(*(back @ (*box.centre, 1)).tolist()), score, angle, yaw))
        return [face for face in found if face.score >= self._min_score]

    def _tilted(self, picture: np.ndarray, guesses: list[Detection]) -> list[Detection]:
        """Those that prove to be tilted faces. They had several tries, so more than usual is asked."""
        seen = filter(None, (follow_tilt(picture, face.box, face.roll, self._network) for face in guesses))
        return [
            f for f in seen if f.score >= max(TILTED_SCORE, self._min_score) and abs(f.roll) > HIDING_TILT
        ]

    def _look(self, scaled: np.ndarray, view: View, frame: Box) -> list[Detection]:
        rows, columns, margin = *scaled.shape[:2], view.margin
        # The network's stride is 32 pixels, and a sliver of a picture needs at least two of them.
        below, right = max(margin, 64 - rows), max(margin, 64 - columns)
        padded = cv2.copyMakeBorder(scaled, margin, below, margin, right, cv2.BORDER_CONSTANT)
        across, down = frame.width / columns, frame.height / rows
        return [
            Detection(Box((x - margin) * across, (y - margin) * down, width * across, height * down), *rest)
            for (x, y, width, height), *rest in self._network.look(padded)
            if view.smallest * view.side <= max(width, height) <= LARGEST_FACE
        ]

    def _posed(self, picture: np.ndarray, face: Detection, level: bool) -> Detection:
        if not (upright := straighten(picture, face, self._network)):
            return face
        if level:  # the closer look's box is the same whatever surrounds the face, and however it is tilted
            return upright._replace(score=max(face.score, upright.score))
        return face._replace(roll=upright.roll, yaw=upright.yaw)


def _any_sure(faces: list[Detection]) -> bool:
    return any(face.score >= SURE for face in faces)


def _distinct(candidates: list[Detection], frame: Box) -> list[Detection]:
    """Of several boxes of one face, keep the first."""
    faces: list[Detection] = []
    for found in candidates:
        visible = found.box.overlap(frame)
        if min(visible.width, visible.height) >= 2 and not any(_same(found.box, f.box) for f in faces):
            faces.append(found)
    return faces


def _same(one: Box, other: Box) -> bool:
    return one.overlap(other).area > SAME_FACE * min(one.area, other.area)
