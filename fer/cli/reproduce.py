"""`fer reproduce wang|song`: trains what a study lacks, and writes its report."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fer.api.configs import compose_config
from fer.api.evaluation import write_evaluation
from fer.api.overrides import key_of
from fer.cli.console import err
from fer.cli.evaluate import show_evaluation, show_tables
from fer.errors import FerError
from fer.evaluation.at_hand import DataAtHand
from fer.evaluation.details import Findings
from fer.evaluation.settings import EvaluationSettings
from fer.report.blocks import Chapter
from fer.runs.groups import Group, group_runs
from fer.runs.reader import Run
from fer.studies import song, wang
from fer.studies.jobs import PLACES, Row, complete, overrides_for

STUDIES = {"wang": wang, "song": song}
FOR_EVALUATION = ("output_dir", "data_dir", "report", "ensemble")
FIXED = ("model", "data", "fold", "experiment", "resume", "data.split")


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="fer reproduce", description="Reproduce a paper's study.")
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("overrides", nargs="*", help="as for `fer train`, for each model with that setting")
    parser.add_argument("--only", metavar="MODEL,...", help="train only these; finished runs still join")
    asked = parser.parse_intermixed_args(arguments)
    study, typed = STUDIES[asked.study], list(asked.overrides)
    if "output_dir" not in map(key_of, typed):
        typed.append(f"output_dir=outputs/{asked.study}")
    evaluation = [one for one in typed if key_of(one).split(".")[0] in FOR_EVALUATION]
    settings = EvaluationSettings.checked(compose_config("evaluate", evaluation))

    models = list(dict.fromkeys(row.model for row in study.ROWS))
    chosen = asked.only.split(",") if asked.only else models
    if unknown := sorted(set(chosen) - set(models)):
        raise FerError(f"--only {unknown[0]} is no model of this study. Choose from {', '.join(models)}.")
    plan = {row: overrides_for(row, typed) for row in study.ROWS}
    for override in typed:
        if key_of(override) in FIXED or not any(override in own for own in (evaluation, *plan.values())):
            raise FerError(f"{override} is not a setting that this study can change. Remove it.")

    runs, gaps, data = {}, {}, DataAtHand(settings.data_dir, settings.trust)
    for row, overrides in plan.items():
        lack = study.lack(row, compose_config("train", overrides))
        runs[row] = list(
            map(data.up_to_date, complete(row, overrides, may_train=row.model in chosen and not lack))
        )
        if not runs[row]:
            gaps[row.name] = lack or "It is not among --only."
    for name, cause in gaps.items():
        err.print(f"{name} is not measured. {cause}")
    groups = _groups(runs)
    if not groups:
        raise FerError("No model of the study could be trained. Supply what is missing, or widen --only.")
    changes = [one for one in typed if one not in evaluation and key_of(one) not in PLACES]

    def opening(found: Findings) -> Chapter:
        chapter = study.chapter(runs, data, found)
        show_tables(chapter.sections)
        return replace(
            chapter,
            answer=[*chapter.answer, *[f"The study was changed by {' '.join(changes)}."] * bool(changes)],
        )

    show_evaluation(write_evaluation(groups, settings, data, opening))


def _groups(runs: Mapping[Row, list[Run]]) -> list[Group]:
    """With each model named as in the study's own tables."""
    names = {run.folder: row.name for row, own in runs.items() for run in own}
    return [
        replace(group, models=[replace(model, name=names[model.runs[0].folder]) for model in group.models])
        for group in group_runs(run for own in runs.values() for run in own)
    ]
