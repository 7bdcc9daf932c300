"""RAF-DB, AffectNet and Roboflow's exports, on generated files in their layouts."""

import numpy as np
import pytest
from PIL import Image

from fer.data.affectnet import AffectNet
from fer.data.own.datamodule import OwnPictures
from fer.data.rafdb import RafDb
from fer.errors import FerError
from tests.data.pictures import classes_by_id, given, lie_on_one_side, load, noise, save, write_pictures
from tests.files import write_csv

RAF = ["surprise", "fear", "disgust", "happy", "sad", "angry", "neutral"]
AFFECT = ["neutral", "happy", "sad", "surprise", "fear", "disgust", "angry", "contempt"]


def raf_rows(classes):
    stems = [f"train_{n:05}" for n in range(3 * classes)] + [f"test_{n:04}" for n in range(classes)]
    return [(stem, row % classes + 1) for row, stem in enumerate(stems)]


def write_raf(root, classes):
    rows = raf_rows(classes)
    write_pictures(root, [f"Image/aligned/{stem}_aligned.jpg" for stem, _ in rows], side=100)
    return write_csv(
        root / "EmoLabel/list_patition_label.txt", [(f"{s}.jpg", y) for s, y in rows], " ", "\r\n"
    )


@pytest.mark.parametrize("kind", [RafDb, OwnPictures])
def test_both_layouts_of_raf_db_give_the_published_pixels_and_named_classes(tmp_path, kind):
    """No detector can be loaded here."""
    listing = write_raf(tmp_path / "authors", 7)
    names = [f"DATASET/{stem.split('_')[0]}/{label}/{stem}_aligned.jpg" for stem, label in raf_rows(7)]
    kaggle = load(write_pictures(tmp_path / "kaggle", names, side=100), kind)
    assert list(given(kaggle).values()) == [(y, split) for split in ("train",) * 3 + ("test",) for y in RAF]
    assert np.array_equal(kaggle.samples.images[5, 0], Image.open(tmp_path / "kaggle" / names[5]))
    rows = [[f"{stem}_aligned.jpg", label] for stem, label in raf_rows(7)[:21]]
    table = write_csv(tmp_path / "kaggle/train_labels.csv", [["image", "label"], *rows])
    assert list(classes_by_id(load(table)).values()) == RAF * 3
    for path in (listing, tmp_path / "authors"):
        samples = load(path, kind).samples
        for field in ("labels", "splits", "images"):
            assert np.array_equal(getattr(samples, field), getattr(kaggle.samples, field))


def test_raf_dbs_basic_set_goes_before_the_compound_one(tmp_path):
    write_raf(tmp_path / "basic", 7)
    write_raf(tmp_path / "Compound", 11)
    assert {name.split("/")[0] for name in load(tmp_path, RafDb).samples.ids} == {"basic"}
    labels = list(classes_by_id(load(tmp_path / "Compound", RafDb)).values())
    assert (len({*labels}), labels[0], labels[10]) == (11, "happily surprised", "disgustedly surprised")


def test_the_real_raf_db_has_its_published_test_set(real_data):
    entries = RafDb(real_data).list_pictures()
    tested = [entry.label for entry in entries if entry.split == "test"]
    assert (len(entries), [tested.count(name) for name in RAF]) == (
        15339,
        [329, 74, 160, 1185, 478, 162, 680],
    )


def test_affectnet_has_eight_classes_or_seven_and_tests_on_val(tmp_path):
    expected = {}
    for row in range(32):
        part, split = ("train_set", "train") if row < 24 else ("val_set", "test")
        save(tmp_path / part / f"images/{row}.jpg", noise(row, 224))
        (tmp_path / part / "annotations").mkdir(exist_ok=True)
        np.save(tmp_path / part / f"annotations/{row}_exp.npy", str(row % 8))
        expected[f"{part}/images/{row}.jpg"] = AFFECT[row % 8], split
    assert given(load(tmp_path, AffectNet)) == given(load(tmp_path)) == expected
    assert set(load(tmp_path, AffectNet, contempt=False).samples.classes) == set(AFFECT[:7])
    np.save(tmp_path / "val_set/annotations/31_exp.npy", np.array([{}]))
    with pytest.raises(FerError, match=r"31_exp\.npy does not hold"):
        load(tmp_path, AffectNet)
    (tmp_path / "val_set/images/31.jpg").unlink()
    with pytest.raises(FerError, match="1 of the 32 pictures"):
        load(tmp_path, AffectNet)


def two_faces(seed):
    picture = Image.new("L", (200, 100))
    picture.paste(noise(2 * seed), (10, 20))
    picture.paste(noise(2 * seed + 1), (120, 40))
    return picture


def test_affectnets_first_form_has_tables_of_boxes(tmp_path):
    box = [f"face_{edge}" for edge in ("x", "y", "width", "height")]
    header = ["subDirectory_filePath", *box, "facial_landmarks", "expression"]
    rows = [[f"7/{n}.png", 10, 20, 48, 48, "1;2;3;4;5;6;7;8;9;10;11", (0, 6, 9)[n % 3]] for n in range(18)]
    for n in range(18):
        save(tmp_path / f"Manually_Annotated_Images/7/{n}.png", two_faces(n))
    write_csv(tmp_path / "lists/training.csv", [header, *rows[:15]])
    write_csv(tmp_path / "lists/validation.csv", [header, *rows[15:]])
    data = load(tmp_path, AffectNet)
    assert list(classes_by_id(data).values()) == ["neutral", "angry"] * 6
    assert np.array_equal(data.samples.images[data.split.test[1], 0], noise(32))


@pytest.mark.parametrize("layout", ["train/{}", "{}/train"])
def test_each_box_or_polygon_of_a_yolo_export_is_a_sample(tmp_path, monkeypatch, layout):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.yaml").write_text("names: ['Calm', no]")
    lines = [[0, 0.17, 0.44, 0.24, 0.48], [1, 0.6, 0.4, 0.84, 0.5, 0.7, 0.88]]
    for n in range(9):
        save(tmp_path / layout.format("images") / f"{n}.png", two_faces(n))
        labels = write_csv(tmp_path / layout.format("labels") / f"{n}.txt", lines[: 2 * (n < 8)], " ")
    data = load(".")
    assert list(classes_by_id(data).values()) == ["calm", "no"] * 8
    assert np.array_equal(data.samples.images[:, 0], [noise(seed) for seed in range(16)])
    assert lie_on_one_side(data, lambda name: name.split("#")[0])
    for line in ("2 0.5 0.5 0.1 0.1", "0 10 20 48 48", "0 0.5 0.5 0.1"):
        labels.write_text(line)
        with pytest.raises(FerError, match=r"8\.txt, row 1"):
            load(tmp_path / "data.yaml")


def test_a_table_of_boxes(tmp_path):
    rows = [["filename", "class", "xmin", "ymin", "xmax", "ymax"]]
    for n in range(8):
        save(tmp_path / f"{n}.png", two_faces(n))
        rows += [[f"{n}.png", "a", 10, 20, 58, 68], [f"{n}.png", "b", 120, 40, 168, 88]]
    write_csv(tmp_path / "_annotations.csv", rows)
    assert np.array_equal(load(tmp_path).samples.images[:, 0], [noise(seed) for seed in range(16)])


def test_one_hot_tables_leave_out_pictures_with_no_class_or_several(tmp_path):
    marks = [(0, 1, 0), (0, 0, 1), (1, 0, 0), (0, 1, 1)]
    splits = {"train": "train", "valid": "val", "test": "test"}
    write_pictures(tmp_path, [f"{folder}/{n}.jpg" for folder in splits for n in range(4)])
    for folder in splits:
        rows = [[f"{n}.jpg", *row] for n, row in enumerate(marks)]
        write_csv(
            tmp_path / folder / "_classes.csv", [["filename", "Unlabeled", "Calm", "Tense"], *rows], ", "
        )
    expected = {
        f"{f}/{n}.jpg": (y, split) for f, split in splits.items() for n, y in enumerate(["calm", "tense"])
    }
    assert given(load(tmp_path)) == expected
    assert "6 pictures" in str(load(tmp_path, split_seed=1).warnings)
