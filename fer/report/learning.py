"""Loss and accuracy by epoch."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from fer.report import charts
from fer.report.blocks import Block, Figure, Missing, Section
from fer.runs import layout
from fer.runs.groups import Model
from fer.runs.reader import Run


def mean_history(model: Model) -> pd.DataFrame:
    """By epoch, over the epochs that every run reached."""
    epochs = pd.concat([run.history for run in model.runs]).astype(float).groupby("epoch")
    return epochs.mean()[epochs.size() == len(model.runs)]


def _has_history(run: Run) -> bool:
    try:
        return "epoch" in run.history.astype(float)
    except OSError, ValueError:
        return False


def curves(models: Sequence[Model]) -> Section:
    figures: dict[str, list[Figure]] = {"loss": [], "accuracy": []}
    notes: list[Block] = []
    for model in models:
        lost = [run for run in model.runs if not _has_history(run)]
        notes += [
            Missing(f"{model.name} has no curves from {run.folder}: its {layout.HISTORY} is lost or damaged.")
            for run in lost
        ]
        if len(lost) == len(model.runs):
            continue
        history = mean_history(replace(model, runs=[run for run in model.runs if run not in lost]))
        if len(history) < 2:
            notes.append(f"{model.name} was fitted in one step or one epoch, so it has no curves.")
            continue
        for measure, label, scale in (("loss", "Loss", 1), ("accuracy", "Accuracy, %", 100)):
            columns = [column for column in history if column.endswith(f"_{measure}")]
            points = {
                column.split("_")[0]: history[column].dropna() for column in columns
            }  # some skip epochs
            lines = {name: (values.index, scale * values) for name, values in points.items()}
            figures[measure].append(
                charts.curves(f"{measure.title()} of {model.name}", "Epoch", label, lines)
            )
    lead = (
        "Means over folds and seeds. Training figures are taken with augmentation and dropout on. Held-out "
        "ones use a single view, so they can end below a ranking that averages flips and crops."
    )
    if any(model.folds != [None] for model in models):
        lead += " A test fold's curve is only shown: cross-validation reports the last epoch."
    return Section("Curves", [lead, *figures.values(), *notes])
