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
from fer.evaluation.at_hand import DataAtHand
from fer.evaluation.details import Details, Findings
from fer.evaluation.frames import ensembles_frame, models_frame, suspects_frame, transfer_frame
from fer.evaluation.results import Comparison
from fer.evaluation.selection import select_groups
from fer.evaluation.settings import EvaluationSettings, ReportSettings
from fer.evaluation.transfer import Transfer
from fer.feedback import note, warn
from fer.files import new_folder
from fer.memory import large_imports
from fer.parallel import background_pool
from fer.report.blocks import Chapter
from fer.report.chapter import chapter_of
from fer.report.page import write_report
from fer.report.transfer import transfer_chapter
from fer.runs import layout
from fer.runs.groups import Group
from fer.training.building import check_trust


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `fer.evaluate` found. Accuracies and other shares are from 0 to 1.

    Attributes:
        report: The page `report.html`.
        table: A row for each model. Within each `data`, the best on validation comes first. `folders` lists
            the model's runs, and `folder` is the one that did best on validation, which `fer.export` takes.
            The shipped model's row, if there is one, comes last and has neither.
        ensembles: A row for each ensemble, with its `folder`, which `fer.export` takes too.
        transfer: With `test_on=` or `data=`, a row for each model and each data set that it was tested on.
        suspects: The held-out samples whose labels are most likely wrong, the worst first.
    """

    report: Path
    table: pd.DataFrame = field(repr=False)
    ensembles: pd.DataFrame = field(repr=False)
    transfer: pd.DataFrame = field(repr=False)
    suspects: pd.DataFrame = field(repr=False)
    comparisons: list[Comparison] = field(repr=False)
    across: Chapter | None = field(repr=False)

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
    evaluation = run_evaluation(compose_config("evaluate", typed, Path(config_dir) if config_dir else None))
    for comparison in evaluation.comparisons:
        for text in comparison.notes:
            note(f"{comparison.group.title}: {text}")
    return evaluation


def run_evaluation(config: dict[str, Any]) -> Evaluation:
    settings = EvaluationSettings.checked(config)
    data = DataAtHand(settings.data_dir, settings.trust)
    groups, skipped = select_groups(settings.folder, settings.members, data)
    return write_evaluation(groups, settings, data, skipped=skipped)


def write_evaluation(
    groups: Sequence[Group],
    settings: EvaluationSettings,
    data: DataAtHand,
    opening: Callable[[Findings], Chapter] | None = None,
    skipped: Sequence[str] = (),
) -> Evaluation:
    """`opening` makes a chapter to stand before the groups' own. `skipped` says which runs were damaged."""
    known = {name for group in groups for model in group.models for name in model.aliases}
    if unknown := sorted(set(settings.report.layers) - known):
        raise FerError(
            f"report.layers.{unknown[0]} names no model. The models are: {'; '.join(sorted(known))}."
        )

    # Everything is computed first, so that a wrong setting leaves no folder.
    transfer = _transfer(groups, settings, data)
    if transfer and settings.data:
        comparisons = [trial.comparison for trial in transfer.trials if trial.asked]
    else:
        comparisons = [Comparison.of(group, settings.ensemble, bool(settings.members)) for group in groups]
    details, chapters = {}, []
    for comparison in comparisons:
        comparison, details[comparison], chapter = _chapter(comparison, settings.report, data)
        chapters.append(chapter)
    comparisons = list(details)
    for fault in dict.fromkeys(text for chapter in chapters for text in chapter.missing):
        warn(fault)
    across = transfer_chapter(transfer) if transfer else None
    whole = [*([opening(details)] if opening else []), *chapters, *([across] if across else [])]

    folder, folders = new_folder(settings.folder, "evaluation"), {}
    for comparison in comparisons:
        for ensemble in comparison.ensembles:
            members = "_".join(ensemble.names) if comparison.ensembles[1:] else ""
            name = f"{comparison.group.runs[0].metrics.data}_{ensemble.method} {members}"
            folders[ensemble] = new_folder(folder, name, dated=False)
            ensemble.write(folders[ensemble])
        for run in comparison.group.runs if comparison.home else ():
            run.predictions.write(new_folder(folder, run.folder.name, dated=False) / layout.PREDICTIONS)
    report = write_report(whole, [*skipped, *(transfer.skipped if transfer else ())], folder)
    frames = (
        models_frame(comparisons),
        ensembles_frame(comparisons, folders),
        transfer_frame(transfer),
        suspects_frame(comparisons),
    )
    return Evaluation(report, *frames, comparisons, across)


def _chapter(
    comparison: Comparison, settings: ReportSettings, data: DataAtHand
) -> tuple[Comparison, Details | None, Chapter]:
    if not settings.full:
        return comparison, None, chapter_of(comparison, None)
    with large_imports():
        from fer.evaluation.shipped import score_shipped  # imports PyTorch
        from fer.report import drawn  # imports matplotlib

    details = Details.of(comparison, settings, data)
    with background_pool() as pool:  # charts take one core, so the shipped model answers meanwhile
        scored = score_shipped(comparison, data, pool) if settings.shipped else lambda: comparison
        further = drawn.sections(comparison, details)
        whole = scored()
    return whole, details, chapter_of(whole, details, further)


def _transfer(groups: Sequence[Group], settings: EvaluationSettings, data: DataAtHand) -> Transfer | None:
    configs = [_data_config(name, groups, settings.trust) for name in dict.fromkeys(settings.test_on)]
    if not (configs := [*configs, *filter(None, [settings.data])]):
        return None
    with large_imports():
        from fer.evaluation.elsewhere import score_elsewhere  # imports PyTorch

    found = score_elsewhere(groups, configs, settings, data)
    for fault in found.skipped:
        warn(fault)
    if settings.data and not any(trial.asked for trial in found.trials):
        raise FerError(" ".join(["No run can be tested on this data.", *found.left_out]))
    for fault in found.left_out:
        warn(f"Left out. {fault}")
    return found


def _data_config(name: str, groups: Sequence[Group], trust: Sequence[str]) -> dict[str, Any]:
    """The data of a run, read as that run read it, or else a config's name, or else a path."""
    for run in (run for group in groups for run in group.runs):
        if run.metrics.data == name != "folder":
            check_trust(run.folder, run.config, trust, "data")
            return run.config["data"]
    try:
        return compose_config("evaluate", list(from_keywords({"data": name})))["data"]
    except FerError:
        if not Path(name).expanduser().exists():
            raise
        return compose_config("evaluate", ["data=folder"])["data"] | {"path": name}
