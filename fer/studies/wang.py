"""Wang's study: maximum likelihood against neural networks on SFEW."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fer.analysis.published import MLP_ACCURACY, MLP_EPOCHS, MLP_LOSS, model_accuracy
from fer.analysis.scores import Standing
from fer.api.evaluation import EvaluationSettings
from fer.data.splits import FOLDS
from fer.report import charts
from fer.report.blocks import NOT_MEASURED, Block, Cell, Chapter, Section, Table, fixed, percentage
from fer.report.learning import mean_history
from fer.report.sources import Source
from fer.runs.groups import Model, group_runs
from fer.runs.reader import Run
from fer.studies.jobs import Row
from fer.studies.repeats import mlc_repeats

SPLITS = {"random": "Random folds", "film": "Folds by film"}
TOLERANCE = 4  # points within which a cell of the MLP table counts as reproduced
MLPS = {hidden: f"mlp hidden=[{','.join(map(str, hidden))}]" for hidden in MLP_ACCURACY}
NAMES = ("mlc", *MLPS.values(), "svm", "resnet_mini")


def row_of(name: str, split: str) -> Row:
    model, *settings = name.split()
    overrides = (*(f"model.{setting}" for setting in settings), f"data.split={split}")
    return Row(name, model, overrides, tuple(range(FOLDS)))


ROWS = [row_of(name, split) for name in NAMES for split in SPLITS]


def lack(row: Row, config: dict[str, Any]) -> str:
    """Every model here needs only the data."""
    return ""


def chapter(runs: Mapping[Row, list[Run]], settings: EvaluationSettings) -> Chapter:
    models = {row: Model(row.name, own) for row, own in runs.items() if own}
    sources = {
        row: Source.find(group_runs(model.runs)[0], settings.data_dir, settings.trust)
        for row, model in models.items()
    }
    table, summary = _mlp_table(models)
    sections = [
        Section("All models", [_overview(models, sources)]),
        Section("Maximum likelihood", _repeats(models, sources)),
        Section("Perceptrons", table),
    ]
    return Chapter("Wang's study", sections, [summary])


def _overview(models: Mapping[Row, Model], sources: Mapping[Row, Source]) -> Table:
    rows = []
    for name in NAMES:
        paper = models.get(row_of(name, "random"))
        cells: dict[str, Cell] = {"Model": name, "Paper %": fixed(model_accuracy(paper)) if paper else None}
        for split, title in SPLITS.items():
            row = row_of(name, split)
            one = Standing.of(models[row], sources[row].clusters) if row in models else None
            cells[f"{title} %"] = percentage(one.accuracy) if one else NOT_MEASURED
            cells[f"95% from ({split})"] = percentage(one.interval[0]) if one else None
            cells[f"95% to ({split})"] = percentage(one.interval[1]) if one else None
            if split == "random":
                cells["Unseen clips %"] = percentage(one.summary.unseen.mean) if one else None
        rows.append(cells)
    return Table.of("All models", rows, "Test accuracy after the last epoch, as the mean of five folds.")


def _repeats(models: Mapping[Row, Model], sources: Mapping[Row, Source]) -> list[Block]:
    columns: dict[str, np.ndarray] = {}
    figures = []
    for split, title in SPLITS.items():
        if (row := row_of("mlc", split)) in models and (samples := sources[row].samples) is not None:
            lines = dict(zip(("train", "test"), mlc_repeats(samples, split).T, strict=True))
            columns |= {f"{title}, {name} %": values for name, values in lines.items()}
            points = {name: (np.arange(len(values)), 100 * values) for name, values in lines.items()}
            figures.append(charts.curves(f"mlc, {title.lower()}", "Repeat", "Accuracy, %", points))
    if not columns:
        return ["Not measured."]
    values = np.column_stack(list(columns.values()))
    named = [*enumerate(values), ("mean", values.mean(axis=0))]
    rows: list[list[Cell]] = [[str(name), *map(percentage, own)] for name, own in named]
    caption = "Each repeat draws five new folds, with its number as the split seed."
    return [Table("mlc repeats", ["Repeat", *columns], rows, caption), figures]


def _by_epoch(model: Model | None) -> dict[int, dict[str, float]]:
    return mean_history(model).to_dict("index") if model else {}


def _mlp_table(models: Mapping[Row, Model]) -> tuple[list[Block], str]:
    rows, gaps = [], []
    for hidden, name in MLPS.items():
        random, film = (_by_epoch(models.get(row_of(name, split))) for split in SPLITS)
        for epoch, accuracy, loss in zip(MLP_EPOCHS, MLP_ACCURACY[hidden], MLP_LOSS[hidden], strict=True):
            ours = random.get(epoch)
            gaps += [100 * ours["test_accuracy"] - accuracy] if ours else []
            cells: dict[str, Cell] = {
                "Model": name,
                "Epochs": epoch,
                "Paper %": fixed(accuracy),
                "Random folds %": percentage(ours["test_accuracy"]) if ours else NOT_MEASURED,
                "Gap": fixed(gaps[-1], sign="+") if ours else None,
                "Folds by film %": percentage(film.get(epoch, {}).get("test_accuracy")),
                "Paper's loss": fixed(loss, 4),
                "Training loss": fixed(ours["train_loss"], 4) if ours else None,
            }
            rows.append(cells)
    near = sum(abs(gap) <= TOLERANCE for gap in gaps)
    summary = f"{near} of {len(gaps)} measured MLP cells are within {TOLERANCE} points of the paper."
    table = Table.of("MLP table", rows, "Each model is read at five points of one run a fold.")
    return [table], summary if gaps else "The MLPs, for which the paper has figures, are not measured."
