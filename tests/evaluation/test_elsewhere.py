"""`fer evaluate data=…`: finished runs, scored on another data set."""

import json
import shutil
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from sklearn.metrics import accuracy_score

import fer as ferlab
from fer.data.own.datamodule import OwnPictures
from fer.data.synthetic import generate
from fer.models.shallow_cnn import ShallowCNN
from tests.commands import (
    TINY_CNN,
    TINY_DATA,
    TINY_MLP,
    assert_refused,
    evaluate,
    fer,
    metrics,
    predictions,
    train,
)
from tests.files import fer2013_rows, write_csv


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    root = tmp_path_factory.mktemp("home")
    return root, [train(root, *TINY_CNN, *TINY_DATA, f"model.lr={rate}") for rate in (0.01, 0.03)]


def write_folders(root, samples, renamed):
    for row, (image, label) in enumerate(zip(samples.images, samples.labels, strict=True)):
        if name := renamed.get(samples.classes[label], samples.classes[label].title()):
            (root / name).mkdir(parents=True, exist_ok=True)
            Image.fromarray(image[0]).save(root / name / f"{row}.png")
    return ("data=folder", f"data.path={root}")


def test_classes_match_by_name_and_the_others_are_named(home, tmp_path):
    (root, runs), samples = home, generate(70, seed=5)
    data = write_folders(tmp_path, samples, {"fear": "worried", "disgust": None, "happy": "happiness"})
    result, folder = evaluate(root, *data)
    for text in (result.out, (folder / "report.html").read_text()):
        assert "left out: worried (10)" in text
        assert "removed from the answers: disgust, fear" in text
        assert "know happiness as happy" in text

    rows = predictions(folder / runs[0].name)
    assert list(rows)[4] == "p_happiness"
    rows = rows.replace("happiness", "happy").rename(columns={"p_happiness": "p_happy"})
    shared = ["angry", "happy", "sad", "surprise", "neutral"]
    assert (len(rows), list(rows)[3:]) == (50, [f"p_{name}" for name in shared])
    numbers = rows.id.str.extract(r"(\d+)\.png")[0].astype(int).to_numpy()
    assert rows.label.tolist() == [samples.classes[label] for label in samples.labels[numbers]]
    model = ShallowCNN.load_from_checkpoint(runs[0] / "best.ckpt", weights_only=True).eval()
    logits = model(torch.from_numpy(samples.images[numbers]))[:, list(map(samples.classes.index, shared))]
    expected = logits.softmax(dim=1).detach().numpy()
    np.testing.assert_allclose(rows.filter(like="p_"), expected, atol=1e-5)
    ranking = pd.read_csv(next(folder.glob("tables/*_ranking.csv")), index_col=0)
    accuracy = accuracy_score(rows.label, np.array(shared)[expected.argmax(axis=1)])
    assert ranking["Test %"]["shallow_cnn lr=0.01"] == pytest.approx(100 * accuracy, abs=0.006)


def test_an_ensemble_keeps_the_weights_from_home(home, tmp_path):
    folders = [
        evaluate(home[0], *data)[1]
        for data in (["report.full=false"], write_folders(tmp_path, generate(70, 5), {}))
    ]
    at_home, away = (json.loads(next(folder.glob("*/ensemble.json")).read_text()) for folder in folders)
    assert away["weights"] == pytest.approx(at_home["weights"])


@pytest.mark.parametrize("folds", [["null"], [0, 1]])
def test_a_copy_that_any_run_trained_on_is_not_unseen(tmp_path, folds):
    samples = generate(70)
    # Generated faces are all much alike, and noise is not.
    samples = replace(
        samples, images=np.random.default_rng(0).integers(0, 256, samples.images.shape, np.uint8)
    )
    rows = fer2013_rows(70)
    for row, image in zip(rows[1:], samples.images, strict=True):
        row[1] = " ".join(map(str, image.ravel()))
    job = (*TINY_CNN, "data=fer2013", f"data.path={write_csv(tmp_path / 'faces.csv', rows)}")
    runs = [
        train(tmp_path, *job, f"model.lr={rate}", f"fold={fold}") for fold in folds for rate in (0.01, 0.03)
    ]
    (tmp_path / "faces.csv").unlink()
    copies = write_folders(tmp_path / "pictures", samples, {})
    result, folder = evaluate(tmp_path, *copies, "ensemble=average", "report.full=false")
    assert "overlap: 42 of the 70 test samples have a copy" in result.out
    assert len(list(folder.glob("*/predictions.csv"))) == len(runs) + 1
    (ensemble,) = folder.glob("*/ensemble.json")
    rows = predictions(ensemble.parent)
    rows = rows[samples.splits[rows.id.str.extract(r"(\d+)\.png")[0].astype(int)] != "train"]
    accuracy = accuracy_score("p_" + rows.label, rows.filter(like="p_").idxmax(axis=1))
    assert json.loads(ensemble.read_text())["test_accuracy_unseen"] == pytest.approx(accuracy)


def test_a_test_split_is_used_where_there_is_one(home, data_dir):
    result, _ = evaluate(home[0], "data=fer2013", f"data_dir={data_dir}", "ensemble=none")
    assert "Scored 28 samples: the data's test split" in result.out


def test_what_cannot_be_tested_is_refused(home, tmp_path, data_dir):
    names = {name: name[::-1] for name in generate(7).classes}
    data = write_folders(tmp_path / "pictures", generate(70), names)
    assert_refused(fer("evaluate", f"output_dir={home[0]}", *data), "same name", "yppah")
    assert_refused(fer("evaluate", f"output_dir={home[0]}", "data=folder", "data.path=gone"), "gone does not")
    common = (f"output_dir={tmp_path}", f"data_dir={data_dir}")
    train(tmp_path, *TINY_MLP, common[1])
    assert_refused(fer("evaluate", *common, "data=sfew_pca"), "were trained on these samples")
    assert_refused(fer("evaluate", *common, "data=fer2013"), "takes features")
    assert not list(tmp_path.glob("*evaluation"))


def test_pictures_are_decoded_at_the_runs_own_size(home, tmp_path):
    data = write_folders(tmp_path, generate(70, 5), {})
    usual, small = (evaluate(home[0], *data, "ensemble=none", *size)[1] for size in ([], ["data.size=16"]))
    assert predictions(usual / home[1][0].name).equals(predictions(small / home[1][0].name))


def test_a_run_without_its_weights_is_skipped(home, tmp_path, data_dir):
    runs = [shutil.copytree(run, tmp_path / run.name) for run in home[1]]
    (runs[0] / "best.ckpt").write_bytes(b"cut short")
    result, folder = evaluate(tmp_path, "data=fer2013", f"data_dir={data_dir}")
    assert f"{runs[0] / 'best.ckpt'} is damaged" in result.err
    assert len(predictions(folder / runs[1].name)) == 28


def test_a_runs_own_pictures_are_not_needed(tmp_path):
    run = train(tmp_path, *TINY_CNN, *write_folders(tmp_path / "mine", generate(70), {}))
    other = write_folders(tmp_path / "theirs", generate(70, 5), {})
    shutil.rmtree(tmp_path / "mine")
    result, folder = evaluate(tmp_path, *other, "report.full=false")
    assert "Trained on folder mine, its own splits; tested on folder theirs" in result.out
    assert len(predictions(folder / run.name)) == 70


def test_the_matrix_crosses_runs_and_data_sets_and_reads_each_file_once(home, tmp_path, data_dir):
    theirs = write_folders(tmp_path / "theirs", generate(70, 5), {"sad": "sadness", "fear": "worried"})
    runs = [
        *home[1],
        train(tmp_path, *TINY_CNN, *theirs),
        train(tmp_path, "model=mlc", f"data_dir={data_dir}"),
    ]
    root = tmp_path / "all"
    for run in runs:
        shutil.copytree(run, root / run.name)
    common = {"output_dir": root, "ensemble": "none", "report": {"full": False}}
    with (
        patch.object(torch, "load", side_effect=torch.load) as load,
        patch.object(OwnPictures, "read", autospec=True, side_effect=OwnPictures.read) as read,
    ):
        found = ferlab.evaluate(test_on=["synthetic", tmp_path / "theirs"], **common)
    assert (load.call_count, read.call_count) == (4, 1)

    cells = found.transfer.set_index(["model", "tested_on"]).test_accuracy
    assert cells["shallow_cnn lr=0.01", "synthetic"] == metrics(runs[0])["test_accuracy"]
    assert cells["shallow_cnn", "folder theirs"] == metrics(runs[2])["test_accuracy"]
    alone = ferlab.evaluate(*theirs, members=runs[0], **common)
    rows = predictions(alone.folder / runs[0].name)
    expected = accuracy_score("p_" + rows.label, rows.filter(like="p_").idxmax(axis=1))
    assert cells["shallow_cnn lr=0.01", "folder theirs"] == pytest.approx(expected)
    matrix = pd.read_csv(found.folder / "tables/across-data-sets_accuracy.csv", index_col="Model")
    assert matrix["folder theirs"]["shallow_cnn lr=0.01"] == pytest.approx(100 * expected, abs=0.006)
    assert matrix["folder theirs"].isna().tolist() == [False, False, False, True]
    page = found.report.read_text()
    assert "left out: worried (10)" in page and "takes features as sfew_pca" in page


def test_two_folders_of_one_name_get_a_column_each(home, tmp_path):
    folders = [tmp_path / name / "pictures" for name in ("one", "other")]
    for seed, folder in enumerate(folders, 5):
        write_folders(folder, generate(35, seed), {})
    found = ferlab.evaluate("report.full=false", output_dir=home[0], members=home[1][0], test_on=folders)
    assert found.transfer.tested_on.tolist() == ["synthetic", *(f"folder {folder}" for folder in folders)]
