"""Faces and heat maps as PNG files."""

import io

import numpy as np
from PIL import Image

from fer.analysis.attention import MAP_SIDE
from fer.data.copies import picture


def png(pixels: np.ndarray) -> bytes:
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "png", compress_level=3)
    return content.getvalue()


def face(image: np.ndarray) -> np.ndarray:
    """From a sample's (channel, row, column) to RGB at the size of a heat map."""
    return np.asarray(picture(image).resize((MAP_SIDE, MAP_SIDE)).convert("RGB"))


def heated(image: np.ndarray, heat: np.ndarray) -> np.ndarray:
    from matplotlib import colormaps  # slow to import

    grey = face(image).mean(axis=2, keepdims=True)
    return (0.45 * grey + 0.55 * 255 * colormaps["inferno"](heat)[..., :3]).astype(np.uint8)
