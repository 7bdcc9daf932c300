"""Tells from a sample of pictures how to decode them all."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fer.data.faces import Decoding, PictureSource, decode, hash_files, read_faces
from fer.errors import FerError
from fer.feedback import note
from fer.imaging.boxes import SMALLEST_PHOTO, is_face_crop
from fer.imaging.detector import Detector
from fer.imaging.framing import Framing

SAMPLE = 48
LARGEST_SIZE = 112


class Faces(NamedTuple):
    images: np.ndarray
    framing: Framing
    file_hashes: np.ndarray


def read_own_faces(
    sources: Mapping[str, PictureSource], kind: str, size: int | None, data_dir: Path
) -> Faces:
    decoding = survey(sources, kind, size, data_dir)
    taken, other = (
        ("whole photos, and cropping their faces", "crops") if decoding.detect else ("face crops", "photos")
    )
    note(f"Taking them for {taken}." + f" If that is wrong, use data.pictures={other}." * (kind == "auto"))
    framing = Framing(decoding.size, decoding.grey, crops_stay_whole=not decoding.detect)
    hashes = hash_files(sources)
    return Faces(read_faces(sources, decoding, data_dir, hashes), framing, hashes)


def survey(sources: Mapping[str, PictureSource], kind: str, size: int | None, data_dir: Path) -> Decoding:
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
