"""The Python API: from a picture or a video to its faces and their expressions."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PIL import Image

from fer.errors import FerError
from fer.imaging import flaws
from fer.imaging.boxes import Box
from fer.imaging.cutting import Cut, cut_faces, uncut
from fer.imaging.detector import MIN_SCORE, Detector
from fer.imaging.pictures import Channels, from_array, from_image, read_picture, to_square
from fer.inference.frames import Frame
from fer.inference.model import SHIPPED, ExportedModel
from fer.inference.tracking import Tracker
from fer.parallel import map_in_order

type FilePath = str | os.PathLike[str]
LEAST_LEAD = 0.2  # of the likeliest expression's probability over the next


@dataclass(frozen=True)
class Face:
    number: int  # in a picture, 0 is the largest; in a video, a face keeps its number from frame to frame
    box: tuple[int, int, int, int]  # x, y, width, height, inside the upright picture
    detection_score: float | None
    probabilities: dict[str, float]
    roll: float | None = None  # degrees that the head leans clockwise in the picture; none without detection
    yaw: float | None = None  # degrees, roughly, that it is turned towards the picture's right
    flaws: tuple[str, ...] = ()  # what makes the face hard to read
    pixels: np.ndarray | None = field(default=None, compare=False, repr=False)  # its cut: 48 × 48 × RGB

    @property
    def expression(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def doubt(self) -> str:
        """Why the answer is weak, or empty."""
        first, second, *_ = *sorted(self.probabilities.values(), reverse=True), 0
        return "; ".join([*self.flaws, *["no clear winner"] * (first - second < LEAST_LEAD)])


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
        about = self._model.description
        cuts = cut_faces(picture, about, self._detector) if self._detector else [uncut(picture)]
        return [self._read(number, cut) for number, cut in enumerate(cuts)]

    def _read(self, number: int, cut: Cut) -> Face:
        about = self._model.description
        answer = self._model.probabilities(to_square(cut.pixels, about.size, about.grey))
        probabilities = dict(zip(self.classes, answer.tolist(), strict=True))
        pixels = to_square(cut.pixels, flaws.SIDE).transpose(1, 2, 0)
        found = flaws.find_flaws(pixels, max(cut.box.width, cut.box.height), cut.yaw)
        return Face(number, cut.box.rounded(), cut.score, probabilities, cut.roll, cut.yaw, found, pixels)
