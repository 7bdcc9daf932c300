"""`fer train`: one job, a sweep of jobs, or the rest of a stopped job."""

import json
import shlex
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hydra.conf import HydraConf
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from fer.cli.console import err, out, show_error
from fer.cli.hydra_app import plain, run_app
from fer.cli.process import lasting_imports
from fer.errors import USER_ERRORS, FerError, describe
from fer.formatting import percent
from fer.runs import layout
from fer.settings import flatten
from fer.training.launch import launcher


def main(arguments: Sequence[str]) -> None:
    run_app(_task, "train", arguments)


def _task(composed: DictConfig) -> float | None:
    hydra = HydraConfig.get()
    if hydra.mode == RunMode.MULTIRUN:
        return _sweep_job(composed, hydra)
    folders: list[Path] = []
    try:
        _train(plain(composed), list(hydra.overrides.task), folders.append, reuse=False)
    except KeyboardInterrupt:
        for folder in folders:
            err.print(f"Stopped. Carry on with: fer train {shlex.quote(f'resume={folder}')}")
        raise
    return None


def _sweep_job(composed: DictConfig, hydra: HydraConf) -> float:
    """Return the validation accuracy, which is all that a sweeper may see. A failed job has 0."""
    from fer.cli.sweep import JobRecord, is_search

    sweep, overrides = Path(hydra.sweep.dir), list(hydra.overrides.task)
    record = JobRecord.open(sweep, int(hydra.job.num) + 1, overrides)
    err.print(f"Job {record.job}: {' '.join(overrides)}", style="bold")

    def note_folder(folder: Path) -> None:
        record.run = str(folder.absolute())
        record.save(sweep, composed.trainer)

    try:
        config = plain(composed)
        if is_search(hydra):
            config["data"]["validation"] = True
        if record.run:  # requeued; the stored config came from this very job, so its classes are trusted
            targets = [value for key, value in flatten(config).items() if key.endswith("._target_")]
            config |= {"resume": record.run, "trust": targets}
            overrides = []
        # Processes on several nodes might not find the same earlier runs.
        metrics = _train(config, overrides, note_folder, reuse=not launcher(config["trainer"]))
        if is_search(hydra) and metrics and "val_accuracy" not in metrics:
            raise FerError("A search needs validation samples, and this data has none. Add fold=0.")
        return metrics.get("val_accuracy", 0.0)
    except KeyboardInterrupt:
        err.print("Stopped. Run the same sweep again to carry it on.")
        raise
    except Exception as error:  # the other jobs still run
        record.fault = describe(error) if isinstance(error, USER_ERRORS) else repr(error)
        show_error(record.fault if isinstance(error, USER_ERRORS) else traceback.format_exc())
        record.save(sweep, composed.trainer)
        return 0.0


def _train(
    config: dict[str, Any], overrides: list[str], on_folder: Callable[[Path], None], reuse: bool
) -> dict[str, Any]:
    """Return the metrics. A process that only shares the steps has none."""
    with lasting_imports():  # here, so that help and mistyped overrides do not wait for PyTorch
        import fer.training.job  # noqa: F401
        from fer.api.training import run_job

    if not (folder := run_job(config, overrides, reuse=reuse, on_folder=on_folder)):
        return {}
    metrics = json.loads((folder / layout.METRICS).read_bytes())
    out.print(_summary(metrics))
    return metrics


def _summary(metrics: dict[str, Any]) -> str:
    parts = [f"test {percent(metrics['test_accuracy'])}%"]
    if "val_accuracy" in metrics:
        parts.insert(0, f"validation {percent(metrics['val_accuracy'])}%")
    if "test_uar" in metrics:
        parts.append(f"test UAR {percent(metrics['test_uar'])}%")
    if metrics["seen_test_ids"] and metrics["test_accuracy_unseen"] is not None:
        parts.append(f"unseen test {percent(metrics['test_accuracy_unseen'])}%")
    return f"Accuracy: {', '.join(parts)}. Trained in {metrics['train_seconds']:.1f} s."
