"""Tells from a sample of pictures how to decode them all."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from fer.data.faces import Decoding, Source, decode
from fer.errors import FerError
from fer.inference.boxes import SMALLEST_PHOTO, is_face_crop
from fer.inference.detector import Detector

SAMPLE = 48
LARGEST_SIZE = 112


def survey(sources: Mapping[str, Source], kind: str, size: int | None, data_dir: Path) -> Decoding:
    """Face crops that are smaller than LARGEST_SIZE keep their size."""
    names = list(sources)
    detector, sides, greys, photos = None, [], [], []
    for position in np.unique(np.linspace(0, len(names) - 1, SAMPLE).astype(int)):
        try:
            picture = decode(names[position], sources[names[position]])
        except FerError:  # reading them all names every broken one
            continue
        sides.append(max(picture.shape[:2]))
        greys.append(bool((picture == picture[..., :1]).all()))
        if kind == "auto" and sides[-1] >= SMALLEST_PHOTO:
            detector = detector or Detector(data_dir)
            faces = detector.detect(picture)
            photos.append(bool(faces) and not is_face_crop(picture, faces[0].box))
    detect = kind == "photos" or 2 * sum(photos) > len(sides)
    usual = LARGEST_SIZE if detect else int(np.clip(np.median(sides or [0]), 16, LARGEST_SIZE))
    return Decoding(size or usual, grey=all(greys), detect=detect)
