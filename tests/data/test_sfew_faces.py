"""`data=sfew_faces`, with a stand-in for the detector."""

import numpy as np
import pytest
from PIL import Image

from fer.data.sfew_faces import SfewFaces
from tests import files
from tests.commands import TINY_CNN, predictions, train
from tests.inference.standins import GREEN, RED, find_patches, scene


@pytest.fixture
def frames(tmp_path, monkeypatch):
    monkeypatch.setenv("FER_CACHE_DIR", str(tmp_path / "cache"))
    find_patches(monkeypatch)
    return sorted(files.write_sfew_images(tmp_path / "sfew/images").rglob("*.jpg"))


def test_folds_are_those_of_the_frames_even_with_no_face(frames, tmp_path):
    for path in frames[::3]:
        Image.fromarray(scene()).save(path)
    options = (*TINY_CNN, f"data_dir={tmp_path}", "data.split=film", "data.size=48", "fold=1")
    faces, whole = (
        train(tmp_path / "out", *options, f"data={name}") for name in ("sfew_faces", "sfew_images")
    )
    assert predictions(faces)["id"].tolist() == predictions(whole)["id"].tolist()


def test_the_largest_face_is_cropped_once(frames, tmp_path, monkeypatch):
    Image.fromarray(scene((10, 10, 40, RED), (150, 90, 100, GREEN))).save(frames[0])
    first = SfewFaces(tmp_path).read()
    # The crop is 1.15 times as wide as the box, and lies inside it from top to bottom.
    assert (first.images[0, 1, :, 5:-5] > 200).all() and (first.images[0, 1, :, :2] < 40).all()
    with monkeypatch.context() as patch:
        patch.delattr("fer.imaging.network.Network.look")
        assert SfewFaces(tmp_path).read().fingerprint == first.fingerprint

    fingerprint, cache = first.fingerprint, next((tmp_path / "cache").glob("*.faces"))
    cache.unlink()  # it is still mapped
    cache.write_bytes(b"damaged")
    assert SfewFaces(tmp_path).read().fingerprint == fingerprint
    Image.fromarray(scene((10, 10, 40, RED))).save(frames[0])
    np.testing.assert_allclose(SfewFaces(tmp_path).read().images[0, :, 24, 24], RED, atol=6)
