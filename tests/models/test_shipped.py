"""`model=shipped`, `teacher=`, and weights from a file or a hub."""

import json

import numpy as np
import pandas as pd
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import save_file
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

import fer
from fer.data.synthetic import generate
from fer.models.shipped import PULLS, Shipped, _regress
from fer.models.timm import Timm
from tests import commands
from tests.commands import TINY_CNN, TINY_DATA, assert_refused, metrics, predictions, probabilities, train
from tests.files import fer2013_rows, write_csv


def test_it_starts_with_the_shipped_answers_for_the_classes_that_match():
    model, faces = Shipped(classes=["sadness", "bored", "happy"], test_flip=True).eval(), generate(35).images
    model.load_pretrained(None)
    with torch.no_grad():
        logits, embeddings = model(torch.tensor(faces)), model.answer(torch.tensor(faces))[1]
    rows = fer.predict(list(faces[:, 0]), detect=False, embeddings=True)
    np.testing.assert_allclose(rows.filter(regex=r"^e\w*_\d+$"), embeddings, atol=1e-3)
    happier = (logits[:, 2] > logits[:, 0]).numpy()
    assert 0.1 < happier.mean() < 0.9
    assert np.mean(happier == (rows.p_happy > rows.p_sad)) > 0.85
    assert not logits[:, 1].any()


def test_with_nothing_known_its_last_layer_is_scikit_learns_regression():
    samples = generate(140)
    rows, labels = torch.tensor(samples.features), torch.tensor(samples.labels)
    _, weight, bias = _regress(torch.zeros(140, 7), rows, labels, torch.ones(1, 140))
    theirs = LogisticRegression(alpha=100 * PULLS[-1], tol=1e-8).fit(samples.features, samples.labels)
    ours = softmax((rows @ weight[-1, 0] + bias[-1, 0]).numpy(), axis=1)
    np.testing.assert_allclose(ours, theirs.predict_proba(samples.features), atol=0.02)


def test_it_learns_new_classes_and_keeps_the_epoch_of_the_lowest_validation_loss(tmp_path):
    samples = generate(280)
    for number in np.flatnonzero(np.isin(samples.labels, (3, 4, 5))):
        name = {3: "Happiness", 4: "glum", 5: "wow"}[samples.labels[number]]
        (tmp_path / "in" / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(samples.images[number, 0]).save(tmp_path / "in" / name / f"{number}.png")
    run = train(
        tmp_path, "model=shipped", "data=folder", f"data.path={tmp_path / 'in'}", "trainer.max_epochs=3"
    )
    assert metrics(run)["test_accuracy"] > 0.75
    assert metrics(run)["reported_epoch"] == pd.read_csv(run / "history.csv").val_loss.idxmin() + 1


def test_fer2013s_training_faces_do_not_test_it(real_data, tmp_path):
    for name in ("happy", "sad"):
        (tmp_path / "in" / name).mkdir(parents=True)
        for split in ("train", "test"):
            for number, path in enumerate(
                sorted((real_data / "fer2013_folders" / split / name).iterdir())[:40]
            ):
                Image.open(path).save(
                    tmp_path / "in" / name / f"{'old' if split == 'train' else 'new'}{number}.jpg"
                )
    run = train(
        tmp_path, "model=shipped", "data=folder", f"data.path={tmp_path / 'in'}", "trainer.max_epochs=1"
    )
    assert len(predictions(run)) > 10
    assert not predictions(run).id.str.contains("old").any()


def test_a_student_learns_its_teachers_answers_and_not_on_their_training_samples(tmp_path):
    header, *rows = fer2013_rows(280)
    job = (*TINY_CNN, "model.lr=0.02", "trainer.max_epochs=3")
    shifted = [[3 if number > 7 else label, *rest] for number, (label, *rest) in enumerate(rows)]
    teacher = train(
        tmp_path, *job, f"data.path={write_csv(tmp_path / 'wrong.csv', [header, *shifted])}", "fold=0"
    )
    job += (f"data.path={write_csv(tmp_path / 'faces.csv', [header, *rows])}",)
    splits = pd.read_csv(teacher / "samples.csv").split
    assert_refused(
        commands.fer("train", *job, "fold=1", f"teacher={teacher}"), "trained on most of the samples"
    )
    student = fer.train(*job, "model.teacher_share=1", teacher=[teacher], output_dir=tmp_path)
    assert set(splits[predictions(student.folder).id.astype(int)].dropna()) == set()
    answers = student.load_model().eval()
    assert len(answers.state_dict()) == len(
        torch.load(teacher / "best.ckpt", weights_only=True)["state_dict"]
    )
    last = type(answers).load_from_checkpoint(student.folder / "last.ckpt", weights_only=True).eval()
    samples = generate(280)
    guesses = last(torch.tensor(samples.images)).argmax(dim=1).numpy()
    assert np.mean(guesses == 3) > 0.8


def test_a_backbone_takes_its_weights_from_a_file(tmp_path):
    theirs = timm.create_model("test_resnet", num_classes=99).state_dict()
    torch.save(
        {"state_dict": {f"module.{key}": value for key, value in theirs.items()}}, tmp_path / "faces.pth"
    )
    job = (
        "model=timm",
        "model.backbone=test_resnet",
        "model.input_size=32",
        *TINY_DATA,
        "trainer.max_epochs=1",
    )
    run = train(tmp_path, *job, "model.lr=1e-12", f"model.weights={tmp_path / 'faces.pth'}")
    weights = torch.load(run / "best.ckpt", weights_only=True)["state_dict"]
    torch.testing.assert_close(weights["network.1.conv1.0.weight"], theirs["conv1.0.weight"])
    assert probabilities(run).shape[1] == 7
    save_file({key: theirs[key] for key in list(theirs)[:9]}, tmp_path / "part.safetensors")
    assert_refused(commands.fer("train", *job, f"model.weights={tmp_path / 'part.safetensors'}"), "it lacks")


def test_a_hub_models_checkpoint_opens_without_the_hub(monkeypatch):
    about = ({"mean": [0.5] * 3, "std": [0.25] * 3}, "test_resnet", {})
    monkeypatch.setattr(timm.models, "load_model_config_from_hf", lambda _: about)
    model = Timm(classes=["a", "b"], backbone="hf-hub:someone/faces", input_size=32)
    monkeypatch.setattr(timm.models, "load_model_config_from_hf", pytest.fail)
    again = Timm(**json.loads(json.dumps(dict(model.hparams))))
    assert again.network[0].mean.flatten().tolist() == [127.5] * 3
    again.load_state_dict(model.state_dict())
