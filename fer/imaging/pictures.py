"""Turns files, Pillow images and arrays into upright RGB bytes of shape (row, column, 3)."""

import io
from pathlib import Path
from typing import IO, Literal

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from fer.errors import FerError

MAX_MEGAPIXELS = 120
# Pillow knows more, among them EPS, which it hands to another program.
FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF")
type Channels = Literal["rgb", "bgr"]

pillow_heif.register_heif_opener()


class TooLargeError(FerError):
    """A picture has more pixels than are read."""


def check_size(name: object, width: int, height: int, megapixels: int = MAX_MEGAPIXELS) -> None:
    if width * height > megapixels * 10**6:
        raise _too_large(name, megapixels)


def read_picture(path: Path) -> np.ndarray:
    with path.open("rb") as file:
        return decode_picture(file, path)


def decode_picture(file: IO[bytes], name: object, megapixels: int = MAX_MEGAPIXELS) -> np.ndarray:
    try:
        with Image.open(file, formats=FORMATS) as image:
            check_size(name, *image.size, megapixels)  # only the header has been read
            return from_image(image)
    except FerError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(name, megapixels) from error
    except Exception as error:  # each decoder has its own kinds
        cause = "its format is unknown" if isinstance(error, UnidentifiedImageError) else error
        raise FerError(f"{name} is not a whole picture ({cause}). Replace or delete it.") from error


def from_image(image: Image.Image) -> np.ndarray:
    """Give what a viewer shows: upright, and white where it is transparent."""
    image.load()  # TIFF turns itself upright here
    if image.getexif().get(Image.ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to 255
        image = Image.fromarray(_to_bytes(np.asarray(image)))
    elif image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        screen = ImageCms.createProfile("sRGB")
        image = ImageCms.profileToProfile(image, io.BytesIO(profile), screen, outputMode="RGB") or image
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def from_array(array: np.ndarray, channels: Channels | None) -> np.ndarray:
    depth = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or depth not in (1, 3, 4) or not array.size:
        raise FerError(
            f"An array of shape {array.shape} is not a picture. Give (row, column) or (row, column, channel)."
        )
    if array.dtype not in (np.uint8, np.uint16):
        raise FerError(f"The range of a {array.dtype} array is unknown. Convert it to uint8, from 0 to 255.")
    if depth == 1:
        array = array.reshape(array.shape[:2])
    elif channels == "bgr":
        array = array[..., [2, 1, 0, 3][:depth]]
    elif channels != "rgb":
        raise FerError('Say the array\'s channel order: channels="rgb", or channels="bgr" if OpenCV read it.')
    if depth > 1 and array.dtype == np.uint16:
        array = (array >> 8).astype(np.uint8)  # as Pillow reads a colour file, so that the two agree
    return from_image(Image.fromarray(array if array.dtype == np.uint8 else _to_bytes(array)))


def to_square(picture: np.ndarray, size: int, grey: bool = False) -> np.ndarray:
    """Squeeze a picture into the bytes that a network takes: (channel, size, size)."""
    square = Image.fromarray(picture).resize((size, size), Image.Resampling.BILINEAR)
    return np.asarray(square.convert("L"))[None] if grey else np.asarray(square).transpose(2, 0, 1)


def _to_bytes(values: np.ndarray) -> np.ndarray:
    """Deep pictures seldom say their range: floats end at 1 or 255, and sensors fill 10 to 16 bits."""
    brightest = np.nanmax(values)
    whites = (1, 255) if values.dtype.kind == "f" else (255, 1023, 4095)
    white = next((white for white in whites if brightest <= white), max(brightest, 65535))
    return np.nan_to_num(values * np.float32(255 / white)).clip(0, 255).round().astype(np.uint8)


def _too_large(name: object, megapixels: int) -> FerError:
    return TooLargeError(f"{name} has more than {megapixels} megapixels. Scale it down first.")
