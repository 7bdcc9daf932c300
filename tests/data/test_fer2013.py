import numpy as np
import pytest

from fer.data.fer2013 import Fer2013, read_fer2013
from fer.data.synthetic import generate
from tests.commands import TINY_CNN, assert_refused, fer
from tests.files import fer2013_rows, write_csv

HEADER, *ROWS = fer2013_rows(35)


def test_reads_the_pixels_labels_and_splits_that_were_written(tmp_path):
    samples, drawn = read_fer2013(write_csv(tmp_path / "faces.csv", [HEADER, *ROWS])), generate(35)
    assert np.array_equal(samples.images, drawn.images)
    assert np.array_equal(samples.labels, drawn.labels)
    assert np.array_equal(samples.splits, drawn.splits)
    assert samples.ids.tolist() == [str(row) for row in range(35)]


@pytest.mark.parametrize(
    ("rows", "form"),
    [
        ([HEADER, *ROWS], {"separator": ";", "newline": "\r\n", "encoding": "utf-8-sig"}),
        ([HEADER, *ROWS], {"separator": "\t"}),
        ([["emotion", " Usage", " pixels"], *([label, use, pixels] for label, pixels, use in ROWS)], {}),
        ([["Faces; exported, 2020"], [], HEADER, *ROWS[:5], ["", "", ""], *ROWS[5:], []], {}),
        ([[cell.upper() for cell in row] for row in (HEADER, *ROWS)], {}),
        ([HEADER, *([f"{label}.0", f'"{pixels}"', use] for label, pixels, use in ROWS)], {}),
        ([HEADER, *ROWS[:5], HEADER, *ROWS[5:]], {}),
    ],
)
def test_a_file_saved_another_way_is_the_same_data(tmp_path, rows, form):
    clean = read_fer2013(write_csv(tmp_path / "clean.csv", [HEADER, *ROWS]))
    assert read_fer2013(write_csv(tmp_path / "saved.csv", rows, **form)).fingerprint == clean.fingerprint


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        (0, "7", "unknown label '7'"),
        (0, "1.5", "unknown label '1.5'"),
        (0, "", "unknown label ''"),
        (1, "1 2 3", "3 pixels, not 2304"),
        (1, "256 " * 2304, "not a whole number from 0 to 255"),
        (1, "x " * 2304, "not a whole number from 0 to 255"),
        (2, "Validation", "unknown Usage 'Validation'"),
    ],
    ids=range(7),
)
def test_a_bad_row_is_named_before_training(tmp_path, column, value, cause):
    rows = [HEADER, *map(list, ROWS)]
    rows[9][column] = value
    path = write_csv(tmp_path / "faces.csv", rows)
    result = fer("train", *TINY_CNN, f"data.path='{path}'", f"output_dir={tmp_path / 'out'}")
    assert_refused(result, f"{path}, row 10", cause)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [([], "no header"), ([HEADER], "no rows"), (ROWS, "no header"), ([HEADER, *ROWS[:9]], "no usable test")],
)
def test_a_file_without_the_data_is_refused(tmp_path, rows, cause):
    path = write_csv(tmp_path / "faces.csv", rows)
    assert_refused(fer("train", *TINY_CNN, f"data.path='{path}'", f"output_dir={tmp_path}"), cause)


def test_the_real_file_has_its_published_splits(real_data):
    data = Fer2013(real_data)
    data.load()
    assert [len(part) for part in data.split] == [28709, 3589, 3589]
