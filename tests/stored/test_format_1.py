"""What format version 1 stored must open in every later release. Never write these files again.

They hold a tiny fast_cnn after four epochs on `data=synthetic`, and its uncalibrated export.
"""

from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from fer.data.synthetic import generate
from fer.inference import Recogniser
from fer.models.fast_cnn import FastCNN
from tests.commands import TINY_DATA, evaluate, fer, metrics, predictions, probabilities, train

STORED = Path(__file__).with_name("format_1")


@pytest.fixture
def run(tmp_path):
    return (STORED / "run").copy_into(tmp_path)


def held_out_faces():
    return generate(140).images[predictions(STORED / "run").id.astype(int)]


def answers_of(model):
    recogniser = Recogniser(model, detect=False)
    faces = (recogniser.predict(Image.fromarray(face[0]))[0] for face in held_out_faces())
    return [list(face.probabilities.values()) for face in faces]


def test_the_export_gives_its_runs_answers():
    np.testing.assert_allclose(answers_of(STORED / "model.onnx"), probabilities(STORED / "run"), atol=1e-3)


def test_the_checkpoint_gives_its_runs_answers(run):
    model = FastCNN.load_from_checkpoint(run / "best.ckpt", weights_only=True).eval()
    answers = model.probabilities(torch.from_numpy(held_out_faces())).detach()
    np.testing.assert_allclose(answers, probabilities(run), atol=1e-4)


def test_the_run_is_reported_whole_and_exported(run, tmp_path):
    result, folder = evaluate(tmp_path)
    assert f"{100 * metrics(run)['test_accuracy']:.2f}" in result.out
    assert "Warning" not in result.err
    assert "Width of the maps" in (folder / "report.html").read_text()
    assert fer("export", run, "--output", tmp_path / "again.onnx", "--no-calibration").status == 0
    np.testing.assert_allclose(answers_of(tmp_path / "again.onnx"), probabilities(run), atol=1e-3)


def test_the_run_starts_another_and_resumes(run, tmp_path):
    train(tmp_path / "next", *TINY_DATA, "model.widths=[8,8]", "trainer.max_epochs=1", f"init_from={run}")
    (run / "metrics.json").unlink()
    assert fer("train", f"resume={run}", "trainer.max_epochs=8").status == 0
    assert metrics(run)["epochs"] == 8


def test_options_that_the_run_lacks_do_not_make_it_another_model(run, tmp_path):
    job = (*TINY_DATA, "model.widths=[8,8]", "trainer.max_epochs=4", "seed=1")
    train(tmp_path, *job)
    train(tmp_path, *job, "model.test_flip=false")
    rows = [line.split() for line in evaluate(tmp_path, "report.full=false")[0].out.splitlines()]
    starts = [row[:3] for row in rows]
    assert ["fast_cnn", "test_flip=true", "2"] in starts
    assert ["fast_cnn", "test_flip=false", "1"] in starts
