"""A file is replaced whole or not at all."""

import pytest

from fer.errors import FerError
from fer.files import replacing, write_text


def test_two_writers_at_once_leave_the_later_ones_file(tmp_path):
    path = tmp_path / "rows.csv"
    with replacing(path) as slow:
        slow.write(b"slow ")
        slow.flush()
        write_text(path, "quick, and much the longer of the two")
        slow.write(b"writer")
        slow.flush()
        assert path.read_text() == "quick, and much the longer of the two"
    assert path.read_text() == "slow writer"
    assert list(tmp_path.iterdir()) == [path]


def test_an_interrupted_writer_leaves_the_earlier_file(tmp_path):
    write_text(path := tmp_path / ("a" * 255), "earlier")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


def test_the_file_is_as_readable_as_any_other(tmp_path):
    write_text(tmp_path / "ours", "")
    (tmp_path / "plain").touch()
    assert (tmp_path / "ours").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FerError, match=r"Cannot write .*rows\.csv"):
        write_text(tmp_path / "file" / "rows.csv", "")
