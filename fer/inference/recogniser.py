"""The Python API: from a picture or a video to its faces and their expressions."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from fer.errors import USER_ERRORS, FerError
from fer.imaging import flaws
from fer.imaging.boxes import Box
from fer.imaging.cutting import Cut, cut_faces, uncut
from fer.imaging.detector import MIN_SCORE, Detector
from fer.imaging.pictures import Channels, from_array, from_image, read_picture, to_square
from fer.inference.faces import Face
from fer.inference.frames import Frame
from fer.inference.model import SHIPPED, ExportedModel, Provider
from fer.inference.searching import searched
from fer.inference.smoothing import SMOOTH_SECONDS, smoothed
from fer.inference.tracking import numbered
from fer.parallel import map_in_order

type FilePath = str | os.PathLike[str]


class Recogniser:
    """With `detect=False`, each whole picture is taken as one face. Threads may share a Recogniser."""

    def __init__(
        self,
        model: FilePath | None = None,
        *,
        detect: bool = True,
        min_score: float = MIN_SCORE,
        data_dir: FilePath | None = None,
        provider: Provider = "cpu",
        embeddings: bool = False,
    ) -> None:
        if not 0 < min_score <= 1:
            raise FerError(f"min_score={min_score} is not valid. Give a number above 0, up to 1.")
        self._model = ExportedModel.read(Path(model).expanduser() if model else SHIPPED, provider, embeddings)
        self.embedding_size = self._model.embedding_size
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

    def predict_video(
        self, path: FilePath, *, every: int = 1, smooth: float = SMOOTH_SECONDS
    ) -> Iterator[tuple[Frame, list[Face]]]:
        from fer.inference.video import read_video  # slow to import

        return self.follow(read_video(Path(path).expanduser(), every), smooth=smooth)

    def follow(
        self, frames: Iterable[Frame], *, smooth: float = SMOOTH_SECONDS, keep_pictures: bool = True
    ) -> Iterator[tuple[Frame, list[Face]]]:
        """Yield each frame with its faces, numbered by person and smoothed over `smooth` seconds.

        Both need the frames that follow, so each frame waits for under a second of video. Without
        `keep_pictures` it waits, and comes out, with a picture of no width.
        """

        faults: list[Exception] = []

        def until_damage() -> Iterator[Frame]:
            try:
                yield from frames
            except USER_ERRORS as error:  # the frames that are waiting come out first
                faults.append(error)

        if smooth and self._detector and self._model.description.level:
            answers = searched(until_damage(), lambda frame, near: self.faces_in(frame.picture, near))
        else:
            answers = map_in_order(lambda frame: (frame, self.faces_in(frame.picture)), until_damage())
        if not keep_pictures:
            answers = (
                (frame._replace(picture=frame.picture[:, :0].copy()), faces) for frame, faces in answers
            )
        if self._detector:
            answers = numbered(answers)
        yield from smoothed(answers, smooth) if smooth else answers
        if faults:
            raise faults[0]

    def faces_in(self, picture: np.ndarray, near: Sequence[Face] = ()) -> list[Face]:
        """Take upright RGB bytes. `near` holds the faces of a moment ago, if no others can have come."""
        about, known = self._model.description, [(Box(*face.box), face.roll or 0) for face in near]
        rows, columns = picture.shape[:2]
        if any(min(x, y, columns - x - width, rows - y - height) <= 0 for (x, y, width, height), _ in known):
            known = []  # a box that was cut at the picture's edge no longer tells the face's size
        cuts = cut_faces(picture, about, self._detector, known) if self._detector else [uncut(picture)]
        return [self._read(number, cut) for number, cut in enumerate(cuts)]

    def _read(self, number: int, cut: Cut) -> Face:
        about = self._model.description
        pixels = to_square(cut.pixels, flaws.SIDE).transpose(1, 2, 0)
        square = to_square(pixels if about.size == flaws.SIDE else cut.pixels, about.size, about.grey)
        answer, embedding = self._model.answer(square)
        probabilities = dict(zip(self.classes, answer.tolist(), strict=True))
        found = flaws.find_flaws(pixels, max(cut.box.width, cut.box.height), cut.yaw)
        return Face(
            number, cut.box.rounded(), cut.score, probabilities, cut.roll, cut.yaw, found, pixels, embedding
        )
