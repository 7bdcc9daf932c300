"""Finding and decoding picture files."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from fer.errors import FerError

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")


def find_pictures(folder: Path) -> list[Path]:
    """List the pictures under a folder, less the hidden files that desktops leave."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def read_square(path: Path, size: int) -> np.ndarray:
    """Return the whole picture as RGB bytes of shape (3, size, size)."""
    try:
        with Image.open(path) as picture:
            upright = ImageOps.exif_transpose(picture).convert("RGB")
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise FerError(f"{path} is not a whole picture ({error}). Replace or delete it.") from error
    return np.asarray(upright.resize((size, size), Image.Resampling.BILINEAR)).transpose(2, 0, 1)
