"""`fer.predict` gives the command's rows, from files and from memory."""

import signal

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import fer
from tests.commands import python
from tests.inference.conftest import model, patch_finder, predict  # noqa: F401
from tests.inference.standins import BLUE, GREEN, RED, scene, write_video

# ruff: noqa: F811 (fixtures)
pytestmark = pytest.mark.usefixtures("patch_finder")
PHOTO = scene((40, 30, 80, RED), (200, 150, 50, GREEN))


def test_the_rows_are_the_commands(predict, model, tmp_path):
    (folder := tmp_path / "in").mkdir()
    Image.fromarray(PHOTO).save(folder / "a.png")
    Image.fromarray(scene()).save(folder / "b.png")
    write_video(folder / "c.mp4", [PHOTO] * 6)
    written, _ = predict(folder, "--every", 2)
    rows = fer.predict(folder, model=model, every=2, output=tmp_path / "same.csv")
    pd.testing.assert_frame_equal(rows, written.astype(rows.dtypes))
    assert (tmp_path / "same.csv").read_bytes() == (tmp_path / "rows.csv").read_bytes()


def test_every_form_of_a_picture_agrees(model, tmp_path):
    Image.fromarray(PHOTO).save(path := tmp_path / "a.png")
    wanted = fer.predict(str(path), model).drop(columns="source")
    assert wanted["expression"].tolist() == ["red", "green"] and "time" not in wanted
    for given in (
        path,
        path.read_bytes(),
        Image.fromarray(PHOTO),
        PHOTO,
        PHOTO[None],
        [PHOTO],
        pd.Series([path]),
    ):
        assert fer.predict(given, model).drop(columns="source").equals(wanted)
    assert fer.predict(cv2.imread(path), model, channels="bgr").drop(columns="source").equals(wanted)
    assert list(fer.predict([], model).columns) == ["source", *wanted.columns]


def test_an_iterator_may_reuse_its_buffer(model):
    def pictures():
        buffer = scene()
        for colour in (RED, GREEN, BLUE) * 3:
            buffer[:] = scene((40, 30, 80, colour))
            yield buffer

    rows = fer.predict(pictures(), model)
    assert rows["expression"].tolist() == ["red", "green", "blue"] * 3
    assert rows["source"].tolist() == [f"picture {place}" for place in range(9)]


def test_broken_inputs_raise_and_the_rest_are_kept(model, tmp_path):
    with pytest.raises(fer.FerError) as caught:
        fer.predict([b"text", PHOTO, tmp_path / "gone.jpg", None, PHOTO / 255], model)
    for cause in ("picture 0 is not a whole picture", "gone.jpg does not exist", "NoneType", "uint8"):
        assert cause in str(caught.value)
    assert caught.value.rows["source"].tolist() == ["picture 1"] * 2


@pytest.mark.parametrize("option", [{"every": 0}, {"seconds": -1}, {"channels": "BGR"}, {"min_score": 2}])
def test_wrong_options_are_named(model, option):
    with pytest.raises(fer.FerError, match=next(iter(option))):
        fer.predict(np.zeros((9, 9), np.uint8), model, **option)


def test_the_process_is_left_as_it_was(model):
    before = cv2.getNumThreads()
    cv2.setNumThreads(3)
    handler = signal.getsignal(signal.SIGINT)
    fer.predict(PHOTO, model)
    after = cv2.getNumThreads()
    cv2.setNumThreads(before)
    assert after == 3 and signal.getsignal(signal.SIGINT) is handler


def test_it_loads_no_training_library(model):
    script = """import sys, fer, numpy
assert len(fer.predict(numpy.zeros((9, 9), "uint8"), sys.argv[1], detect=False)) == 1
assert not {"torch", "hydra", "pytorch_lightning", "scipy", "sklearn", "pydantic"} & set(sys.modules)
"""
    result = python("-c", script, model)
    assert result.status == 0, result.err
