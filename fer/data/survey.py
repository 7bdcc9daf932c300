"""Reads a user's pictures as faces, at a size and in colours that a sample of them suggests."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fer.data.faces import PictureSource, decode, hash_files, read_faces
from fer.errors import FerError
from fer.imaging.framing import TINY, Framing

SAMPLE = 48
LARGEST_SIZE = 112


class Faces(NamedTuple):
    images: np.ndarray
    framing: Framing
    file_hashes: np.ndarray
    cut_from: np.ndarray


def read_own_faces(
    sources: Mapping[str, PictureSource],
    kind: str,
    size: int | None,
    data_dir: Path,
    *,
    whole: Collection[str] = (),
    like: Framing | None = None,
    level: bool = True,
) -> Faces:
    """`whole` names a published set's crops, which keep their pixels, and `like` is how those were cut."""
    hashes = hash_files(sources)
    whole = {"auto": set(whole), "crops": set(sources), "photos": set()}[kind]
    sides, grey = _survey(sources)
    usual = int(np.clip(np.median(list(sides.values()) or [0]), 16, LARGEST_SIZE))
    framing = replace(like or Framing(usual, grey), size=size or usual, grey=grey, level=level)
    if kind == "photos":
        framing = replace(framing, size=size or LARGEST_SIZE, largest_crop=0)
    elif kind == "crops":
        framing = replace(framing, crops_stay_whole=True)
    else:
        published = [side for name, side in sides.items() if name in whole]
        framing = replace(framing, largest_crop=max([TINY, *published]))
    images, cut_from = read_faces(sources, framing, data_dir, hashes, whole)
    return Faces(images, framing, hashes, cut_from)


def _survey(sources: Mapping[str, PictureSource]) -> tuple[dict[str, int], bool]:
    """The longer side of each sampled picture, and whether all of them are grey."""
    names, sides, grey = list(sources), {}, True
    for position in np.unique(np.linspace(0, len(names) - 1, SAMPLE).astype(int)):
        try:
            picture = decode(name := names[position], sources[name])
        except FerError:  # reading them all names every broken one
            continue
        sides[name] = max(picture.shape[:2])
        grey = grey and bool((picture == picture[..., :1]).all())
    return sides, grey
