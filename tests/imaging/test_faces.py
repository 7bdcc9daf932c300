"""From a picture to its faces, with the real detector on a real portrait."""

import numpy as np
import pytest
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageEnhance, ImageFilter

from fer.data.survey import read_own_faces
from fer.imaging.framing import Framing
from fer.inference import Recogniser
from tests.inference.standins import write_colour_model

PORTRAIT = Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).copy()
TIGHT, HEAD = (170, 115, 360, 330), (120, 60, 410, 390)


@pytest.fixture(scope="module")
def recogniser(real_data):
    return Recogniser(data_dir=real_data)


def on_a_wall(picture, size):
    wall = Image.new("RGB", size, "slategrey")
    wall.paste(picture, (size[0] - picture.width, size[1] - picture.height))
    return wall


def likeness(one, other):
    """Their correlation."""
    return np.corrcoef(one.ravel(), other.ravel())[0, 1]


@pytest.mark.parametrize("angle", [-45, -25, 25, 45])
def test_a_tilted_face_is_measured_and_levelled(recogniser, angle):
    (upright,), (tilted,) = (recogniser.predict(PORTRAIT.rotate(-turn, expand=True)) for turn in (0, angle))
    assert tilted.roll - upright.roll == pytest.approx(angle, abs=8)
    assert likeness(tilted.pixels, upright.pixels) > 0.75


def test_training_and_prediction_cut_alike_whatever_surrounds_the_face(recogniser, real_data, tmp_path):
    pictures = [PORTRAIT, PORTRAIT.crop(TIGHT), PORTRAIT.crop(HEAD), on_a_wall(PORTRAIT, (1900, 1000))]
    tiny = PORTRAIT.crop(TIGHT).resize((48, 48))
    sources = {str(number): tmp_path / f"{number}.png" for number in range(5)}
    for picture, path in zip([*pictures, tiny], sources.values(), strict=True):
        picture.save(path)
    stored = read_own_faces(sources, "auto", 48, real_data)
    assert stored.framing == Framing(48, grey=False)
    faces = stored.images.transpose(0, 2, 3, 1)
    np.testing.assert_array_equal(faces, [recogniser.predict(path)[0].pixels for path in sources.values()])
    assert min(likeness(faces[0], face) for face in faces[1:4]) > 0.75
    np.testing.assert_array_equal(faces[4], tiny)


@pytest.mark.parametrize("about", [{"format_version": 1, "crops_stay_whole": True}, None], ids=["1", "2"])
def test_every_face_is_found_and_none_invented(about, recogniser, real_data, tmp_path):
    if about:
        recogniser = Recogniser(write_colour_model(tmp_path / "model.onnx", **about), data_dir=real_data)
    crop, random = np.asarray(PORTRAIT.crop(TIGHT).resize((100, 112))), np.random.default_rng(0)
    assert len(recogniser.faces_in(crop)) == 1
    assert len(recogniser.faces_in(np.hstack([crop, crop]))) == 2
    for side in (1, 48, 200):
        assert recogniser.faces_in(np.zeros((side, side, 3), np.uint8)) == []
        assert recogniser.faces_in(random.integers(0, 256, (side, side, 3), np.uint8)) == []


def test_a_format_1_model_is_told_the_tilt_and_keeps_it(recogniser, real_data, tmp_path):
    old = Recogniser(write_colour_model(tmp_path / "model.onnx", crop=[1.15, 0.92]), data_dir=real_data)
    (upright,), (tilted,) = old.predict(PORTRAIT), old.predict(PORTRAIT.rotate(-25))
    assert tilted.roll - upright.roll == pytest.approx(25, abs=8)
    assert likeness(tilted.pixels, upright.pixels) < 0.65


@pytest.mark.parametrize(
    ("picture", "flaw"),
    [
        (PORTRAIT.filter(ImageFilter.GaussianBlur(9)), "blurred"),
        (PORTRAIT.filter(ImageFilter.BoxBlur((30, 0))), "blurred"),
        (on_a_wall(PORTRAIT.resize((51, 60)), (160, 120)), "too small"),
        (ImageEnhance.Brightness(PORTRAIT).enhance(0.12), "too dark"),
    ],
)
def test_doubt_names_the_flaw(recogniser, picture, flaw):
    assert flaw in recogniser.predict(picture)[0].doubt
    assert recogniser.predict(PORTRAIT)[0].flaws == ()


def test_a_mirror_turns_the_pose_round(recogniser, real_data):
    frames = [Image.open(path).convert("RGB") for path in sorted(real_data.glob("sfew/images/Sad/*"))[::10]]
    pairs = [
        [recogniser.predict(f) for f in (frame, frame.transpose(Image.FLIP_LEFT_RIGHT))] for frame in frames
    ]
    yaws = np.array([(one[0].yaw, other[0].yaw) for one, other in pairs if len(one) == len(other) == 1])
    assert np.corrcoef(yaws.T)[0, 1] < -0.8


@pytest.mark.parametrize("size", [(1280, 720), (1000, 750), (800, 600)])
def test_a_face_as_tall_as_a_wide_picture_is_found(recogniser, real_data, size):
    for path in sorted(real_data.glob("rafdb/DATASET/train/7/*"))[:4]:
        assert len(recogniser.predict(on_a_wall(Image.open(path).resize((size[1], size[1])), size))) == 1
