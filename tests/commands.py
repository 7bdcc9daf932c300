"""Runs the commands as users do, and reads what they wrote with nothing of ferlab's."""

import contextlib
import gc
import io
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from fer.cli import main

ROOT = Path(__file__).parent.parent
TINY_DATA = ("data=synthetic", "data.count=140")
TINY_CNN = ("model=shallow_cnn", "model.widths=[4,8]", "model.batch_size=16", "trainer.max_epochs=2")
TINY_MLP = ("model=mlp", "model.steps=60", "model.steps_per_epoch=20", "model.lr=0.05")


class Result(NamedTuple):
    status: int
    out: str
    err: str


def fer(*arguments):
    """Run `fer` in this process, which saves the seconds of importing PyTorch."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code or 0
    gc.unfreeze()  # as the command's exit would
    return Result(status, out.getvalue(), err.getvalue())


def python(*arguments, **options):
    """Run Python in a process of its own."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=400, **{"cwd": ROOT} | options)
    return Result(done.returncode, done.stdout, done.stderr)


def train(output_dir, *overrides):
    """Return the new run's folder."""
    before = finished(output_dir)
    result = fer("train", f"output_dir='{output_dir}'", *overrides)
    assert result.status == 0, result.err
    return next(folder for folder in finished(output_dir) if folder not in before)


def evaluate(output_dir, *overrides):
    """Return the result, and the evaluation's folder."""
    before = set(output_dir.glob("*/report.html"))
    result = fer("evaluate", f"output_dir='{output_dir}'", *overrides)
    assert result.status == 0, result.err
    (report,) = set(output_dir.glob("*/report.html")) - before
    return result, report.parent


def assert_refused(result, *phrases):
    assert result.status != 0
    assert "Traceback" not in result.err
    assert "Error executing job" not in result.err
    for phrase in phrases:
        assert str(phrase) in result.err


def finished(output_dir):
    return sorted(path.parent for path in output_dir.rglob("metrics.json"))


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


def predictions(folder):
    return pd.read_csv(folder / "predictions.csv", dtype={"id": str})


def probabilities(folder):
    return predictions(folder).filter(like="p_").to_numpy()
