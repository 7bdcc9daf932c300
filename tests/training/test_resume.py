import errno
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
import yaml
from filelock import FileLock

from fer.training.callbacks import Progress
from tests.commands import (
    ROOT,
    TINY_CNN,
    TINY_DATA,
    TINY_MLP,
    assert_refused,
    fer,
    finished,
    probabilities,
    train,
)
from tests.files import fer2013_rows, write_csv

PLATEAU = (*TINY_CNN, *TINY_DATA, "trainer.max_epochs=8", "model.patience=0", "model.lr=0.05")
MUON = ("model=fast_cnn", "model.widths=[8,8]", "model.batch_size=32", *TINY_DATA, "trainer.max_epochs=4")


def stopped(output_dir, job, epoch):
    """Press Ctrl-C after the first step of an epoch, and return the run's folder."""

    def interrupt(_, trainer, *__):
        if trainer.current_epoch == epoch:
            raise KeyboardInterrupt

    handler = signal.getsignal(signal.SIGINT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Progress, "on_train_batch_end", interrupt)
        assert_refused(fer("train", *job, f"output_dir={output_dir}"), "fer train resume=")
    signal.signal(signal.SIGINT, handler)
    assert not finished(output_dir)
    return next(output_dir.glob("*/config.yaml")).parent


def assert_resumes_as_if_unbroken(run, job, tmp_path):
    result = fer("train", f"resume={run}")
    assert result.status == 0, result.err
    unbroken = train(tmp_path / "unbroken", *job)
    assert np.array_equal(probabilities(run), probabilities(unbroken))
    pd.testing.assert_frame_equal(pd.read_csv(run / "history.csv"), pd.read_csv(unbroken / "history.csv"))


@pytest.mark.parametrize(
    ("job", "epoch"), [(PLATEAU, 0), (PLATEAU, 4), (MUON, 2), ((*TINY_MLP, *TINY_DATA, "fold=0"), 2)]
)
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, job, epoch):
    assert_resumes_as_if_unbroken(stopped(tmp_path, job, epoch), job, tmp_path)


@pytest.mark.parametrize("stop", [subprocess.Popen.terminate, subprocess.Popen.kill])
def test_a_signal_ends_in_failure_and_loses_nothing(tmp_path, stop):
    job = (*PLATEAU, "trainer.max_epochs=30")
    command = [sys.executable, "train.py", *job, f"output_dir={tmp_path}"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(tmp_path.glob("*/last.ckpt")):
            time.sleep(0.01)
        stop(process)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert not finished(tmp_path)
    assert_resumes_as_if_unbroken(next(tmp_path.iterdir()), job, tmp_path)


def test_a_run_stopped_after_its_last_epoch_only_predicts(tmp_path):
    run = train(tmp_path, *MUON)
    (run / "metrics.json").unlink()
    assert_resumes_as_if_unbroken(run, MUON, tmp_path)


def test_a_finished_run_is_left_alone(tmp_path):
    run = train(tmp_path, *TINY_MLP, *TINY_DATA)
    before = {path: path.read_bytes() for path in run.iterdir()}
    assert "already finished" in fer("train", f"resume={run}").err
    assert {path: path.read_bytes() for path in run.iterdir()} == before


def test_the_data_may_move_and_may_not_change(tmp_path):
    path = write_csv(tmp_path / "faces.csv", fer2013_rows())
    run = stopped(tmp_path, (*TINY_CNN, f"data.path={path}"), 1)
    moved = shutil.move(path, tmp_path / "moved.csv")
    write_csv(path, fer2013_rows(147))
    assert_refused(fer("train", f"resume={run}"), "The data is not what")
    assert fer("train", f"resume={run}", f"data.path={moved}").status == 0


def test_what_cannot_be_resumed_is_refused(tmp_path):
    run = stopped(tmp_path, PLATEAU, 2)
    assert_refused(fer("train", f"resume={run}", "trainer.max_epochs=1"), "already done 2 epochs")
    assert_refused(fer("train", f"resume={tmp_path}"), "not a run folder")
    assert_refused(fer("train", f"resume={run}", "model.lr=0.5"), "model.lr=0.5 cannot apply")
    with FileLock(run / ".lock"):
        assert_refused(fer("train", f"resume={run}"), "Another job")
    (run / "last.ckpt").write_bytes(b"cut short")
    assert_refused(fer("train", f"resume={run}"), "last.ckpt is damaged")


def test_a_stored_config_runs_no_code_and_resolves_nothing(tmp_path):
    run = stopped(tmp_path, PLATEAU, 0)
    config = yaml.safe_load((run / "config.yaml").read_text())
    for change, cause in [
        ({"_target_": "os.system"}, "not part of ferlab"),
        ({"_target_": "fer.models.base.Path"}, "is not a Classifier"),
        ({"lr": "${oc.env:HOME}"}, "model.lr=${oc.env:HOME} is not valid"),
    ]:
        (run / "config.yaml").write_text(yaml.safe_dump(config | {"model": config["model"] | change}))
        assert_refused(fer("train", f"resume={run}"), cause)


def test_a_full_disk_is_named_and_keeps_the_last_checkpoint(tmp_path, monkeypatch):
    run = stopped(tmp_path, PLATEAU, 2)
    before = (run / "last.ckpt").read_bytes()

    def sync(descriptor):
        if list(run.glob(".last.ckpt.*")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", sync)
    assert_refused(fer("train", f"resume={run}"), "last.ckpt: No space left")
    assert (run / "last.ckpt").read_bytes() == before


def test_a_cross_validation_run_that_is_extended_reports_its_new_last_epoch(tmp_path):
    job = (*TINY_CNN, *TINY_DATA, "fold=0")
    run = train(tmp_path, *job)
    assert_refused(fer("train", f"resume={run}", "trainer.max_epochs=4"), "already finished")
    (run / "metrics.json").unlink()
    assert fer("train", f"resume={run}", "trainer.max_epochs=4").status == 0
    assert np.array_equal(probabilities(run), probabilities(train(tmp_path, *job, "trainer.max_epochs=4")))
