"""Decodes pictures into faces as `fer predict` does, once: the result is cached on disk and mapped."""

import hashlib
import io
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import astuple
from functools import cache
from pathlib import Path
from threading import Lock
from typing import IO, NamedTuple, Protocol

import numpy as np

from fer.data.cache import cached
from fer.data.copies import SIDE
from fer.data.signatures import sign
from fer.errors import FerError
from fer.feedback import track, warn
from fer.imaging.cutting import cut_faces
from fer.imaging.detector import Detector
from fer.imaging.framing import Framing
from fer.imaging.network import Network
from fer.imaging.network_of_format_1 import NetworkOfFormat1
from fer.imaging.pictures import decode_picture, to_square
from fer.imaging.scaling import scale
from fer.parallel import map_in_order

CACHE_VERSION = 5  # raise it when decoding, detection or cutting changes
ONLY_A_FACE = 48  # pixels; so small a picture has no room for background around a readable face
MOST_NAMED = 20  # broken pictures
SIGNATURE, NO_FACE = np.dtype("S64"), "none"
SAMPLE, SMALL_FILE_BYTES = 16, 8000


class PictureSource(Protocol):
    """A picture's file, or its place inside one."""

    def read_bytes(self) -> bytes: ...


class Boxed(NamedTuple):
    """A face that a data set marks with a box in a larger picture."""

    path: Path
    edges: tuple[float, float, float, float]  # left, top, right, bottom
    in_shares: bool  # of the picture's width and height; otherwise in pixels

    def read_bytes(self) -> bytes:
        return self.path.read_bytes()

    def cut(self, picture: np.ndarray) -> np.ndarray:
        scale = picture.shape[1::-1] * 2 if self.in_shares else 1
        left, top, right, bottom = np.multiply(self.edges, scale).round().clip(0, 2**31).astype(int)
        if not (face := picture[top:bottom, left:right]).size:
            raise FerError(f"{self.path} has a box that is empty or lies outside it. Mend its labels.")
        return np.ascontiguousarray(face)


def decode(name: str, source: PictureSource) -> np.ndarray:
    picture = decode_picture(io.BytesIO(_content(name, source)), source if isinstance(source, Path) else name)
    return source.cut(picture) if isinstance(source, Boxed) else picture


def hash_files(sources: Mapping[str, PictureSource]) -> np.ndarray:
    hashes, faults = [], []
    for name, source in sources.items():
        try:
            box = repr(source.edges).encode() if isinstance(source, Boxed) else b""
            hashes.append(hashlib.sha256(_content(name, source) + box).hexdigest()[:16])
        except FerError as error:
            faults.append(str(error))
    _refuse(faults)
    return np.array(hashes)


def read_faces(
    sources: Mapping[str, PictureSource],
    framing: Framing,
    data_dir: Path,
    hashes: np.ndarray,
    whole: Collection[str] = frozenset(),
) -> tuple[np.ndarray, np.ndarray]:
    """Return bytes of shape (picture, channel, size, size), and the signature of the picture that
    each face was cut from. Those named in `whole` are not cut, and have none.
    """
    shape = (len(sources), framing.size, framing.size, 1 if framing.grey else 3)
    pixels = int(np.prod(shape))
    # Of the pictures' content, so that a changed file is noticed and a moved one is not.
    key = hashlib.sha256(json.dumps([CACHE_VERSION, astuple(framing)]).encode())
    key.update("".join(hashes).encode() + bytes(name in whole for name in sources))
    stored = cached(
        key.hexdigest()[:24],
        pixels + len(sources) * SIGNATURE.itemsize,
        lambda file: _write(file, sources, framing, data_dir, whole),
    )
    cut_from = stored[pixels:].view(SIGNATURE).astype(str)
    if faceless := np.count_nonzero(cut_from == NO_FACE):
        warn(f"No face was found in {faceless} of {len(sources)} pictures. They count, as whole pictures.")
    return stored[:pixels].reshape(shape).transpose(0, 3, 1, 2), np.where(cut_from == NO_FACE, "", cut_from)


def _write(
    file: IO[bytes],
    sources: Mapping[str, PictureSource],
    framing: Framing,
    data_dir: Path,
    whole: Collection[str],
) -> None:
    """Each face's pixels with the channels last, and then the signature of each one's picture."""
    network = Network if framing.level else NetworkOfFormat1
    load_detector, loading = cache(lambda: Detector(data_dir, network=network)), Lock()  # crops need none
    faults: list[str] = []

    def stays_whole(name: str, picture: np.ndarray) -> bool:
        return name in whole or max(picture.shape[:2]) <= min(framing.largest_crop, ONLY_A_FACE)

    def face_of(name: str) -> tuple[np.ndarray, str]:
        try:
            picture = decode(name, sources[name])
        except FerError as error:  # the rest are still read, so that one message names them all
            faults.append(str(error))
            return np.zeros((0, 0, 0), np.uint8), ""
        if stays_whole(name, picture):
            return to_square(picture, framing.size, framing.grey), ""
        with loading:
            detector = load_detector()
        faces = cut_faces(picture, framing, detector)
        if not faces:
            return to_square(picture, framing.size, framing.grey), NO_FACE
        (signature,) = sign(to_square(scale(picture, 4 * SIDE), SIDE, grey=True)[None])
        return to_square(faces[0].pixels, framing.size, framing.grey), signature

    signatures = []

    def is_quick(name: str) -> bool:
        with suppress(FerError):  # it is named below
            small = len(_content(name, sources[name])) < SMALL_FILE_BYTES
            return small and stays_whole(name, decode(name, sources[name]))
        return False

    # On small crops, threads only take turns at Python's lock, which is slower than one thread.
    quick = all(map(is_quick, list(sources)[:: -(-len(sources) // SAMPLE)]))
    squares = map(face_of, sources) if quick else map_in_order(face_of, sources)
    for square, signature in track(squares, "Reading pictures, once", len(sources)):
        file.write(square.transpose(1, 2, 0).tobytes())
        signatures.append(signature)
    _refuse(faults)
    file.write(np.array(signatures, SIGNATURE).tobytes())


def _content(name: str, source: PictureSource) -> bytes:
    try:
        return source.read_bytes()
    except OSError as error:
        cause = error.strerror or error
        raise FerError(
            f"Cannot read {error.filename or name}: {cause}. Restore it, or remove what points to it."
        ) from error


def _refuse(faults: list[str]) -> None:
    if faults:
        more = f"\n{len(faults) - MOST_NAMED} more pictures are broken." * (len(faults) > MOST_NAMED)
        raise FerError("\n".join(sorted(faults)[:MOST_NAMED]) + more)
