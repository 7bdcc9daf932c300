import statistics

import numpy as np
import pandas as pd
import pytest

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


def test_a_sweep_ends_with_means_and_deviations_ranked_by_validation(tmp_path):
    result = fer(
        "train", "-m", *TINY_MLP, *TINY_DATA, "model.lr=1e-05,0.05", "seed=0,1,2", f"output_dir={tmp_path}"
    )
    assert result.status == 0
    rows = [line for line in result.out.splitlines() if line.startswith("mlp")]
    assert [row.split()[1] for row in rows] == ["lr=0.05", "lr=1e-05"]
    runs = [run for run in finished(tmp_path) if "lr: 0.05" in (run / "config.yaml").read_text()]
    scores = [100 * metrics(run)["test_accuracy"] for run in runs]
    assert f"{statistics.mean(scores):.2f} ± {statistics.stdev(scores):.2f}" in rows[0]


def test_a_sweep_runs_past_failed_jobs_and_names_them(tmp_path):
    result = fer("train", *TINY_MLP, "-m", *TINY_DATA, "fold=7,0,1", f"output_dir={tmp_path}")
    assert_refused(result, "1 of 3 jobs failed", "Job 1 (", "fold=7 is out of range")
    assert sorted(metrics(run)["fold"] for run in finished(tmp_path)) == [0, 1]
    assert result.out.splitlines()[-1].split()[:3] == ["mlp", "2", "0,1"]


def test_two_processes_in_a_sweep_run_each_job_once_and_score_each_sample_once(tmp_path):
    # 143 samples leave 29 to validate on, which two processes cannot share evenly.
    job = (*TINY_CNN, "data=synthetic", "data.count=143", "trainer.accelerator=cpu", "trainer.precision=32")
    result = python(
        "train.py", "-m", *job, "trainer.devices=2", "model.lr=0.01,1e30", f"output_dir={tmp_path}"
    )
    assert_refused(result, "1 of 2 jobs failed", "turned NaN")
    assert len(list(tmp_path.glob("*/config.yaml"))) == 2
    (run,) = finished(tmp_path)
    assert metrics(run)["hardware"]["processes"] == 2
    table = predictions(run)
    assert table.id.tolist() == [str(row) for row in range(86, 143)]
    val = table[table.split == "val"]
    assert len(val) % 2
    loss = -np.mean([np.log(row[f"p_{row.label}"]) for _, row in val.iterrows()])
    during = pd.read_csv(run / "history.csv").set_index("epoch").loc[metrics(run)["reported_epoch"]]
    assert (during.val_accuracy, during.val_loss) == pytest.approx(
        (metrics(run)["val_accuracy"], loss), abs=1e-5
    )


def test_two_processes_under_torchrun_write_one_run_like_that_of_one_process(tmp_path):
    job = (*TINY_MLP, *TINY_DATA)
    launch = ("-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1", "--standalone")
    result = python(*launch, "train.py", *job, "trainer.devices=2", f"output_dir={tmp_path / 'two'}")
    assert result.status == 0, result.err
    (run,) = (tmp_path / "two").iterdir()
    np.testing.assert_allclose(probabilities(run), probabilities(train(tmp_path / "one", *job)), atol=1e-4)


def test_a_repeated_sweep_skips_what_finished_and_resumes_what_was_cut_off(tmp_path):
    sweep = ("train", "-m", *TINY_MLP, *TINY_DATA, f"output_dir={tmp_path}")
    assert fer(*sweep, "seed=0,1").status == 0
    whole, cut = sorted(finished(tmp_path), key=lambda run: metrics(run)["seed"])
    before = metrics(whole), probabilities(cut)
    (cut / "metrics.json").unlink()
    result = fer(*sweep, "seed=0,1,2")
    assert f"Skipping this job, which has finished in {whole}" in result.err
    assert f"Resuming {cut}" in result.err
    assert result.out.splitlines()[-1].split()[:2] == ["mlp", "3"]
    assert len(list(tmp_path.glob("*/config.yaml"))) == 3
    assert metrics(whole) == before[0]
    assert np.array_equal(probabilities(cut), before[1])
    for change in ("rerun=true", "model.lr=0.01"):
        assert "Skipping" not in fer(*sweep, "seed=0", change).err
    assert len(finished(tmp_path)) == 5


def test_a_repeated_sweep_trains_anew_on_data_that_has_changed(tmp_path):
    sweep = ("train", "-m", *TINY_CNN, f"data.path={tmp_path / 'faces.csv'}", f"output_dir={tmp_path}")
    for count, cut_off in ((70, False), (77, True), (84, False)):
        write_csv(tmp_path / "faces.csv", fer2013_rows(count))
        earlier = finished(tmp_path)
        result = fer(*sweep)
        assert "Skipping" not in result.err and "Resuming" not in result.err
        (run,) = set(finished(tmp_path)) - set(earlier)
        assert sum(metrics(run)["samples"].values()) == count
        if cut_off:
            (run / "metrics.json").unlink()
