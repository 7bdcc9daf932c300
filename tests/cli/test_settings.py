"""Settings that nothing would read, and what the commands print."""

import os
import subprocess
import sys

import pytest
from PIL import Image

from tests.commands import ROOT, TINY_CNN, TINY_DATA, assert_refused, fer, python, train


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("+epochs=5", "epochs is not a setting here. The nearest one is trainer.max_epochs."),
        ("epochs=5", "epochs is not a setting here. The nearest one is trainer.max_epochs."),
        ("++max_epochs=5", "The nearest one is trainer.max_epochs."),
        ("+lr=0.1", "lr is not a setting here. The nearest one is model.lr."),
        ("+learning_rate=0.1", "The nearest one is model.lr."),
        ("+optimizer.lr=0.1", "optimizer.lr is not a setting here. The nearest one is model.lr."),
        ("+model.epochs=5", "The nearest one is trainer.max_epochs."),
        ("model.batchsize=8", "The nearest one is model.batch_size."),
        ("+data.batch_size=8", "Use model.batch_size=."),
        ("+model.augment.rotation=8", "The nearest one is model.augment.rotate."),
        ("+datadir=x", "The nearest one is data_dir."),
        ("init_from=", "init_from= is empty"),
        ("resume=", "resume= is empty"),
        ("data_dir=dtaa", "data_dir=dtaa does not exist"),
        ("model.muon.lr=0.1", "does nothing with model.optimizer=adam"),
        ("model.warmup=0.2", "does nothing with model.schedule=plateau"),
        ("experiment=fast", "There is no config for experiment=fast. Choose from best"),
    ],
)
def test_a_setting_that_nothing_reads_is_refused(tmp_path, override, cause):
    assert_refused(fer("train", *TINY_CNN, *TINY_DATA, f"output_dir={tmp_path}", override), cause)
    assert not list(tmp_path.iterdir())


def test_a_sweep_and_an_evaluation_refuse_them_too(tmp_path):
    sweep = ("train", "-m", "model=mlc,mlp", *TINY_DATA, f"output_dir={tmp_path}")
    assert_refused(fer(*sweep, "sede=1,2"), "The nearest one is seed.")
    assert_refused(fer(*sweep, "+epochs=5"), "The nearest one is trainer.max_epochs.")
    assert_refused(fer("evaluate", "+member=[mlp]"), "The nearest one is members.")
    assert_refused(fer("evaluate", "data_dir=dtaa"), "data_dir=dtaa does not exist")


def test_a_setting_of_ones_own_may_feed_another(tmp_path):
    run = train(tmp_path, "model=svm", *TINY_DATA, "+cost=3", "model.c=${cost}")
    assert "c: 3" in (run / "config.yaml").read_text()


def test_help_lists_only_what_can_be_chosen(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/mine.yaml").touch()
    text = fer("train", "model=mlp", "--config-dir", tmp_path, "--help").out
    groups = dict(line.strip().split(":") for line in text.split("\n\n")[3].splitlines())
    assert groups.keys() == {"model", "data", "experiment", "callbacks", "logger", "launcher", "search"}
    assert "mine" in groups["experiment"]
    assert "steps: 10000" in text
    assert "_target_" not in text


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_output_survives_a_console_that_lacks_its_letters(tmp_path, encoding):
    Image.new("L", (48, 48)).save(picture := tmp_path / "лицо.png")
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    result = python("-m", "fer", "predict", picture, "--no-detect", env=environment, encoding=encoding)
    assert (result.status, result.err) == (0, "")
    assert ".png" in result.out


@pytest.mark.parametrize("command", ["predict face.png --no-detect --output rows.csv", "train --help"])
def test_a_reader_that_leaves_early_is_no_fault(tmp_path, command):
    Image.new("L", (48, 48)).save(tmp_path / "face.png")
    pipes = {
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "env": os.environ | {"PYTHONPATH": str(ROOT)},
    }
    with subprocess.Popen([sys.executable, "-m", "fer", *command.split()], cwd=tmp_path, **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    assert (tmp_path / "rows.csv").exists() == ("predict" in command)
