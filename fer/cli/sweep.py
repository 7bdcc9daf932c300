"""A sweep's start, its jobs' records and its table. The records are files, so any launcher may run a job."""

import shutil
import sys
from pathlib import Path
from typing import Any, Self, cast

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig
from pydantic import BaseModel

from fer.cli.console import err, out, show_error, show_table
from fer.files import write_json
from fer.runs import layout
from fer.training.launch import writes_results


class JobRecord(BaseModel):
    job: int
    overrides: list[str]
    run: str | None = None  # known from the job's start, so that a requeued job finds its folder
    fault: str | None = None

    @classmethod
    def open(cls, sweep: Path, job: int, overrides: list[str]) -> Self:
        record = cls(job=job, overrides=overrides)
        if record._path(sweep).exists():
            earlier = cls.model_validate_json(record._path(sweep).read_bytes())
            if earlier.overrides == overrides and earlier.run and Path(earlier.run, layout.CONFIG).exists():
                record.run = earlier.run
        return record

    def save(self, sweep: Path, trainer: DictConfig) -> None:
        if writes_results(cast(Any, trainer)):
            write_json(self._path(sweep), self.model_dump())

    def _path(self, sweep: Path) -> Path:
        return sweep / f"job_{self.job:06}.json"


def is_search(hydra: Any) -> bool:
    return "direction" in hydra.sweeper


class SweepSummary(Callback):
    """Hydra skips the end when a job raises, so jobs record their faults instead."""

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        if fault := _why_not(config.hydra):
            show_error(fault)
            sys.exit(1)  # Hydra turns a callback's exceptions into warnings

    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        from fer.runs import layout
        from fer.runs.groups import group_runs
        from fer.runs.reader import Run
        from fer.runs.summary import summarise

        if not writes_results(config.trainer):
            return
        paths = sorted(Path(config.hydra.sweep.dir).glob("job_*.json"))
        jobs = [JobRecord.model_validate_json(path.read_bytes()) for path in paths]
        folders = [Path(job.run) for job in jobs if job.run and not job.fault]
        # A job that was stopped has no fault, and no metrics either.
        for group in group_runs([Run.read(one) for one in folders if (one / layout.METRICS).exists()]):
            show_table(group.title, [summary.row() for summary in summarise(group)])
            if len(group.models) > 1 and not group.has_validation:
                out.print("Not ranked: test folds must pick nothing. To choose, add data.validation=true.")
        if failed := [job for job in jobs if job.fault]:
            err.print(f"\n{len(failed)} of {len(jobs)} jobs failed:", style="red")
            for job in failed:
                err.print(f"  Job {job.job} ({' '.join(job.overrides)}): {job.fault}")
            sys.exit(1)


def _why_not(hydra: DictConfig) -> str | None:
    if hydra.launcher._target_.endswith("SlurmLauncher") and not shutil.which("srun"):
        return "This machine has no SLURM (srun). Start the sweep on a login node, or use launcher=joblib."
    if not is_search(hydra):
        return None
    if "maximize" not in str(hydra.sweeper.direction):
        return "A search scores jobs by validation accuracy. Give hydra.sweeper.direction=maximize."
    overrides = OverridesParser.create().parse_overrides(list(hydra.overrides.task))
    searched = {one.key_or_group for one in overrides if one.is_sweep_override()}
    ranges = set(hydra.sweeper.get("params") or ())
    if fixed := (searched | ranges) & {one.key_or_group for one in overrides if not one.is_sweep_override()}:
        return f"{fixed.pop()} has both a range and one value, so it would not be searched. Remove one."
    searched |= ranges
    if splits := searched & {"fold", "data.split", "data.split_seed"}:
        return f"A search would only find the easiest {splits.pop()}. Give it one value."
    if not searched and not hydra.sweeper.get("custom_search_space"):
        return "There is nothing to search. Give a range, as in 'model.lr=tag(log,interval(1e-4,1e-1))'."
    return None
