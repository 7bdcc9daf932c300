"""`fer evaluate`: compares finished runs, builds ensembles and writes the report."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from omegaconf import DictConfig

from fer.cli.console import out, show_table
from fer.cli.hydra_app import plain, run_app
from fer.cli.process import lasting_imports

if TYPE_CHECKING:
    from fer.api.evaluation import Evaluation
    from fer.report.blocks import Section


def main(arguments: Sequence[str]) -> None:
    run_app(_task, "evaluate", arguments)


def _task(composed: DictConfig) -> None:
    with lasting_imports():  # here, so that help and mistyped overrides do not wait for them
        from fer.api.evaluation import run_evaluation

    show_evaluation(run_evaluation(plain(composed)))


def show_evaluation(evaluation: Evaluation) -> None:
    from fer.evaluation.verdict import verdict
    from fer.report.ensembles import asked_ensembles

    for comparison in evaluation.comparisons:
        rows = [summary.row() for summary in comparison.summaries]
        if shipped := comparison.shipped:
            rows.append(dict.fromkeys(rows[0], "–") | shipped.summary.row() | {"Runs": "–", "Seconds": "–"})
        show_table(comparison.group.title, rows)
        if any(summary.test.deviation is not None for summary in comparison.summaries):
            over = comparison.repeats if comparison.summaries[0].over == "seeds" else "folds"
            out.print(f"± is the standard deviation over {over}.")
        show_tables([asked_ensembles(comparison)])
        for text in (" ".join(verdict(comparison)), *comparison.notes):
            out.print(text)
    if evaluation.across:
        out.print(f"\n{evaluation.across.title}", style="bold")
        show_tables(evaluation.across.sections)
    out.print(f"\nReport: {evaluation.report}")


def show_tables(sections: Sequence[Section]) -> None:
    from fer.report.blocks import Table

    for table in (block for section in sections for block in section.blocks if isinstance(block, Table)):
        cells = (["–" if cell is None else str(cell) for cell in row] for row in table.rows)
        show_table(table.title, [dict(zip(table.headings, row, strict=True)) for row in cells])
