"""The cache of decoded faces, through the function that reads a user's pictures."""

import os

import numpy as np
import pytest
from PIL import Image

from fer.data import cache
from fer.data.faces import SIGNATURE
from fer.data.survey import read_own_faces
from fer.errors import FerError


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Read a set of one plain picture. The cache has room for three."""
    monkeypatch.setenv("FER_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "MOST_BYTES", 3 * (32 * 32 + SIGNATURE.itemsize))

    def read(shade):
        Image.new("L", (32, 32), shade).save(tmp_path / "a.png")
        for path in tmp_path.glob("cache/*.faces"):  # time passes, however coarse the file system's clock
            os.utime(path, (0, path.stat().st_mtime - 10))
        return read_own_faces({"a": tmp_path / "a.png"}, "auto", None, tmp_path).images

    return read


def shades(tmp_path):
    return sorted(path.read_bytes()[0] for path in tmp_path.glob("cache/*.faces"))


def test_the_set_that_has_gone_unused_longest_makes_room(read, tmp_path):
    for shade in (1, 2, 3, 1, 4):
        read(shade)
    assert shades(tmp_path) == [1, 3, 4]


def test_a_set_in_use_stays(read, tmp_path):
    in_use = read(1)
    for shade in (2, 3, 4, 5):
        read(shade)
    assert shades(tmp_path) == [1, 4, 5] and np.all(in_use == 1)
    del in_use
    read(6)
    assert shades(tmp_path) == [4, 5, 6]


def test_what_a_killed_job_left_is_cleared(read, tmp_path):
    read(1)
    (stored,) = tmp_path.glob("cache/*.faces")
    left = [stored.with_suffix(".0.use"), stored.with_name(".b.faces.0.partial")]
    for path in left:
        path.touch()
        os.utime(path, (0, 0))
    for shade in (2, 3, 4):
        read(shade)
    assert shades(tmp_path) == [2, 3, 4] and not any(path.exists() for path in left)


def test_a_deleted_picture_is_named_and_the_cache_is_not_blamed(tmp_path):
    with pytest.raises(FerError, match=r"Cannot read .*gone\.png: No such file") as refusal:
        read_own_faces({"gone": tmp_path / "gone.png"}, "auto", None, tmp_path)
    assert "FER_CACHE_DIR" not in str(refusal.value)
