"""Decodes pictures into faces as `fer predict` does, once: the result is cached on disk and mapped."""

import hashlib
import io
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import IO, NamedTuple, Protocol

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from fer.errors import FerError
from fer.feedback import track, warn
from fer.files import replacing
from fer.imaging.boxes import CROP, crop_face
from fer.imaging.detector import MIN_SCORE, Detector
from fer.imaging.pictures import decode_picture, read_picture, to_square
from fer.parallel import map_in_order

CACHE_VERSION = 1  # raise it when decoding, detection or cropping changes
MOST_NAMED = 20  # broken pictures


class PictureSource(Protocol):
    """A picture's file, or its place inside one."""

    def read_bytes(self) -> bytes: ...


class Decoding(NamedTuple):
    size: int
    grey: bool
    detect: bool  # crop each picture's largest face; a picture with none stays whole


def decode(name: str, source: PictureSource) -> np.ndarray:
    if isinstance(source, Path):
        return read_picture(source)
    return decode_picture(io.BytesIO(source.read_bytes()), name)


def hash_files(sources: Mapping[str, PictureSource]) -> np.ndarray:
    return np.array([hashlib.sha256(source.read_bytes()).hexdigest()[:16] for source in sources.values()])


def read_faces(
    sources: Mapping[str, PictureSource], decoding: Decoding, data_dir: Path, hashes: np.ndarray | None = None
) -> np.ndarray:
    """Return bytes of shape (picture, channel, size, size)."""
    cache = _cache_folder() / f"{_digest(hash_files(sources) if hashes is None else hashes, decoding)}.faces"
    shape = (len(sources), decoding.size, decoding.size, 1 if decoding.grey else 3)
    pixels = int(np.prod(shape))
    try:
        cache.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(
            cache.with_suffix(".lock")
        ).acquire()  # of parallel jobs, one decodes and the rest wait
    except OSError as error:
        raise FerError(f"Cannot write in {cache.parent}: {error.strerror}. Set FER_CACHE_DIR.") from error
    with lock:
        if not cache.exists() or cache.stat().st_size != pixels + len(sources):
            with replacing(cache) as file:
                _write(file, sources, decoding, data_dir)
    stored = np.asarray(np.memmap(cache, np.uint8, mode="r"))  # a writable map may not exceed the memory
    if faceless := np.count_nonzero(stored[pixels:]):
        warn(f"No face was found in {faceless} of {len(sources)} pictures. They count, as whole pictures.")
    return stored[:pixels].reshape(shape).transpose(0, 3, 1, 2)


def _write(file: IO[bytes], sources: Mapping[str, PictureSource], decoding: Decoding, data_dir: Path) -> None:
    """Each face's pixels with the channels last, and then a byte for each that says if none was found."""
    detector = Detector(data_dir) if decoding.detect else None

    faults: list[str] = []

    def face_of(name: str) -> tuple[np.ndarray, bool]:
        try:
            picture = decode(name, sources[name])
        except FerError as error:  # the rest are still read, so that one message names them all
            faults.append(str(error))
            return np.zeros((0, 0, 0), np.uint8), False
        faces = detector.detect(picture) if detector else []
        face = crop_face(picture, faces[0].box) if faces else picture
        return to_square(face, decoding.size, decoding.grey), decoding.detect and not faces

    faceless = []
    for square, missed in track(map_in_order(face_of, sources), "Reading pictures, once", len(sources)):
        file.write(square.transpose(1, 2, 0).tobytes())
        faceless.append(missed)
    if faults:
        more = f"\n{len(faults) - MOST_NAMED} more pictures are broken." * (len(faults) > MOST_NAMED)
        raise FerError("\n".join(sorted(faults)[:MOST_NAMED]) + more)
    file.write(bytes(faceless))


def _cache_folder() -> Path:
    return Path(os.environ.get("FER_CACHE_DIR") or user_cache_path("ferlab"))


def _digest(hashes: np.ndarray, decoding: Decoding) -> str:
    """Of the pictures' content, so that a changed file is noticed and a moved one is not."""
    digest = hashlib.sha256(json.dumps([CACHE_VERSION, CROP, MIN_SCORE, decoding]).encode())
    digest.update("".join(hashes).encode())
    return digest.hexdigest()[:24]
