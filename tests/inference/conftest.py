import functools

import pytest

from tests.inference import standins


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return standins.write_colour_model(tmp_path_factory.mktemp("model") / "colours.onnx")


@pytest.fixture
def patch_finder(monkeypatch):
    standins.find_patches(monkeypatch)


@pytest.fixture
def predict(model, patch_finder, tmp_path):
    return functools.partial(standins.predict, model, tmp_path / "rows.csv")
