"""Picture files as training takes them, decoded as `fer predict` decodes them."""

from pathlib import Path

import numpy as np

from fer.inference.folders import PICTURE_SUFFIXES, find_files
from fer.inference.pictures import read_picture, to_square


def find_pictures(folder: Path) -> list[Path]:
    return find_files(folder, PICTURE_SUFFIXES)


def read_square(path: Path, size: int) -> np.ndarray:
    """Return the whole picture as RGB bytes of shape (3, size, size)."""
    return to_square(read_picture(path), size)
