"""A face that a data set marks with a box in a larger picture."""

import io
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from fer.errors import FerError
from fer.imaging.pictures import read_picture


class Boxed(NamedTuple):
    path: Path
    edges: tuple[float, float, float, float]  # left, top, right, bottom
    in_shares: bool  # of the picture's width and height; otherwise in pixels

    def read_bytes(self) -> bytes:
        picture = _picture(self.path, self.path.stat().st_mtime_ns)
        scale = picture.shape[1::-1] * 2 if self.in_shares else 1
        left, top, right, bottom = np.multiply(self.edges, scale).round().clip(0, 2**31).astype(int)
        if not (face := picture[top:bottom, left:right]).size:
            raise FerError(f"{self.path} has a box that is empty or lies outside it. Mend its labels.")
        Image.fromarray(face).save(content := io.BytesIO(), "PPM")
        return content.getvalue()


@lru_cache(maxsize=2)  # a picture's boxes are read one after another
def _picture(path: Path, _modified: int) -> np.ndarray:
    return read_picture(path)
