"""`fer train`: one job, a sweep of jobs, or the rest of a stopped job."""

import gc
import shlex
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from fer.console import err, out, percent, show_error
from fer.errors import USER_ERRORS, describe
from fer.hydra_app import plain, run_app
from fer.memory import large_imports
from fer.training.launch import writes_results


def main(arguments: Sequence[str]) -> None:
    run_app(_task, "train", arguments)


def _task(composed: DictConfig) -> float | None:
    """Return the validation accuracy, which is all that a sweeper may see."""
    hydra = HydraConfig.get()
    overrides = list(hydra.overrides.task)
    if hydra.mode != RunMode.MULTIRUN:
        _train(plain(composed), overrides)
        return None

    from fer.training.sweep import record_outcome

    err.print(f"Job {int(hydra.job.num) + 1}: {' '.join(overrides)}", style="bold")
    folder, metrics, fault = None, None, None
    try:
        folder, metrics = _train(plain(composed), overrides)
    except KeyboardInterrupt:
        err.print("That resumes one job. The sweep's later jobs have not run: start them in a new sweep.")
        raise
    except Exception as error:  # the other jobs still run
        fault = describe(error) if isinstance(error, USER_ERRORS) else repr(error)
        show_error(fault if isinstance(error, USER_ERRORS) else traceback.format_exc())
    if writes_results():
        record_outcome(Path(hydra.sweep.dir), int(hydra.job.num), overrides, folder, fault)
    return metrics.get("val_accuracy") if metrics else None


def _train(config: dict[str, Any], overrides: list[str]) -> tuple[Path | None, dict[str, Any] | None]:
    # Imported here, so that help and mistyped overrides do not wait for PyTorch.
    from fer.runs.writer import RunWriter
    from fer.training.resume import resumed_config

    resume, trust = config.pop("resume"), config.pop("trust")
    run = RunWriter(Path(str(resume)).expanduser()) if resume else None
    if run:
        config = resumed_config(run.folder, config, overrides, trust)
        if run.finished:
            out.print(f"{run.folder} has already finished. To train on from its weights, use init_from=.")
            return run.folder, None

    with large_imports():
        from fer.training.job import Job

    gc.collect()  # the last job's model and tensors

    job = Job(config, run)
    if not writes_results():
        job.assist()
        return None, None
    run = run or RunWriter.create(job.config)
    err.print(f"Training {config['model']['name']} on {config['data']['name']} in {run.folder}")
    try:
        with run.claimed():
            metrics = job.train(run)
    except KeyboardInterrupt:
        err.print(f"Stopped. Carry on with: fer train {shlex.quote(f'resume={run.folder}')}")
        raise
    out.print(_summary(metrics))
    return run.folder, metrics


def _summary(metrics: dict[str, Any]) -> str:
    parts = [f"test {percent(metrics['test_accuracy'])}%"]
    if "val_accuracy" in metrics:
        parts.insert(0, f"validation {percent(metrics['val_accuracy'])}%")
    if metrics["seen_test_ids"] and metrics["test_accuracy_unseen"] is not None:
        parts.append(f"unseen test {percent(metrics['test_accuracy_unseen'])}%")
    return f"Accuracy: {', '.join(parts)}. Trained in {metrics['train_seconds']:.1f} s."
