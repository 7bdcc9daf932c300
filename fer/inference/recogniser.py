"""The Python API: from a picture or a video to its faces and their expressions."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from fer.errors import FerError
from fer.imaging.boxes import Box, crop_face, is_face_crop, whole
from fer.imaging.detector import MIN_SCORE, Detector
from fer.imaging.pictures import Channels, from_array, from_image, read_picture, to_square
from fer.inference.frames import Frame
from fer.inference.model import SHIPPED, ExportedModel
from fer.inference.tracking import Tracker
from fer.parallel import map_in_order

type FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Face:
    number: int  # in a picture, 0 is the largest; in a video, a face keeps its number from frame to frame
    box: tuple[int, int, int, int]  # x, y, width, height, inside the upright picture
    detection_score: float | None
    probabilities: dict[str, float]

    @property
    def expression(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)


class Recogniser:
    """With `detect=False`, each whole picture is taken as one face. Threads may share a Recogniser."""

    def __init__(
        self,
        model: FilePath | None = None,
        *,
        detect: bool = True,
        min_score: float = MIN_SCORE,
        data_dir: FilePath | None = None,
    ) -> None:
        self._model = ExportedModel.read(Path(model).expanduser() if model else SHIPPED)
        self.classes = tuple(self._model.description.classes)
        self._detector = None
        if detect and self._model.description.crop:
            self._detector = Detector(Path(data_dir) if data_dir else None, min_score)

    def predict(
        self, picture: FilePath | Image.Image | np.ndarray, *, channels: Channels | None = None
    ) -> list[Face]:
        """Return the faces, largest first. An array in colour needs `channels`: "rgb" or "bgr"."""
        if isinstance(picture, np.ndarray):
            return self.faces_in(from_array(picture, channels))
        if isinstance(picture, Image.Image):
            return self.faces_in(from_image(picture))
        if isinstance(picture, str | os.PathLike):
            return self.faces_in(read_picture(Path(picture).expanduser()))
        raise FerError(
            f"A {type(picture).__name__} is not a picture. Give a path, a Pillow image or an array."
        )

    def predict_video(self, path: FilePath, *, every: int = 1) -> Iterator[tuple[Frame, list[Face]]]:
        from fer.inference.video import read_video  # slow to import

        return self.follow(read_video(Path(path).expanduser(), every))

    def follow(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, list[Face]]]:
        """Yield each frame with its faces, numbered so that they can be followed."""
        tracker = Tracker()
        for frame, faces in map_in_order(lambda frame: (frame, self.faces_in(frame.picture)), frames):
            numbers = tracker.update([Box(*face.box) for face in faces], frame.time or 0)
            yield frame, [replace(face, number=n) for face, n in zip(faces, numbers, strict=True)]

    def faces_in(self, picture: np.ndarray) -> list[Face]:
        """Take upright RGB bytes."""
        shares, frame = self._model.description.crop, whole(picture)
        if self._detector and shares:
            found = self._detector.detect(picture)
            largest = found[0].box if found else None
            if not (self._model.description.crops_stay_whole and is_face_crop(picture, largest)):
                return [
                    Face(
                        n,
                        box.overlap(frame).rounded(),
                        score,
                        self._classify(crop_face(picture, box, shares)),
                    )
                    for n, (box, score) in enumerate(found)
                ]
        return [Face(0, frame.rounded(), None, self._classify(picture))]

    def _classify(self, face: np.ndarray) -> dict[str, float]:
        about = self._model.description
        answer = self._model.probabilities(to_square(face, about.size, about.grey))
        return dict(zip(self.classes, answer.tolist(), strict=True))
