"""`fer.evaluate`: from finished runs to tables, ensembles and a report."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from fer.api.calls import public
from fer.api.configs import compose_config
from fer.api.overrides import from_keywords
from fer.errors import FerError
from fer.evaluation.results import GroupResult, evaluate_group
from fer.evaluation.selection import select_groups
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


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `fer.evaluate` found. Accuracies and other shares are from 0 to 1.

    Attributes:
        report: The page `report.html`.
        table: A row for each model, the best on validation first. `folders` lists the model's runs,
            and `folder` is the one that did best on validation, which `fer.export` takes.
        ensembles: A row for each ensemble, with its `folder`, which `fer.export` takes too.
    """

    report: Path
    table: pd.DataFrame
    ensembles: pd.DataFrame
    results: list[GroupResult] = field(repr=False)
    answers: list[str] = field(repr=False)

    @property
    def folder(self) -> Path:
        return self.report.parent


@public
def evaluate(
    *overrides: str,
    members: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    config_dir: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Evaluation:
    """Compare finished runs, build ensembles and write the report, as `fer evaluate` does.

        evaluation = fer.evaluate(ensemble="average")
        fer.export(evaluation.table.folder[0], "best.onnx")

    Args:
        overrides: Settings as on the command line.
        members: Runs, run folders or models' names. By default, every finished run under `output_dir`.
        config_dir: A folder of your own configs, as with `--config-dir`.
        settings: Settings as keywords. `report={"full": False}` is `"report.full=false"`.

    Raises:
        FerError: For a wrong setting, or if there is no finished run.
    """
    named = [members] if isinstance(members, str | os.PathLike) else list(members)
    typed = [*from_keywords(settings | {"members": named}), *overrides]
    return run_evaluation(compose_config("evaluate", typed, Path(config_dir) if config_dir else None))


def run_evaluation(config: dict[str, Any]) -> Evaluation:
    settings = EvaluationSettings.checked(config)
    groups, skipped = select_groups(settings.folder, settings.members)
    return write_evaluation(groups, settings, skipped=skipped)


def write_evaluation(
    groups: Sequence[Group],
    settings: EvaluationSettings,
    opening: Sequence[Chapter] = (),
    skipped: Sequence[str] = (),
) -> Evaluation:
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
    ensembles = []
    for result, chapter in zip(results, chapters, strict=True):
        for fault in chapter.missing:
            warn(fault)
        for ensemble in result.ensembles:
            members = "_".join(ensemble.names) if len(result.ensembles) > 1 else ""
            name = f"{result.group.runs[0].metrics.data}_{ensemble.method} {members}"
            ensemble.write(own := new_folder(folder, name, dated=False))
            scores = {f"{split}_accuracy": ensemble.accuracy(split).mean for split in ("val", "test")}
            about = {"data": result.group.title, "members": ensemble.names, "method": ensemble.method}
            ensembles.append(about | scores | {"weights": ensemble.weights, "folder": own})
        if settings.data:
            for run in result.group.runs:
                run.predictions.write(new_folder(folder, run.folder.name, dated=False) / layout.PREDICTIONS)
    models = [
        {
            "model": one.model.name,
            "data": result.group.title,
            "val_accuracy": one.val.mean,
            "test_accuracy": one.test.mean,
            "folder": max(one.model.runs, key=lambda run: run.predictions.only("val").accuracy or 0).folder,
            "folders": [run.folder for run in one.model.runs],
        }
        for result in results
        for one in result.summaries
    ]
    report = write_report([*opening, *chapters], skipped, folder)
    answers = [" ".join(chapter.answer) for chapter in chapters]
    table = pd.DataFrame(models).astype({"val_accuracy": float})
    return Evaluation(report, table, pd.DataFrame(ensembles), results, answers)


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
