"""What a CPU can show of clusters, GPUs and Apple's processors."""

import os
import socket
import subprocess
import sys

import numpy as np
import pytest
import timm
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from fer.api.configs import compose_config
from fer.models.fast_cnn import FastCNN
from fer.models.mlc import MLC
from fer.models.svm import SVM
from fer.training import hardware
from fer.training.trainer import SharedBatchNorm, TrainerSettings, build_trainer
from tests.commands import ROOT, TINY_CNN, TINY_DATA, finished, metrics, probabilities, python, train

JOB = (*TINY_CNN, *TINY_DATA, "trainer.accelerator=cpu")
SLURM = {"SLURM_JOB_ID": "7", "SLURM_JOB_NAME": "faces", "SLURM_NODELIST": "127.0.0.1", "SLURM_NODEID": "0"}


def task(rank, tasks):
    numbers = {"SLURM_PROCID": rank, "SLURM_LOCALID": rank, "SLURM_NTASKS": tasks, "SLURM_STEP_ID": 0}
    return (
        SLURM | {name: str(value) for name, value in numbers.items()} | {"SLURM_NTASKS_PER_NODE": str(tasks)}
    )


@pytest.mark.parametrize("place", [task(0, 1), task(3, 4), SLURM | {"SLURM_NTASKS": "4"}])
def test_under_slurm_a_job_of_one_device_writes_its_run_and_resumes_no_stray(tmp_path, monkeypatch, place):
    plain = train(tmp_path, *JOB)
    (train(tmp_path, *JOB, "seed=1") / "last.ckpt").copy(tmp_path / "hpc_ckpt_1.ckpt")
    monkeypatch.chdir(tmp_path)
    for name, value in place.items():
        monkeypatch.setenv(name, value)
    assert np.array_equal(probabilities(train(tmp_path, *JOB)), probabilities(plain))


def test_one_slurm_task_spawns_a_process_for_each_device(tmp_path):
    result = python(
        "train.py", *JOB, "trainer.devices=2", f"output_dir={tmp_path}", env=os.environ | task(0, 1)
    )
    assert [
        line for line in result.err.splitlines() if not line.startswith("Training") and "%" not in line
    ] == []
    assert [metrics(run)["hardware"]["processes"] for run in finished(tmp_path)] == [2]


@pytest.mark.parametrize("launcher", ["torchrun", "srun"])
def test_a_launchers_processes_share_one_run_and_leave_nothing_else(tmp_path, launcher):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = str(server.getsockname()[1])
    job, here = [str(ROOT / "train.py"), *JOB], {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    starts = [([*torchrun, f"--master-port={port}", *job], {})]
    if launcher == "srun":
        starts = [([*job, "trainer.devices=2"], task(rank, 2) | here) for rank in (0, 1)]
    processes = [subprocess.Popen([sys.executable, *a], cwd=tmp_path, env=os.environ | e) for a, e in starts]
    try:
        assert not any(process.wait(200) for process in processes)
    finally:
        for process in processes:
            process.terminate()
    (run,) = (tmp_path / "outputs").iterdir()
    assert metrics(run)["hardware"]["processes"] == 2
    assert set(tmp_path.rglob("*.ckpt")) == {run / "best.ckpt", run / "last.ckpt"}


@pytest.mark.parametrize(("devices", "strategy"), [([1], None), ("1,", None), ([0, 1], "ddp_spawn")])
def test_a_list_of_one_gpu_spawns_no_process(tmp_path, monkeypatch, devices, strategy):
    monkeypatch.setattr("fer.training.trainer.Trainer", dict)
    settings = TrainerSettings(**compose_config("train", [])["trainer"] | {"devices": devices})
    assert build_trainer(settings, FastCNN(classes=["a", "b"]), tmp_path, [], []).get("strategy") == strategy


def test_shared_batch_norm_keeps_timms_activations():
    network, pixels = timm.create_model("test_efficientnet").eval(), torch.randn(2, 3, 32, 32)
    expected, shared = network(pixels), SharedBatchNorm().apply(network)
    assert any(isinstance(layer, torch.nn.SyncBatchNorm) for layer in shared.modules())
    torch.testing.assert_close(SharedBatchNorm().revert(shared)(pixels), expected)


@pytest.mark.parametrize("model", [MLC, SVM])
def test_a_model_in_float64_stays_off_mps(monkeypatch, model):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    module, settings = model(classes=["a", "b"], features=2), compose_config("train", [])["trainer"]
    assert TrainerSettings(**settings).on_this_machine(module).accelerator == "cpu"
    assert hardware.device_for(module).type == "cpu"
    assert hardware.device_for(FastCNN(classes=["a", "b"])).type == "mps"


def test_an_image_model_computes_nothing_in_float64(tmp_path):
    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, arguments=(), options=None):
            result = function(*arguments, **options or {})
            types_seen.add(getattr(result, "dtype", None))
            return result

    types_seen = set()
    recipe = (
        "model.augment.mixup=1",
        "model.augment.blur=0.1",
        "model.class_weights=balanced",
        "model.balance=1",
    )
    with Watch():
        train(tmp_path, "model.widths=[4,4]", *recipe, *TINY_DATA, "trainer.max_epochs=1")
    assert torch.float32 in types_seen
    assert torch.float64 not in types_seen
