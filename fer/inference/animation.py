"""Picture files that hold several pictures: an animation's frames, or a document's pages."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

from fer.errors import FerError
from fer.imaging.pictures import FORMATS, check_size, from_image
from fer.inference.frames import Frame, open_bytes

ANIMATED = ("GIF", "PNG", "WEBP", "AVIF")
TIFF_PAGE_TYPE, PREVIEW_OR_MASK = 254, 0b101
TOO_SHORT, INSTEAD = 10, 100  # milliseconds: how browsers play a frame with no real duration


@contextmanager
def open_image(content: Path | bytes, name: object) -> Iterator[Image.Image]:
    try:
        with open_bytes(content) as file, Image.open(file, formats=FORMATS) as image:
            yield image
    except FerError:
        raise
    except Exception as error:  # each decoder has its own kinds
        raise FerError(f"{name} is not a whole picture ({error}). Replace or delete it.") from error


def moves(image: Image.Image) -> bool:
    return image.format in ANIMATED and getattr(image, "is_animated", False)


def is_animation(content: Path | bytes) -> bool:
    try:
        with open_image(content, "") as image:
            return moves(image)
    except FerError:
        return False


def pages_of(image: Image.Image) -> Iterator[int]:
    """What else a JPEG holds is a preview or a depth map."""
    if image.format == "HEIF":
        return iter(range(getattr(image, "n_frames", 1)))
    pages = ImageSequence.Iterator(image) if image.format == "TIFF" else ()
    return (page.tell() for page in pages if not page.getexif().get(TIFF_PAGE_TYPE, 0) & PREVIEW_OR_MASK)


def read_page(content: Path | bytes, page: int, name: object) -> np.ndarray:
    with open_image(content, name) as image:
        image.seek(page)
        check_size(name, *image.size)
        return from_image(image)


def read_animation(content: Path | bytes, every: int, name: object) -> Iterator[Frame]:
    with open_image(content, name) as image:
        milliseconds, poster = 0.0, int(image.info.get("default_image", False))  # a PNG's is not played
        for number, frame in enumerate(itertools.islice(ImageSequence.Iterator(image), poster, None)):
            check_size(name, *frame.size)
            frame.load()  # only then is its duration known
            if number % every == 0:
                yield Frame(from_image(frame), number, milliseconds / 1000)
            duration = frame.info.get("duration") or 0
            milliseconds += duration if duration > TOO_SHORT else INSTEAD
