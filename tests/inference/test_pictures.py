"""One photo, however it was saved, is the same photo."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps
from scipy.special import softmax

from fer.errors import FerError
from fer.inference import Recogniser
from tests.commands import assert_refused, fer
from tests.inference.standins import BOX, GREEN, RED, scene

PHOTO = Image.fromarray(scene((40, 30, 80, RED), (200, 150, 50, GREEN)))
BOXES = [[40, 30, 80, 80], [200, 150, 50, 50]]
# What a camera stores under each EXIF orientation.
STORED = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE", 6: "ROTATE_90"}
STORED |= {7: "TRANSVERSE", 8: "ROTATE_270"}


def assert_is_the_photo(rows):
    assert rows["expression"].tolist() == ["red", "green"]
    np.testing.assert_allclose(rows[BOX], BOXES, atol=2)
    np.testing.assert_allclose(
        rows.filter(like="p_"), softmax(np.array([RED, GREEN]) / 32, axis=1), atol=0.01
    )


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_turns_it_upright(predict, tmp_path, orientation, suffix):
    exif, path = Image.Exif(), tmp_path / f"photo.{suffix}"
    exif[0x0112] = orientation
    PHOTO.transpose(Image.Transpose[STORED[orientation]]).save(path, exif=exif)
    assert_is_the_photo(predict(path)[0])


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        ("CMYK", "a.jpg"),
        ("CMYK", "a.tif"),
        ("P", "a.png"),
        ("P", "a.gif"),
        ("RGBA", "a.png"),
        ("RGB", "мой снимок [1] 写真.JPG"),
        ("RGB", "a.avif"),
    ],
)
def test_modes_and_names(predict, tmp_path, mode, name):
    PHOTO.convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / name)
    rows, _ = predict(tmp_path / name)
    assert_is_the_photo(rows)
    assert rows["source"][0] == str(tmp_path / name)


@pytest.mark.parametrize("quarter_turns", [0, 1])
def test_heic(predict, tmp_path, quarter_turns):
    tags = Image.Exif()
    tags[Image.ExifTags.Base.Orientation] = (1, 8)[quarter_turns]  # which HEIF stores as a turn of its own
    PHOTO.rotate(-90 * quarter_turns, expand=True).save(
        tmp_path / "IMG_1.HEIC", exif=tags.tobytes(), quality=95
    )
    assert_is_the_photo(predict(tmp_path)[0])


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
def test_sixteen_bits_are_scaled_not_clipped(predict, tmp_path, name):
    grey = np.asarray(ImageOps.grayscale(PHOTO))
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / name)
    # Only the green patch is bright enough in grey.
    np.testing.assert_allclose(predict(tmp_path / name)[0][BOX], BOXES[1:], atol=2)


def test_what_is_transparent_is_not_seen(predict, tmp_path):
    Image.new("RGBA", (30, 30), (255, 0, 0, 0)).save(tmp_path / "a.png")
    np.testing.assert_allclose(
        predict(tmp_path / "a.png", "--no-detect")[0].filter(like="p_"), 1 / 3, atol=1e-5
    )


def test_a_path_its_image_and_its_arrays_agree(model, patch_finder, tmp_path):
    PHOTO.save(tmp_path / "a.png")
    recogniser, rgb = Recogniser(model), np.asarray(PHOTO)
    faces = recogniser.predict(tmp_path / "a.png")
    assert [face.expression for face in faces] == ["red", "green"]
    assert recogniser.predict(PHOTO) == recogniser.predict(rgb, channels="rgb") == faces
    assert recogniser.predict(rgb[..., ::-1], channels="bgr") == faces
    assert recogniser.predict(rgb.astype(np.uint16) * 257, channels="rgb") == faces
    for array, cure in ((rgb, "channel order"), (rgb / 255, "uint8"), (rgb.transpose(2, 0, 1), "shape")):
        with pytest.raises(FerError, match=cure):
            recogniser.predict(array)


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_a_huge_picture_is_refused_by_its_header(model, tmp_path, side):
    PHOTO.save(path := tmp_path / "a.png")
    content = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    path.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    assert_refused(fer("predict", path, "--model", model, "--no-detect"), path, "120 megapixels")
