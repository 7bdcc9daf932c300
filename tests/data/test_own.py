"""`data=folder`, on generated files in each layout."""

import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.sparse.csgraph import connected_components

from fer.data.own.holdout import hold_out, keep_together
from fer.data.own.listing import Entry
from tests.commands import TINY_CNN, assert_refused, fer, predictions, probabilities, train
from tests.data.pictures import classes_by_id, ids, in_folders, load, noise, save, write_pictures
from tests.files import fer2013_rows, write_csv
from tests.inference.standins import GREEN, RED, find_patches, scene


def test_missing_splits_are_stratified_and_seeded(tmp_path):
    write_pictures(
        tmp_path, in_folders("archive/Calm", count=40) + in_folders("archive/tense/ann", "archive/é=1")
    )
    data = load(tmp_path)
    assert data.samples.classes == ("calm", "tense", "é=1")
    assert [np.bincount(data.samples.labels[part]).tolist() for part in data.split] == [
        [28, 14, 14],
        [6, 3, 3],
        [6, 3, 3],
    ]
    assert ids(load(tmp_path, split_seed=1), "test") != ids(data, "test") == ids(load(tmp_path), "test")


@pytest.mark.parametrize("fold", [None, 0])
def test_copies_resized_and_mirrored_stay_on_one_side(tmp_path, fold):
    for seed in range(40):
        copies = (noise(seed), noise(seed, 40), noise(seed).transpose(Image.Transpose.FLIP_LEFT_RIGHT))
        for form, image in enumerate(copies):
            save(tmp_path / "ab"[seed % 2] / f"{seed}_{form}.jpg", image)
    data = load(tmp_path, fold=fold)
    originals = [{name.split("_")[0] for name in ids(data, split)} for split in ("train", "val", "test")]
    assert sum(map(len, originals)) == 40
    assert originals[2]


@given(st.integers(0, 2**32 - 1))
def test_made_splits_keep_groups_whole_and_train_every_class(seed):
    random = np.random.default_rng(seed)
    labels, groups = random.integers(4, size=120), random.integers(random.integers(5, 60), size=120)
    splits = hold_out(np.full(120, "train"), labels, groups, seed)
    assert set(splits) == {"train", "val", "test"}
    assert set(labels[splits == "train"]) == set(labels)
    assert all(len(set(splits[groups == group])) == 1 for group in groups)


def test_sfew_2_tests_on_val_and_takes_the_aligned_faces(tmp_path):
    folders = [
        f"{split}/{inner}{name}"
        for split in ("Train", "Val")
        for name in ("Angry", "Happy")
        for inner in ("", f"{split}_Aligned_Faces/")
    ]
    data = load(write_pictures(tmp_path, in_folders(*folders, "Test/Test_Aligned_Faces")))
    assert ids(data, "test") == set(in_folders("Val/Val_Aligned_Faces/Angry", "Val/Val_Aligned_Faces/Happy"))
    assert (len(data.split.train), len(data.split.val)) == (34, 6)


def test_kaggles_folders_give_the_tables_predictions(tmp_path):
    _, *rows = table = fer2013_rows()
    names = ("angry", "disgust", "fear", "happy", "sad", "surprise", "neutral")
    for row, (label, pixels, usage) in enumerate(rows):
        image = Image.fromarray(np.array(pixels.split(), np.uint8).reshape(48, 48))
        split = "train" if usage == "Training" else "test"
        save(tmp_path / "kaggle" / split / names[int(label)] / f"{usage}_{row}.png", image)
    clean = train(tmp_path, *TINY_CNN, f"data.path={write_csv(tmp_path / 'faces.csv', table)}")
    for data in ("folder", "fer2013"):
        run = train(tmp_path, *TINY_CNN, f"data={data}", f"data.path={tmp_path / 'kaggle'}")
        assert predictions(run).drop(columns="id").equals(predictions(clean).drop(columns="id"))


def test_a_table_keeps_each_person_on_one_side(tmp_path):
    names = in_folders("pictures", count=60)
    rows = [[f"p{row // 6}", name.replace("/", "\\"), f"{row % 2}.0"] for row, name in enumerate(names)]
    table = write_csv(
        write_pictures(tmp_path, names) / "t.csv", [["My study"], ["Subject", "File", "Emotion"], *rows], ";"
    )
    data = load(table)
    assert classes_by_id(data) == {name: str(row % 2) for row, name in enumerate(names)}
    assert sum(len(set(part // 6)) for part in data.split) == 10


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["a/gone.png", "x", "train", ""], "row 4: there is no picture"),
        (["a/2.png", "", "train", ""], "row 4 has no label"),
        (["a/2.png", "#N/A", "train", ""], "row 4 has no label"),
        (["a/2.png", "x", "later", ""], "row 4: unknown split 'later'"),
        (["a/1.png", "x", "train", ""], "row 4: a/1.png is listed twice"),
        (["a/2.png", "x", "test", "Ann"], "group ann lies in more than one split"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    rows = [
        ["path", "label", "split", "group"],
        ["a/0.png", "x", "train", "ann"],
        ["a/1.png", "y", "train", ""],
        row,
    ]
    table = write_csv(write_pictures(tmp_path, in_folders("a", count=3)) / "t.csv", rows)
    assert_refused(fer("train", "data=folder", f"data.path={table}"), cause)


def test_parquet_takes_class_names_from_its_metadata_and_splits_from_its_names(tmp_path):
    about = {"info": {"features": {"label": {"names": ["Sad", "Happy"], "_type": "ClassLabel"}}}}
    for start, split in ((0, "train"), (20, "validation"), (40, "test")):
        images = []
        for seed in range(start, start + 20):
            noise(seed).save(content := io.BytesIO(), "PNG")
            images.append({"bytes": content.getvalue(), "path": None})
        table = pa.table({"image": images, "label": [0, 1] * 10}, metadata={"huggingface": json.dumps(about)})
        pq.write_table(table, tmp_path / f"{split}-00000-of-00001.parquet")
    data = load(tmp_path)
    assert classes_by_id(data)["test-00000-of-00001.parquet/0"] == "sad"
    assert [len(part) for part in data.split] == [20, 20, 20]
    assert np.array_equal(data.samples.images[data.split.val[3], 0], noise(23))
    (tmp_path / "train-00000-of-00001.parquet").write_bytes(b"cut short")
    assert_refused(
        fer("train", "data=folder", f"data.path={tmp_path}"), "train-00000-of-00001.parquet is not"
    )


def test_the_cache_notices_a_changed_picture(tmp_path):
    load(write_pictures(tmp_path, in_folders("a", "b")))
    save(tmp_path / "a/0.png", noise(99))
    assert np.array_equal(load(tmp_path).samples.images[0, 0], noise(99))


@pytest.mark.parametrize(
    ("names", "cause"), [(in_folders("."), "2 to 100 classes"), (in_folders("a", "b", count=1), "too few")]
)
def test_too_little_data_is_refused(tmp_path, names, cause):
    assert_refused(fer("train", "data=folder", f"data.path={write_pictures(tmp_path, names)}"), cause)


@pytest.mark.parametrize(("face_side", "kind"), [(60, "auto"), (None, "auto"), (None, "crops")])
def test_an_export_scores_the_pictures_as_the_run_did(tmp_path, monkeypatch, face_side, kind):
    find_patches(monkeypatch)
    for number in range(24):
        picture = scene((40 + number, 30, face_side or 150, (RED, GREEN)[number % 2]))
        if not face_side:
            picture = picture[20:190, 30 + number : 200 + number]
        grain = (
            np.asarray(noise(number, 40).resize((320, 240)))[: len(picture), : picture.shape[1], None] // 3
        )
        save(
            tmp_path / "in" / "ab"[number % 2] / f"{number}.png",
            Image.fromarray(np.minimum(picture, 160) + grain),
        )
    job = (*TINY_CNN, "data=folder", f"data.path={tmp_path / 'in'}", "trainer.precision=32")
    assert fer("train", *job, f"data.pictures={kind}", f"output_dir={tmp_path / 'out'}").status == 0
    (run,) = (tmp_path / "out").iterdir()
    assert fer("export", run, "--output", tmp_path / "m.onnx", "--no-calibration").status == 0
    pictures = [tmp_path / "in" / name for name in predictions(run).id]
    assert (
        fer(
            "predict", *pictures, "--model", tmp_path / "m.onnx", "--output", tmp_path / "predictions.csv"
        ).status
        == 0
    )
    np.testing.assert_allclose(probabilities(tmp_path), probabilities(run), atol=1e-3)


def test_labels_in_a_table_are_one_class_however_they_were_typed(tmp_path):
    names = in_folders("faces", count=24)
    write_pictures(tmp_path, names)
    labels = ["happy", "Happy.", "\uff48appy", "sad"] * 6
    data = load(write_csv(tmp_path / "list.csv", [["path", "label"], *zip(names, labels, strict=True)]))
    assert np.bincount(data.samples.labels).tolist() == [18, 6]


def test_frames_that_all_resemble_each_other_stay_together():
    """More links than pictures, so they are merged on the way."""
    scenes = np.stack([np.asarray(noise(seed)) for seed in range(3)]).repeat(300, axis=0)[:, None]
    frames = (scenes // 2 + np.random.default_rng(0).integers(3, size=scenes.shape)).astype(np.uint8)
    sets = keep_together([Entry(str(row), "a", None) for row in range(900)], frames).reshape(3, 300)
    assert (sets == sets[:, :1]).all()
    assert len(set(sets[:, 0])) == 3


@pytest.mark.parametrize("seed", range(2))
def test_pictures_are_linked_just_as_comparing_every_pair_links_them(seed):
    random = np.random.default_rng(seed)
    scenes = np.stack([np.asarray(noise(number)) for number in range(400)])[random.integers(400, size=1200)]
    frames = (scenes + random.normal(size=scenes.shape) * random.uniform(0, 9, (1200, 1, 1))).clip(0, 255)
    frames[::3] = frames[::3, :, ::-1].copy()
    frames = frames.astype(np.uint8)
    correlations = np.corrcoef(np.concatenate([frames, frames[:, :, ::-1]]).reshape(2400, -1))[:1200]
    expected = connected_components(correlations.reshape(1200, 2, 1200).max(axis=1) > 0.99)[1]
    found = keep_together([Entry(str(row), "a", None) for row in range(1200)], frames[:, None])
    assert 400 < expected.max() < 1000
    assert found.tolist() == expected.tolist()


def test_every_broken_picture_is_named_at_once(tmp_path):
    write_pictures(tmp_path, in_folders("a", "b"))
    broken = [tmp_path / name for name in ("a/0.png", "a/7.png", "b/9.png")]
    for path in broken:
        path.write_bytes(path.read_bytes()[:60])
    job = ("data=folder", f"data.path={tmp_path}", f"output_dir={tmp_path / 'runs'}")
    assert_refused(fer("train", *job), *broken)


def test_a_column_of_splits_is_found_by_its_values_and_unused_columns_are_named(tmp_path):
    names = in_folders("faces", count=40)
    rows = [[name, "ab"[n % 2], ("Train", "test")[n > 29], n // 2, n % 5] for n, name in enumerate(names)]
    header = ["path", "label", "phase", "Speaker No", "fold"]
    data = load(write_csv(write_pictures(tmp_path, names) / "t.csv", [header, *rows]))
    assert ids(data, "test") == set(names[30:])
    assert len(set(data.samples.groups["person"])) == 20
    data = load(write_csv(tmp_path / "t.csv", [[*row[:2], row[4]] for row in (header, *rows)]))
    assert any("these columns are not used: fold" in warning for warning in data.warnings)
