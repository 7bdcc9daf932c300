"""`fer export`, checked through `fer predict` against what the runs stored."""

import json
import shutil

import numpy as np
import onnx
import pytest
from PIL import Image
from scipy.special import softmax

from fer.data import synthetic
from fer.exporting import graph
from tests import commands
from tests.commands import ROOT, TINY_CNN, TINY_DATA, TINY_MLP, assert_refused, evaluate, fer, train
from tests.files import fer2013_rows, write_csv
from tests.inference.standins import predict

FAST_CNN = ("model=fast_cnn", "model.widths=[4,8]", "model.batch_size=16", "trainer.max_epochs=2")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("outputs"), *FAST_CNN, *TINY_DATA, "model.input_size=32")


def export(folder, path, *options):
    """Return what the file says about itself."""
    result = fer("export", folder, "--output", path, *options)
    assert result.status == 0, result.err
    assert str(ROOT).encode() not in path.read_bytes()
    return json.loads({entry.key: entry.value for entry in onnx.load(path).metadata_props}["ferlab"])


def answers_on_held_out_faces(model, folder, scratch):
    images, paths = synthetic.generate(140).images, []
    for row in commands.predictions(folder)["id"]:
        paths.append(scratch / f"{row}.png")
        Image.fromarray(images[int(row), 0]).save(paths[-1])
    return predict(model, scratch / "rows.csv", *paths, "--no-detect")[0].filter(like="p_")


def test_a_run_keeps_its_answers_and_is_calibrated_on_validation(run, tmp_path):
    temperature = export(run, tmp_path / "run.onnx")["temperature"]
    stored, logs = commands.predictions(run), np.log(commands.probabilities(run))
    answers = answers_on_held_out_faces(tmp_path / "run.onnx", run, tmp_path)
    assert list(answers.columns) == list(stored.columns[3:])
    np.testing.assert_allclose(answers, softmax(logs / temperature, axis=1), atol=2e-3)

    val = np.flatnonzero(stored["split"] == "val")
    labels = answers.columns.get_indexer("p_" + stored["label"])[val]
    tried = np.geomspace(0.05, 20, 300)
    likelihoods = [np.log(softmax(logs / each, axis=1)[val, labels]).sum() for each in tried]
    assert temperature == pytest.approx(tried[np.argmax(likelihoods)], rel=0.03)


def test_a_prior_favours_the_classes_that_were_common_in_training(tmp_path):
    rows = fer2013_rows(140)
    for row in rows[1:60:2]:
        row[0] = "3"
    folder = train(tmp_path, *FAST_CNN, f"data.path={write_csv(tmp_path / 'faces.csv', rows)}")
    export(folder, tmp_path / "prior.onnx", "--no-calibration", "--prior", 0.5)
    counts = np.bincount([int(label) for label, _, usage in rows[1:] if usage == "Training"])
    expected = softmax(np.log(commands.probabilities(folder)) + 0.5 * np.log1p(counts), axis=1)
    answers = answers_on_held_out_faces(tmp_path / "prior.onnx", folder, tmp_path)
    np.testing.assert_allclose(answers, expected, atol=2e-3)


def test_half_precision_halves_the_file_and_keeps_the_answers(tmp_path):
    folder = train(tmp_path, *FAST_CNN, *TINY_DATA, "model.widths=[32,128]")
    for name, options in (("whole.onnx", ()), ("half.onnx", ("--half",))):
        export(folder, tmp_path / name, "--no-calibration", *options)
    assert (tmp_path / "half.onnx").stat().st_size < 0.55 * (tmp_path / "whole.onnx").stat().st_size
    answers = answers_on_held_out_faces(tmp_path / "half.onnx", folder, tmp_path)
    np.testing.assert_allclose(answers, commands.probabilities(folder), atol=5e-3)


def test_an_ensemble_of_two_sizes_after_its_folder_has_moved(run, tmp_path):
    shutil.copytree(run, tmp_path / "before" / run.name)
    train(tmp_path / "before", *TINY_CNN, *TINY_DATA)
    _, evaluation = evaluate(tmp_path / "before", "ensemble=weighted")
    evaluation = (tmp_path / "before").rename(tmp_path / "after") / evaluation.name
    assert_refused(fer("export", evaluation, "--output", tmp_path / "all.onnx"), "one of its ensembles")
    folder = next(evaluation.glob("*/ensemble.json")).parent
    assert export(folder, tmp_path / "all.onnx", "--no-calibration")["temperature"] == 1
    answers = answers_on_held_out_faces(tmp_path / "all.onnx", folder, tmp_path)
    np.testing.assert_allclose(answers, commands.probabilities(folder), atol=2e-3)


def test_a_model_of_whole_frames_is_given_whole_frames(data_dir, tmp_path):
    folder = train(tmp_path, *TINY_CNN, "data=sfew_images", "data.size=64", f"data_dir={data_dir}")
    about = export(folder, tmp_path / "frames.onnx")
    assert (about["crop"], about["grey"], about["temperature"]) == (None, False, 1)
    frames = [data_dir / "sfew/images" / name for name in commands.predictions(folder)["id"]]
    rows, _ = predict(tmp_path / "frames.onnx", tmp_path / "rows.csv", *frames)
    np.testing.assert_allclose(rows.filter(like="p_"), commands.probabilities(folder), atol=2e-3)


def test_a_file_that_disagrees_is_not_written(run, tmp_path, monkeypatch):
    folder, output = shutil.copytree(run, tmp_path / "run"), tmp_path / "run.onnx"
    output.write_bytes(b"earlier")
    with monkeypatch.context() as patch:
        patch.setattr(graph.Voter, "forward", lambda self, pixels: self.model.answer(255 - pixels))
        assert_refused(fer("export", folder, "--output", output, "--no-calibration"), "differ")
    (folder / "last.ckpt").copy(folder / "best.ckpt")
    assert_refused(fer("export", folder, "--output", output), "not the file that this run was scored with")
    assert output.read_bytes() == b"earlier"


def test_an_export_needs_the_run_folder_alone(tmp_path):
    table = write_csv(tmp_path / "faces.csv", fer2013_rows())
    folder = train(tmp_path, *FAST_CNN, f"data.path={table}").rename(tmp_path / "moved")
    table.unlink()
    assert export(folder, tmp_path / "model.onnx", "--prior", 1)["size"] == 48


def test_what_cannot_be_exported_is_refused(run, tmp_path):
    output = tmp_path / "a.onnx"
    assert_refused(fer("export", tmp_path, "--output", output), "not a run folder")
    assert_refused(fer("export", run, "--output", run / "best.ckpt"), ".onnx")
    assert_refused(fer("export", train(tmp_path, *TINY_MLP, *TINY_DATA), "--output", output), "image model")
