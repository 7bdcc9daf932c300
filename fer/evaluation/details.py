"""What a full report adds to a comparison: errors, curves, calibration, heat maps and the audit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fer.analysis.audit import Audit
from fer.analysis.scores import confident_mistakes, first_seed
from fer.analysis.tempering import Tempering
from fer.data.splits import Split
from fer.evaluation.at_hand import DataAtHand
from fer.evaluation.ensembling import EnsembleSurvey
from fer.evaluation.results import Comparison
from fer.evaluation.settings import ReportSettings
from fer.runs import layout
from fer.runs.clusters import samples_of
from fer.runs.fitting_plan import fitting_plans
from fer.runs.groups import Group, Model
from fer.runs.predictions import Predictions
from fer.runs.reader import Run
from fer.runs.summary import Spread

if TYPE_CHECKING:
    from fer.evaluation.heat_maps import HeatMaps


@dataclass(frozen=True)
class Errors:
    recalls: list[float | None]  # for each class, over folds and seeds
    confusion: np.ndarray  # of the first seed, as the mistakes are
    mistakes: Predictions
    pictures: np.ndarray | None

    @classmethod
    def of(cls, model: Model, data: DataAtHand, count: int) -> Errors:
        test, recalls = first_seed(model), (own.recalls for own in model.tests.values())
        means = [Spread.of(of_class).mean for of_class in zip(*recalls, strict=True)]
        wrong = confident_mistakes(test, count)
        return cls(
            means, test.confusion, wrong, data.pictures(model.runs[0], wrong.ids) if len(wrong) else None
        )


@dataclass
class Details:
    """Each mapping is by a model's name, for the first models of the ranking."""

    errors: dict[str, Errors]
    histories: dict[str, pd.DataFrame] = field(default_factory=dict)
    temperings: dict[str, Tempering] = field(default_factory=dict)
    ensembles: EnsembleSurvey | None = None
    heat_maps: HeatMaps | None = None
    audit: Audit | None = None
    suspect_pictures: np.ndarray | None = None
    missing: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, comparison: Comparison, settings: ReportSettings, data: DataAtHand) -> Details:
        group, models = comparison.group, [one.model for one in comparison.standings[: settings.models]]
        found = cls({model.name: Errors.of(model, data, settings.mistakes) for model in models})
        _, run, suspects = comparison.suspects
        if len(ids := suspects.ids[: 2 * settings.mistakes]):
            found.suspect_pictures = data.pictures(run, ids)
        if comparison.home:  # the rest is about training, and the runs' own data
            return found
        plans = fitting_plans(group)
        for model in models:
            found.temperings[model.name] = Tempering.of(model, plans)
            if whole := list(filter(_has_history, model.runs)):
                found.histories[model.name] = mean_history(whole)
            found.missing += [
                f"{model.name} has no curves from {run.folder}: its {layout.HISTORY} is lost or damaged."
                for run in model.runs
                if run not in whole
            ]
        if comparison.ensembles:
            preferred = [summary.model for summary in comparison.summaries]
            found.ensembles = EnsembleSurvey.of(group, comparison.ensembles, preferred)
        found.audit = _audit(group, data)
        image_models = [
            m for m in models if "input_size" in m.runs[0].config["model"] and data.samples(m.runs[0])
        ]
        if image_models and settings.gradcam_faces:
            from fer.evaluation.heat_maps import HeatMaps  # imports the models

            found.heat_maps = HeatMaps.of(image_models, data, settings)
            found.missing += found.heat_maps.faults
        faults = {data.faults[key] for run in group.runs if (key := run.metrics.fingerprint) in data.faults}
        lost = "no picture and no Grad-CAM" if found.audit else "no audit, no picture and no Grad-CAM"
        found.missing += [f"The data was not found, so there is {lost}. {fault}" for fault in faults]
        return found


type Findings = Mapping[Comparison, Details | None]  # without details under report.full=false


def mean_history(runs: Sequence[Run]) -> pd.DataFrame:
    """By epoch, over the epochs that every run reached."""
    epochs = pd.concat([run.history for run in runs]).astype(float).groupby("epoch")
    return epochs.mean()[epochs.size() == len(runs)]


def _has_history(run: Run) -> bool:
    try:
        return "epoch" in run.history.astype(float)
    except OSError, ValueError:
        return False


def _audit(group: Group, data: DataAtHand) -> Audit | None:
    """Of one form of the data: pictures if there are any, as they show more."""
    forms = [
        (key, own)
        for key, run in {r.metrics.fingerprint: r for r in group.runs}.items()
        if (own := data.samples(run))
    ]
    if not forms:
        return None
    fingerprint, samples = max(forms, key=lambda form: form[1].images is not None)
    runs = {run.metrics.fold: run for run in reversed(group.runs) if run.metrics.fingerprint == fingerprint}
    tables = [table for run in runs.values() if (table := samples_of(run)) is not None]
    return Audit.of(samples, [Split.named(table["split"].to_numpy()) for table in tables])
