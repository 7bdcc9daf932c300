"""`fer evaluate data=…`: finished runs, scored on another data set."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from sklearn.metrics import accuracy_score

from fer.data.synthetic import generate
from fer.models.shallow_cnn import ShallowCNN
from tests.commands import TINY_CNN, TINY_DATA, TINY_MLP, assert_refused, evaluate, fer, predictions, train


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
    data = write_folders(tmp_path, samples, {"fear": "worried", "disgust": None})
    result, folder = evaluate(root, *data)
    for text in (result.out, (folder / "report.html").read_text()):
        assert "left out: worried (10)" in text
        assert "removed from the answers: disgust, fear" in text

    rows = predictions(folder / runs[0].name)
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


def test_copies_of_training_pictures_are_not_unseen(home, tmp_path):
    samples = generate(140)
    result, folder = evaluate(home[0], *write_folders(tmp_path, samples, {}), "ensemble=average")
    assert "But 84 of these samples are copies" in result.out
    (ensemble,) = folder.glob("*/ensemble.json")
    assert_unseen_is_outside_the_training_split(ensemble, samples)


def assert_unseen_is_outside_the_training_split(ensemble, samples):
    rows = predictions(ensemble.parent)
    rows = rows[samples.splits[rows.id.str.extract(r"(\d+)\.png")[0].astype(int)] != "train"]
    accuracy = accuracy_score("p_" + rows.label, rows.filter(like="p_").idxmax(axis=1))
    assert json.loads(ensemble.read_text())["test_accuracy_unseen"] == pytest.approx(accuracy)


def test_a_copy_that_any_fold_trained_on_is_not_unseen_by_the_ensemble(tmp_path):
    for fold in (0, 1):
        for rate in (0.01, 0.03):
            train(tmp_path, *TINY_CNN, *TINY_DATA, f"model.lr={rate}", f"fold={fold}")
    samples = generate(140)
    data = write_folders(tmp_path / "pictures", samples, {})
    (ensemble,) = evaluate(tmp_path, *data, "ensemble=average")[1].glob("*/ensemble.json")
    assert_unseen_is_outside_the_training_split(ensemble, samples)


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
    assert_refused(fer("evaluate", *common, "data=sfew_images"), "were trained on these samples")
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


def test_a_runs_own_pictures_may_have_moved(tmp_path):
    run = train(tmp_path, *TINY_CNN, *write_folders(tmp_path / "mine", generate(70), {}))
    other = write_folders(tmp_path / "theirs", generate(70, 5), {})
    (tmp_path / "mine").rename(tmp_path / "renamed")
    assert_refused(fer("evaluate", f"output_dir={tmp_path}", *other), "if it has moved")
    result, folder = evaluate(tmp_path, *other, f"data_dir={tmp_path / 'renamed'}")
    assert "Trained on folder mine, its own splits; tested on folder theirs" in result.out
    assert len(predictions(folder / run.name)) == 70
