"""Tables that list pictures."""

import bz2
import gzip
import io
import lzma
import shutil
from compression import zstd

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fer.data import table_limits
from fer.data.fer2013 import read_fer2013
from fer.errors import FerError
from tests.data.pictures import classes_by_id, given, in_folders, lie_on_one_side, load, noise, write_pictures
from tests.files import fer2013_rows, write_csv

NAMES = in_folders("images", count=24)
ROWS = [[name, ("happy", "sad")[row % 2], "train" if row < 18 else "test"] for row, name in enumerate(NAMES)]
EXPECTED = {name: (label, split) for name, label, split in ROWS}
LABELS = {name: label for name, label, _ in ROWS}


@pytest.fixture
def folder(tmp_path):
    return write_pictures(tmp_path / "set", NAMES)


def write_book(path, sheets):
    book = openpyxl.Workbook()
    book.active.append(["About this study"])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in (["Path", "Label"], *rows):
            sheet.append(row[:2])
    book.save(path)
    return path


@pytest.mark.parametrize("more", [{}, {"All": ROWS}])
def test_each_sheet_is_read_as_the_split_that_it_names(folder, more):
    book = write_book(folder / "t.xlsx", more | {"Train data": ROWS[:18], "Test data": ROWS[18:]})
    assert given(load(book)) == EXPECTED


def test_a_sheet_without_labels_is_named(folder):
    book = write_book(folder / "t.xlsx", {"train": ROWS[:18], "test": ROWS[18:]})
    (edited := openpyxl.load_workbook(book))["test"].delete_cols(2)
    edited.save(book)
    assert "left out: test" in str(load(book).warnings)
    edited["test"].title, edited["train"].title = "Training", "more"
    edited.save(book)
    with pytest.raises(FerError, match="the sheet Training lacks the columns path, label"):
        load(book)


def test_a_fault_names_its_sheet(folder):
    with pytest.raises(FerError, match=r"sheet test, row 2: images/17.png is listed twice"):
        load(write_book(folder / "t.xlsx", {"train": ROWS[:18], "test": ROWS[17:]}))


def test_a_table_for_each_split_in_a_folder(folder):
    for name, rows in (("my_train", ROWS[:18]), ("my_test", ROWS[18:]), ("sample_submission", ROWS[18:])):
        write_csv(folder / f"{name}.csv", [["file", "label"], *(row[:2] for row in rows)])
    assert given(load(folder)) == EXPECTED


def test_columns_go_by_their_usual_names_and_the_best_one_wins(folder):
    rows = [[n, *row, n // 3, f"take {n // 3}", "x"] for n, row in enumerate(ROWS)]
    header = ["id", "File Name", "Label", "partition", "Subject-ID", "video_id", "category"]
    data = load(write_csv(folder / "t.csv", [header, *rows]))
    assert given(data) == EXPECTED
    assert data.samples.groups["person"].tolist() == [str(n // 3) for n in range(24)]
    assert data.samples.groups["clip"][-1] == "take 7"
    assert lie_on_one_side(data, lambda name: NAMES.index(name) // 3)


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
def test_a_list_needs_no_header(folder, separator):
    assert classes_by_id(load(write_csv(folder / "t.txt", [row[:2] for row in ROWS], separator))) == LABELS
    assert given(load(write_csv(folder / "u.txt", ROWS, separator))) == EXPECTED
    with pytest.raises(FerError, match="row 1 is not a path and a label"):
        load(write_csv(folder / "v.txt", [[name, 1, 0] for name in NAMES], separator))


@pytest.mark.parametrize("table", ["t.csv", "annotations/t.csv"])
@pytest.mark.parametrize(
    "form", ["{}.png", "{}", "{}.PNG", "set/images/{}.png", "C:\\Users\\me\\images\\{}.png"]
)
def test_pictures_are_found_nearby(folder, table, form):
    rows = [[form.format(number), label] for number, (_, label, _) in enumerate(ROWS)]
    found = classes_by_id(load(write_csv(folder / table, [["image", "label"], *rows])))
    assert {name.removeprefix("../"): label for name, label in found.items()} == LABELS


def test_namesakes_are_told_apart_by_their_split_or_refused(tmp_path):
    write_pictures(tmp_path, in_folders("train", "test", count=12))
    rows = [[f"{n}.png", "ab"[n % 2], split] for split in ("train", "test") for n in range(12)]
    found = given(load(write_csv(tmp_path / "t.csv", [["image", "label", "split"], *rows])))
    assert found == {f"{split}/{name}": (label, split) for name, label, split in rows}
    with pytest.raises(FerError, match="could be"):
        load(write_csv(tmp_path / "u.csv", [["image", "label"], *(row[:2] for row in rows[:12])]))


def test_missing_pictures_are_counted_and_no_namesake_stands_in(folder):
    shutil.copytree(folder / "images", folder / "old/images")
    for name in NAMES[3:9]:
        (folder / name).unlink()
    with pytest.raises(
        FerError, match=r"(?s)6 of the 24 pictures.*row 5: there is no picture at images/3.png"
    ):
        load(write_csv(folder / "t.csv", [["path", "label", "split"], *ROWS]))


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16"])
def test_another_encoding_is_named_as_the_cause_and_read_when_given(folder, encoding):
    rows = [["path", "label"], *([name, ("злость", "грусть")[n % 2]] for n, name in enumerate(NAMES))]
    table = write_csv(folder / "t.csv", rows, encoding=encoding)
    with pytest.raises(FerError, match=r"encoding UTF-8.*data\.encoding="):
        load(table)
    assert load(table, encoding=encoding).samples.classes == ("грусть", "злость")
    with pytest.raises(FerError, match=r"data\.encoding=klingon"):
        load(table, encoding="klingon")


def compressed(plain, kind):
    if module := {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstd}.get(kind):
        (path := plain.parent.parent / f"t.csv.{kind}").write_bytes(module.compress(plain.read_bytes()))
        return path
    (plain.parent / "readme.txt").write_text("Faces")
    return type(plain)(shutil.make_archive(plain.parent.parent / "t", kind, plain.parent))


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz", "zst", "zip", "gztar"])
def test_a_compressed_table_is_the_plain_one_with_the_same_limits(tmp_path, monkeypatch, kind):
    plain = write_csv(tmp_path / "in/t.csv", fer2013_rows(7))
    packed = compressed(plain, kind)
    assert read_fer2013(packed).fingerprint == read_fer2013(plain).fingerprint
    with monkeypatch.context() as patch, pytest.raises(FerError, match="limit"):
        patch.setattr(table_limits, "MOST_TEXT_BYTES", plain.stat().st_size - 1)
        read_fer2013(packed)
    for damaged in (packed.read_bytes()[:-200], b"not packed"):
        packed.write_bytes(damaged)
        with pytest.raises(FerError, match="not a readable table"):
            read_fer2013(packed)


def test_parquet_columns_go_by_their_usual_names(tmp_path):
    images = []
    for seed in range(24):
        noise(seed).save(content := io.BytesIO(), "PNG")
        images.append({"bytes": content.getvalue(), "path": f"S{seed // 4:03}_001_{seed:08}.png"})
    columns = {"img": images, "labels": [row[1] for row in ROWS], "split": [row[2] for row in ROWS]}
    pq.write_table(pa.table(columns), tmp_path / "faces.parquet")
    data = load(tmp_path)
    assert list(given(data).values()) == list(EXPECTED.values())
    assert len({*data.samples.groups["person"]}) == 6
    pq.write_table(pa.table({"img": images, "mood": columns["labels"]}), tmp_path / "faces.parquet")
    with pytest.raises(FerError, match=r"no column called label\. Its columns are img, mood"):
        load(tmp_path)
