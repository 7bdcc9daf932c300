"""An evaluation's folder: its ensembles and its report, with the main tables shown in the terminal."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fer.cli.console import out, show_table
from fer.errors import FerError
from fer.evaluation.results import GroupResult, evaluate_group
from fer.feedback import warn
from fer.files import new_folder
from fer.memory import large_imports
from fer.report.blocks import Block, Chapter, Section, Table
from fer.report.page import write_report
from fer.report.sources import ReportSettings
from fer.runs import layout
from fer.runs.groups import Group
from fer.settings import Settings


class EvaluationSettings(Settings):
    output_dir: str
    members: list[str]
    ensemble: dict[str, Any]
    data: dict[str, Any] | None = None  # another data set to test on
    data_dir: str | None
    trust: list[str]
    report: ReportSettings

    @property
    def folder(self) -> Path:
        return Path(self.output_dir).expanduser()


def write_evaluation(
    groups: Sequence[Group],
    settings: EvaluationSettings,
    opening: Sequence[Chapter] = (),
    skipped: Sequence[str] = (),
) -> None:
    """`opening` stands before the groups' own chapters. `skipped` says which runs were damaged."""
    _check_layers(groups, settings.report)
    options = dict(settings.ensemble)
    method = options.pop("method")

    def evaluate(group: Group) -> GroupResult:
        return evaluate_group(group, method, options, bool(settings.members))

    # Everything is computed first, so that a wrong setting leaves no folder.
    if settings.data:
        results, chapters = _elsewhere(groups, evaluate, settings.data, settings)
    else:
        results = list(map(evaluate, groups))
        chapters = [_chapter(result, settings) for result in results]
    folder = new_folder(settings.folder, "evaluation")
    for result, chapter in zip(results, chapters, strict=True):
        show_table(result.group.title, result.model_rows())
        if result.ensembles:
            show_table("Ensembles", result.ensemble_rows())
        for note in filter(None, [" ".join(chapter.answer), *result.notes]):
            out.print(note)
        for fault in chapter.missing:
            warn(fault)
        for ensemble in result.ensembles:
            members = "_".join(ensemble.names) if len(result.ensembles) > 1 else ""
            name = f"{result.group.runs[0].metrics.data}_{ensemble.method} {members}"
            ensemble.write(new_folder(folder, name, dated=False))
        if settings.data:
            for run in result.group.runs:
                run.predictions.write(new_folder(folder, run.folder.name, dated=False) / layout.PREDICTIONS)
    out.print(f"\nReport: {write_report([*opening, *chapters], skipped, folder)}")


def _elsewhere(
    groups: Sequence[Group],
    evaluate: Callable[[Group], GroupResult],
    data: dict[str, Any],
    settings: EvaluationSettings,
) -> tuple[list[GroupResult], list[Chapter]]:
    with large_imports():
        from fer.evaluation.elsewhere import UnfitError, score_elsewhere, with_weights  # imports PyTorch
        from fer.report.chapter import chapter_elsewhere

    results, chapters, faults = [], [], []
    for group in with_weights(groups, settings.trust):
        try:
            result, samples = score_elsewhere(evaluate(group), data, settings.data_dir, settings.trust)
        except UnfitError as error:
            faults.append(str(error))
        else:
            results.append(result)
            chapters.append(chapter_elsewhere(result, samples, settings.report))
    if not results:
        raise FerError(" ".join(["No run can be tested on this data.", *faults]))
    for fault in faults:
        warn(f"Left out. {fault}")
    return results, chapters


def _check_layers(groups: Sequence[Group], settings: ReportSettings) -> None:
    models = [model for group in groups for model in group.models]
    known = {name for model in models for name in (model.name, model.runs[0].metrics.model)}
    if unknown := sorted(set(settings.layers) - known):
        raise FerError(
            f"report.layers.{unknown[0]} names no model. The models are: {'; '.join(sorted(known))}."
        )


def _chapter(result: GroupResult, settings: EvaluationSettings) -> Chapter:
    if settings.report.full:
        with large_imports():
            from fer.report.chapter import full_chapter  # imports matplotlib

        return full_chapter(result, settings.report, settings.data_dir, settings.trust)
    blocks: list[Block] = [
        Table.of("Ranking", result.model_rows(), "± is the deviation over folds and seeds.")
    ]
    if result.ensembles:
        blocks.append(Table.of("Ensembles", result.ensemble_rows()))
    return Chapter(result.group.title, [Section("Ranking", [*blocks, *result.notes])])
