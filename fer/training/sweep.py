"""The table that ends a sweep. Jobs leave their outcomes in files, so any launcher may run them."""

import json
import sys
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from fer.console import err, out, show_table
from fer.files import write_json
from fer.training.launch import writes_results


def record_outcome(sweep: Path, job: int, overrides: list[str], run: Path | None, fault: str | None) -> None:
    outcome = {"job": job + 1, "overrides": overrides, "run": run and str(run.absolute()), "fault": fault}
    write_json(sweep / f"job_{job:06}.json", outcome)


class SweepSummary(Callback):
    """Hydra skips this when a job raises, so jobs record their faults instead."""

    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        from fer.runs.groups import group_runs
        from fer.runs.reader import Run
        from fer.runs.summary import summarise

        if not writes_results():
            return
        paths = sorted(Path(config.hydra.sweep.dir).glob("job_*.json"))
        outcomes = [json.loads(path.read_bytes()) for path in paths]
        for group in group_runs([Run.read(Path(outcome["run"])) for outcome in outcomes if outcome["run"]]):
            show_table(group.title, [summary.row() for summary in summarise(group)])
            if len(group.models) > 1 and not group.has_validation:
                out.print("Not ranked: test folds must pick nothing. To choose, add data.validation=true.")
        if failed := [outcome for outcome in outcomes if outcome["fault"]]:
            err.print(f"\n{len(failed)} of {len(outcomes)} jobs failed:", style="red")
            for outcome in failed:
                err.print(f"  Job {outcome['job']} ({' '.join(outcome['overrides'])}): {outcome['fault']}")
            sys.exit(1)
