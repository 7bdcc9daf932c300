"""Sweeps on Hydra's plugins, and jobs on several nodes."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import joblib
import numpy as np
import pytest
import yaml

from tests.commands import (
    ROOT,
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

UNTUNED = ("model=mlp", "model.steps=60")
RATES = "model.lr=tag(log,interval(1e-6,1e-1))"


def test_joblib_shares_out_the_cores_and_names_failed_jobs(tmp_path):
    free = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    job = (*TINY_CNN, *TINY_DATA, "fold=0,1,9", f"output_dir={tmp_path / 'a b [é]'}")
    result = python("train.py", "launcher=joblib", "hydra.launcher.n_jobs=2", *job, env=free)
    assert_refused(result, "1 of 3 jobs failed", "fold=9 is out of range")
    threads = [metrics(run)["hardware"]["threads"] for run in finished(tmp_path)]
    assert len(threads) == 2
    assert max(threads) <= max(joblib.cpu_count() // 2, 1)
    assert result.out.splitlines()[-1].split()[:3] == ["shallow_cnn", "2", "0,1"]


@pytest.mark.skipif(sys.platform != "linux", reason="finds the job's process in /proc")
def test_a_job_that_submitit_requeues_resumes_in_its_folder(tmp_path):
    job = (*TINY_MLP, *TINY_DATA, "model.steps=2000")
    command = [
        sys.executable,
        "train.py",
        "-m",
        "hydra/launcher=submitit_local",
        *job,
        f"output_dir={tmp_path}",
    ]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as sweep:
        while sweep.poll() is None and not list(tmp_path.glob("*/last.ckpt")):
            time.sleep(0.01)
        os.kill(last_descendant(sweep.pid), signal.SIGUSR2)  # SLURM's warning that time is up
        table = sweep.stdout.read()
    assert sweep.returncode == 0
    assert "mlp" in table
    assert "Requeued" in next(tmp_path.rglob("*_log.out")).read_text()
    (run,) = (path.parent for path in tmp_path.glob("*/config.yaml"))
    assert np.array_equal(probabilities(run), probabilities(train(tmp_path / "unbroken", *job)))


def last_descendant(process):
    children = (ROOT / f"/proc/{process}/task/{process}/children").read_text().split()
    return last_descendant(int(children[-1])) if children else process


def test_slurms_config_requeues_and_needs_slurm(tmp_path, monkeypatch):
    launcher = yaml.safe_load(fer("train", "launcher=slurm", "--cfg", "hydra").out)["hydra"]["launcher"]
    assert launcher["max_num_timeout"] > 0
    monkeypatch.setenv("PATH", str(tmp_path))
    assert_refused(fer("train", "launcher=slurm", f"output_dir={tmp_path}"), "no SLURM")


@pytest.mark.parametrize("search", [["search=optuna"], ["-m", "hydra/sweeper=optuna"]])
def test_optuna_seeks_the_highest_validation_accuracy(tmp_path, data_dir, search):
    job = (*UNTUNED, f"data_dir={data_dir}", RATES, f"output_dir={tmp_path / 'a b'}")
    result = fer("train", *search, "hydra.sweeper.n_trials=5", *job)
    assert result.status == 0, result.err
    scores = [metrics(run)["val_accuracy"] for run in finished(tmp_path)]  # SFEW has no such split unasked
    found = yaml.safe_load(next(tmp_path.rglob("optimization_results.yaml")).read_text())
    assert len(scores) == 5
    assert found["best_value"] == max(scores) > min(scores)


def test_a_search_in_sqlite_carries_on_where_it_stopped(tmp_path):
    storage = f"sqlite:///{(tmp_path / 'search.db').as_posix()}"
    job = ("search=optuna", *UNTUNED, *TINY_DATA, RATES, f"output_dir={tmp_path}", "hydra.sweeper.n_trials=2")
    job += (f"hydra.sweeper.storage={storage}", "hydra.sweeper.study_name=rates")
    for _ in range(2):  # in processes of their own, as Optuna leaves its connections open
        result = python("train.py", *job)
        assert result.status == 0, result.err
        assert "Warning" not in result.err
    with closing(sqlite3.connect(tmp_path / "search.db")) as database:
        values = [value for (value,) in database.execute("select value from trial_values")]
    assert sorted(values) == sorted(metrics(run)["val_accuracy"] for run in finished(tmp_path))
    assert len(values) == 4


def test_a_search_outlives_failed_trials_and_picks_no_fold(tmp_path):
    search = ("train", "search=optuna", *UNTUNED, *TINY_DATA, f"output_dir={tmp_path}")
    assert_refused(fer(*search), "nothing to search")
    assert_refused(fer(*search, RATES, "fold=0,1"), "easiest fold")
    assert_refused(fer(*search, RATES, "model.lr=0.1"), "both a range and one value")
    assert_refused(fer(*search, "model.lr=-1,0.01", "hydra.sweeper.n_trials=6"), "of 6 jobs failed")
    assert finished(tmp_path)


def test_two_nodes_under_torchrun_write_one_run(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--master-addr=127.0.0.1"]
    job = ["model=fast_cnn", "model.widths=[8,16]", *TINY_DATA, "trainer.max_epochs=2", "trainer.num_nodes=2"]
    job += ["trainer.accelerator=cpu", f"output_dir={tmp_path}"]
    nodes = [
        subprocess.Popen(
            [*launch, f"--master-port={port}", f"--node-rank={rank}", "train.py", *job], cwd=ROOT
        )
        for rank in (0, 1)
    ]
    try:
        assert [node.wait(200) for node in nodes] == [0, 0]
    finally:
        for node in nodes:
            node.terminate()
    (run,) = tmp_path.iterdir()
    assert json.loads((run / "metrics.json").read_text())["hardware"]["processes"] == 2
    assert predictions(run).id.tolist() == [str(row) for row in range(84, 140)]
