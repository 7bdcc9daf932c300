"""What the stored predictions of one group of runs show. None of it needs the data or a checkpoint."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from fer.analysis.differences import Difference, compare
from fer.analysis.scores import Standing, likely_wrong_labels, rank
from fer.ensemble.members import Ensemble
from fer.evaluation.ensembling import build_ensembles
from fer.runs import layout
from fer.runs.groups import HARDWARE, Group, Model, data_of, each_sample_once
from fer.runs.predictions import Predictions
from fer.runs.reader import Run
from fer.runs.summary import Summary, summarise


class Variant(NamedTuple):
    summary: Summary
    settings: dict[str, Any]  # those in which the variants of one model differ
    change: float | None  # in test accuracy, from the variant that was trained first


class Suspects(NamedTuple):
    judge: str
    run: Run  # whose ids these are
    predictions: Predictions


@dataclass(frozen=True, eq=False)
class Comparison:
    group: Group
    ensembles: list[Ensemble]
    notes: list[str]  # on what was scored, and on the ensembles
    home: Group | None = None  # the runs as they were trained, if `group` has them scored on other data
    tested_on: str = ""  # that data's name
    shipped: Standing | None = None  # the shipped model, untrained, on the same test samples

    @classmethod
    def of(cls, group: Group, ensemble: dict[str, Any], members_named: bool) -> Comparison:
        ensembles, notes = build_ensembles(group, ensemble, members_named)
        return cls(group, ensembles, [*_joining_notes(group), *notes])

    @property
    def repeats(self) -> str:
        """What a model's spread is over. On other data every fold sits the same test, as seeds do."""
        return "runs" if self.home and self.home.folds != [None] else "seeds"

    @property
    def doubts(self) -> list[str]:
        if self.group.clusters.known is not None:
            return []
        return [
            f"These runs have no readable {layout.SAMPLES}, as those of format 1 have none unless their "
            "data is "
            "found. So intervals, tests and fits take samples as independent, even if they share a clip or "
            "a person."
        ]

    @cached_property
    def summaries(self) -> list[Summary]:
        """By validation accuracy."""
        return summarise(self.group)

    @cached_property
    def standings(self) -> list[Standing]:
        """By test accuracy."""
        return rank(self.summaries, self.group)

    @cached_property
    def differences(self) -> list[Difference]:
        return compare([standing.model for standing in self.standings], self.group)

    @cached_property
    def suspects(self) -> Suspects:
        """As the ensemble sees them, or else the model that is best on validation."""
        if self.ensembles:
            judge, folds = "the ensemble", self.ensembles[0].predictions
            # By the ids of a member that has pictures, if another reads a table.
            model = max(self.ensembles[0].members.models, key=lambda one: bool(one.runs[0].metrics.framing))
        else:
            model = max((one.model for one in self.summaries), key=lambda one: len(one.folds))
            judge, folds = model.name, {fold: model.predictions(fold) for fold in model.folds}
        named = [replace(own, ids=model.runs_on(fold)[0].predictions.ids) for fold, own in folds.items()]
        return Suspects(judge, model.runs[0], likely_wrong_labels(each_sample_once(named)))

    @property
    def ablations(self) -> dict[str, list[Variant]]:
        """For each `model=` that was trained with several settings."""
        summaries, families = {one.model: one for one in self.summaries}, self.group.families.items()
        return {name: _variants([summaries[model] for model in own]) for name, own in families if own[1:]}


def differing(settings: Sequence[dict[str, Any]]) -> list[str]:
    keys = dict.fromkeys(key for own in settings for key in own)
    return [key for key in keys if any(own.get(key) != settings[0].get(key) for own in settings)]


def _variants(summaries: Sequence[Summary]) -> list[Variant]:
    settings, first = [one.model.settings | _hardware(one.model) for one in summaries], summaries[0]
    apart = differing(settings)
    return [
        Variant(
            one,
            {key: own.get(key) for key in apart},
            (one.test.mean or 0) - (first.test.mean or 0)
            if one is not first and one.model.folds == first.model.folds
            else None,
        )
        for one, own in zip(summaries, settings, strict=True)
    ]


def _hardware(model: Model) -> dict[str, str]:
    used = [run.metrics.hardware for run in model.runs]
    return {key: ", ".join(sorted({str(one.get(key)) for one in used})) for key in HARDWARE}


def _joining_notes(group: Group) -> list[str]:
    lost = {
        run: run.metrics.samples["test"] - len(test)
        for model in group.models
        for run, test in model.tests.items()
    }
    if len({run.metrics.fingerprint for run in group.runs}) == 1 and not any(lost.values()):
        return []
    note = f"The runs are joined on the {group.test_samples:,} test samples that they share."
    by_data: dict[str, dict[int | None, int]] = defaultdict(dict)
    for run, count in lost.items():
        folds = by_data[data_of(run)]
        folds[run.metrics.fold] = max(count, folds.get(run.metrics.fold, 0))
    counts = [f"{count:,} of {data}" for data, folds in by_data.items() if (count := sum(folds.values()))]
    return [f"{note} That leaves out {' and '.join(counts)}." if counts else note]
