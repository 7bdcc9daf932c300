import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from sklearn.metrics import accuracy_score, confusion_matrix, f1_score, recall_score
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from fer.data.fer2013 import CLASSES
from tests.commands import (
    TINY_CNN,
    TINY_DATA,
    TINY_MLP,
    assert_refused,
    fer,
    finished,
    metrics,
    predictions,
    probabilities,
    python,
    train,
)
from tests.files import fer2013_rows, write_csv


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(
        tmp_path_factory.mktemp("runs"), *TINY_CNN, *TINY_DATA, "trainer.max_epochs=6", "model.lr=0.02"
    )


def test_the_metrics_agree_with_scikit_learn(run):
    for split, table in predictions(run).groupby("split"):
        guesses, found = np.array(CLASSES)[table.filter(like="p_").to_numpy().argmax(axis=1)], metrics(run)
        assert found[f"{split}_accuracy"] == accuracy_score(table.label, guesses)
        assert found[f"{split}_macro_f1"] == pytest.approx(f1_score(table.label, guesses, average="macro"))
        recalls = recall_score(table.label, guesses, labels=CLASSES, average=None)
        assert list(found[f"{split}_recall"].values()) == pytest.approx(recalls)
        assert found[f"{split}_confusion"] == confusion_matrix(table.label, guesses, labels=CLASSES).tolist()


def test_the_run_folder_is_as_documented(run):
    table = predictions(run)
    assert list(table.columns) == ["id", "split", "label", *(f"p_{name}" for name in CLASSES)]
    assert table.id.tolist() == [str(row) for row in range(84, 140)]
    assert {"format_version": 2, "data": "synthetic", "fold": None, "seed": 0}.items() <= metrics(run).items()
    assert yaml.safe_load((run / "config.yaml").read_text())["model"]["widths"] == [4, 8]
    best, last = (torch.load(run / name, weights_only=True) for name in ("best.ckpt", "last.ckpt"))
    assert (best["epoch"], last["epoch"]) == (pd.read_csv(run / "history.csv").val_accuracy.idxmax(), 5)


def test_tensorboard_holds_curves_final_metrics_and_the_confusion_matrix(run):
    events = EventAccumulator(str(run)).Reload()
    history = pd.read_csv(run / "history.csv")
    assert [point.value for point in events.Scalars("val/loss")] == pytest.approx(history.val_loss.tolist())
    assert events.Scalars("final/test_accuracy")[0].value == pytest.approx(metrics(run)["test_accuracy"])
    assert "confusion/test" in events.Tags()["images"]
    assert b"model.widths" in events.PluginTagToContent("hparams")["_hparams_/session_start_info"]


def test_cross_validation_reports_the_last_epoch(tmp_path):
    run = train(tmp_path, *TINY_MLP, *TINY_DATA, "fold=1", "model.steps=400")
    curve = pd.read_csv(run / "history.csv").test_accuracy
    assert metrics(run)["reported_epoch"] == 400
    assert metrics(run)["test_accuracy"] == pytest.approx(curve.iloc[-1])


@pytest.mark.parametrize(
    "model", [TINY_CNN, ("model=fast_cnn", "model.widths=[8,8]", "trainer.max_epochs=2")]
)
def test_the_seed_alone_decides_the_predictions(tmp_path, model):
    first, other, again = (train(tmp_path, *model, *TINY_DATA, f"seed={seed}") for seed in (1, 2, 1))
    assert len(finished(tmp_path)) == 3
    assert np.array_equal(probabilities(first), probabilities(again))
    assert not np.allclose(probabilities(first), probabilities(other))


def test_a_class_absent_from_validation_and_test_is_no_error(tmp_path):
    rows = [row for row in fer2013_rows() if row[0] != "1" or row[2] == "Training"]
    run = train(tmp_path, *TINY_CNN, f"data.path={write_csv(tmp_path / 'faces.csv', rows)}")
    assert metrics(run)["test_recall"]["disgust"] is None


def test_a_loss_that_turns_nan_fails_the_job(tmp_path):
    assert_refused(
        fer("train", *TINY_CNN, *TINY_DATA, "model.lr=1e30", f"output_dir={tmp_path}"), "turned NaN"
    )
    assert not finished(tmp_path)


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("data=fer2013", "fer download fer2013"),
        ("data=sfew_images", "SFEW's authors"),
        ("fold=5", "Folds are 0 to 4"),
        ("fold=-1", "Folds are 0 to 4"),
        ("fold=first", "fold=first is not valid"),
        ("fold=0,1", "--multirun"),
        ("seed=-1", "seed=-1 is not valid"),
        ("model=lenet", "resnet_mini"),
        ("model.lr=fast", "model.lr=fast is not valid"),
        ("model.batch_size=0", "model.batch_size=0 is not valid"),
        ("model.rate=1", "model.rate"),
        ("+model.rate=1", "model.rate is not a setting"),
        ("data.split=clip", "data.split=clip"),
        ("trainer.max_epochs=0", "trainer.max_epochs=0 is not valid"),
        ("trainer.precision=8", "trainer.precision=8 is not valid"),
        ("trainer.accelerator=gpu", "trainer.accelerator=cpu"),
        ("trainer.devices=0", "devices"),
        ("trainer.num_nodes=2", "torchrun"),
        ("model.widths=[1", "Cannot read the override"),
    ],
)
def test_bad_settings_are_refused_before_a_folder_is_made(tmp_path, monkeypatch, override, cause):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.chdir(tmp_path)
    data = [] if override.startswith("data=") else ["data=synthetic"]
    assert_refused(fer("train", *data, override), cause)
    assert not list(tmp_path.iterdir())


def test_a_model_and_data_that_do_not_fit_are_refused(data_dir):
    assert_refused(fer("train", "model=mlp", "data=fer2013", f"data_dir={data_dir}"), "data=sfew_pca")


def test_an_output_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert_refused(fer("train", *TINY_MLP, *TINY_DATA, f"output_dir={tmp_path / 'file'}"), "Cannot write in")


def test_the_script_takes_an_awkward_path_and_prints_only_what_matters(tmp_path):
    folder = tmp_path / "мои runs [a=1], l'été"
    result = python("train.py", *TINY_CNN, *TINY_DATA, f"output_dir={folder}")
    (run,) = finished(folder)
    assert [line for line in result.err.splitlines() if "% Epoch" not in line] == [
        f"Training shallow_cnn on synthetic in {run}"
    ]
    assert result.out.startswith("Accuracy: validation")
    assert list(tmp_path.iterdir()) == [folder]
    assert list(run.glob("events.out.tfevents.*"))


@pytest.mark.parametrize("command", [[], ["train"], ["evaluate"], ["download"]])
def test_help_imports_no_torch(command):
    result = python("-X", "importtime", "-m", "fer", *command, "--help")
    assert result.status == 0
    assert "fer" in result.out
    assert " torch\n" not in result.err


@pytest.mark.parametrize("model", [TINY_MLP, (*TINY_CNN, "trainer.precision=bf16-mixed")])
def test_gradient_clipping_reaches_every_step(tmp_path, model):
    job = (*model, *TINY_DATA, "model.lr=0.05")
    clipped, still = (
        train(tmp_path, *job, "+trainer.gradient_clip_val=1e-15"),
        train(tmp_path, *job, "model.lr=1e-9"),
    )
    np.testing.assert_allclose(probabilities(clipped), probabilities(still), atol=0.01)


def test_a_batch_too_small_for_batch_norm_is_named(tmp_path):
    job = ("model=resnet_mini", "model.batch_size=1", "model.input_size=16", *TINY_DATA)
    assert_refused(fer("train", *job, f"output_dir={tmp_path}"), "Raise model.batch_size")


def test_the_last_epoch_is_validated_however_seldom_the_others_are(tmp_path):
    run = train(tmp_path, *TINY_CNN, *TINY_DATA, "trainer.max_epochs=6", "trainer.check_val_every_n_epoch=4")
    assert pd.read_csv(run / "history.csv").dropna().epoch.tolist() == [2, 4, 6]
