"""`fer evaluate`: compares finished runs, builds ensembles and writes the report."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from omegaconf import DictConfig

from fer.cli.console import out, show_table
from fer.cli.hydra_app import plain, run_app
from fer.cli.process import lasting_imports

if TYPE_CHECKING:
    from fer.api.evaluation import Evaluation


def main(arguments: Sequence[str]) -> None:
    run_app(_task, "evaluate", arguments)


def _task(composed: DictConfig) -> None:
    with lasting_imports():  # here, so that help and mistyped overrides do not wait for them
        from fer.api.evaluation import run_evaluation

    show_evaluation(run_evaluation(plain(composed)))


def show_evaluation(evaluation: Evaluation) -> None:
    for result, answer in zip(evaluation.results, evaluation.answers, strict=True):
        show_table(result.group.title, result.model_rows())
        if result.ensembles:
            show_table("Ensembles", result.ensemble_rows())
        for text in filter(None, [answer, *result.notes]):
            out.print(text)
    out.print(f"\nReport: {evaluation.report}")
