"""SFEW's faces: the largest in each frame, cropped as `fer predict` crops it."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock
from pydantic import Field

from fer.console import track, warn
from fer.data.datamodule import FileDataModule
from fer.data.samples import Samples
from fer.data.sfew import SfewImages, read_frames
from fer.errors import USER_ERRORS, describe
from fer.files import replacing
from fer.inference.boxes import CROP, crop_face
from fer.inference.detector import MIN_SCORE, Detector
from fer.inference.parallel import map_in_order
from fer.inference.pictures import read_picture, to_square

CACHE_VERSION = 1  # raise it when decoding, detection or cropping changes


class SfewFaces(FileDataModule):
    usual_path = SfewImages.usual_path
    how_to_get = SfewImages.how_to_get

    class Options(FileDataModule.Options):
        size: int = Field(48, ge=16, le=1024)

    options: Options

    def read(self) -> Samples:
        return read_frames(self.path, self._faces)

    def _faces(self, paths: Sequence[Path]) -> np.ndarray:
        cache = self.data_dir / "cache" / f"sfew_faces_{self._digest(paths)}.npz"
        try:
            with np.load(cache) as stored:
                faces, found = stored["faces"], stored["found"]
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            faces, found = self._crop(paths)
            _store(cache, faces, found)
        if not found.all():
            warn(
                f"No face was found in {(~found).sum()} of {len(paths)} frames. They count, as whole frames."
            )
        return faces

    def _crop(self, paths: Sequence[Path]) -> tuple[np.ndarray, np.ndarray]:
        detector = Detector(self.data_dir)

        def largest_face(path: Path) -> tuple[np.ndarray, bool]:
            picture = read_picture(path)
            faces = detector.detect(picture)
            return to_square(crop_face(picture, faces[0].box) if faces else picture, self.options.size), bool(
                faces
            )

        faces, found = zip(
            *track(map_in_order(largest_face, paths), "Finding faces", len(paths)), strict=True
        )
        return np.stack(faces), np.array(found)

    def _digest(self, paths: Sequence[Path]) -> str:
        """Of the frames' content, so that a copied data folder keeps its cache."""
        digest = hashlib.sha256(json.dumps([CACHE_VERSION, CROP, MIN_SCORE, self.options.size]).encode())
        for path in paths:
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]


def _store(cache: Path, faces: np.ndarray, found: np.ndarray) -> None:
    try:
        cache.parent.mkdir(parents=True, exist_ok=True)
        # Parallel jobs arrive here together, and would share one partial file.
        with FileLock(cache.with_suffix(".lock")), replacing(cache) as file:
            np.savez(file, faces=faces, found=found)
    except USER_ERRORS as error:
        warn(f"The faces are not cached, so each run will crop them again. {describe(error)}")
