"""`fer evaluate`: compares finished runs, builds ensembles and writes the report."""

from collections.abc import Sequence

from omegaconf import DictConfig

from fer.cli.hydra_app import plain, run_app
from fer.memory import large_imports


def main(arguments: Sequence[str]) -> None:
    run_app(_task, "evaluate", arguments)


def _task(composed: DictConfig) -> None:
    # Imported here, so that help and mistyped overrides do not wait for them.
    with large_imports():
        from fer.api.evaluation import EvaluationSettings, write_evaluation
        from fer.evaluation.selection import select_groups

    settings = EvaluationSettings.checked(plain(composed))
    groups, skipped = select_groups(settings.folder, settings.members)
    write_evaluation(groups, settings, skipped=skipped)
