"""`fer evaluate`: compares finished runs, builds ensembles and writes the report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from fer.console import out, show_table
from fer.files import new_folder
from fer.hydra_app import plain, run_app
from fer.settings import Settings


class EvaluationSettings(Settings):
    output_dir: str
    members: list[str]
    ensemble: dict[str, Any]


def main(arguments: Sequence[str]) -> None:
    run_app(_task, "evaluate", arguments)


def _task(composed: DictConfig) -> None:
    # Imported here, so that help and mistyped overrides do not wait for them.
    from fer.evaluation.results import evaluate_group
    from fer.evaluation.selection import select_groups
    from fer.report.page import write_report

    settings = EvaluationSettings.checked(plain(composed))
    output_dir, method = Path(settings.output_dir).expanduser(), settings.ensemble.pop("method")
    results = [
        evaluate_group(group, method, settings.ensemble, members_named=bool(settings.members))
        for group in select_groups(output_dir, settings.members)
    ]
    folder = new_folder(output_dir, "evaluation")
    for result in results:
        show_table(result.group.title, result.model_rows())
        if result.ensembles:
            show_table("Ensembles", result.ensemble_rows())
        for note in result.notes:
            out.print(note)
        for ensemble in result.ensembles:
            members = "_".join(ensemble.names) if len(result.ensembles) > 1 else ""
            name = f"{result.group.runs[0].metrics.data}_{ensemble.method} {members}"
            ensemble.write(new_folder(folder, name, dated=False))
    out.print(f"\nReport: {write_report(results, folder)}")
