"""`fer train`: one job, a sweep of jobs, or the rest of a stopped job."""

import gc
import shlex
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hydra.conf import HydraConf
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from fer.console import err, out, percent, show_error
from fer.errors import USER_ERRORS, FerError, describe
from fer.hydra_app import plain, run_app
from fer.memory import large_imports
from fer.training.launch import writes_results


def main(arguments: Sequence[str]) -> None:
    run_app(_task, "train", arguments)


def _task(composed: DictConfig) -> float | None:
    hydra = HydraConfig.get()
    if hydra.mode == RunMode.MULTIRUN:
        return _sweep_job(composed, hydra)
    _train(plain(composed), list(hydra.overrides.task))
    return None


def _sweep_job(composed: DictConfig, hydra: HydraConf) -> float:
    """Return the validation accuracy, which is all that a sweeper may see. A failed job has 0."""
    from fer.training.sweep import JobRecord, is_search

    sweep, overrides = Path(hydra.sweep.dir), list(hydra.overrides.task)
    record = JobRecord.open(sweep, int(hydra.job.num) + 1, overrides)
    err.print(f"Job {record.job}: {' '.join(overrides)}", style="bold")

    def note_folder(folder: Path) -> None:
        record.run = str(folder.absolute())
        record.save(sweep)

    try:
        config = plain(composed)
        if is_search(hydra):
            config["data"]["validation"] = True
        if record.run:  # requeued; the stored config came from this very job, so its classes are trusted
            config |= {"resume": record.run, "trust": [config[key]["_target_"] for key in ("model", "data")]}
            overrides = []
        metrics = _train(config, overrides, note_folder)
        if is_search(hydra) and metrics and "val_accuracy" not in metrics:
            raise FerError("A search needs validation samples, and this data has none. Add fold=0.")
        return metrics.get("val_accuracy", 0.0)
    except KeyboardInterrupt:
        err.print("That resumes one job. The sweep's later jobs have not run: start them in a new sweep.")
        raise
    except Exception as error:  # the other jobs still run
        record.fault = describe(error) if isinstance(error, USER_ERRORS) else repr(error)
        show_error(record.fault if isinstance(error, USER_ERRORS) else traceback.format_exc())
        record.save(sweep)
        return 0.0


def _train(
    config: dict[str, Any], overrides: list[str], note_folder: Callable[[Path], None] = lambda _: None
) -> dict[str, Any]:
    """Return the metrics. A process that only shares the steps has none."""
    # Imported here, so that help and mistyped overrides do not wait for PyTorch.
    from fer.runs.writer import RunWriter
    from fer.training.resume import resumed_config

    resume, trust = config.pop("resume"), config.pop("trust")
    run = RunWriter(Path(str(resume)).expanduser()) if resume else None
    if run:
        config = resumed_config(run.folder, config, overrides, trust)
        if run.finished:
            out.print(f"{run.folder} has already finished. To train on from its weights, use init_from=.")
            note_folder(run.folder)
            return run.read_metrics()

    with large_imports():
        from fer.training.job import Job

    gc.collect()  # the last job's model and tensors

    job = Job(config, run)
    if not writes_results():
        job.assist()
        return {}
    run = run or RunWriter.create(job.config)
    note_folder(run.folder)
    err.print(f"Training {config['model']['name']} on {config['data']['name']} in {run.folder}")
    try:
        with run.claimed():
            metrics = job.train(run)
    except KeyboardInterrupt:
        err.print(f"Stopped. Carry on with: fer train {shlex.quote(f'resume={run.folder}')}")
        raise
    out.print(_summary(metrics))
    return metrics


def _summary(metrics: dict[str, Any]) -> str:
    parts = [f"test {percent(metrics['test_accuracy'])}%"]
    if "val_accuracy" in metrics:
        parts.insert(0, f"validation {percent(metrics['val_accuracy'])}%")
    if metrics["seen_test_ids"] and metrics["test_accuracy_unseen"] is not None:
        parts.append(f"unseen test {percent(metrics['test_accuracy_unseen'])}%")
    return f"Accuracy: {', '.join(parts)}. Trained in {metrics['train_seconds']:.1f} s."
