"""Wang's study: maximum likelihood against neural networks on SFEW."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fer.analysis.scores import Standing
from fer.data.splits import FOLDS
from fer.evaluation.at_hand import DataAtHand
from fer.evaluation.details import Findings, mean_history
from fer.report import charts
from fer.report.blocks import NOT_MEASURED, Block, Cell, Chapter, Section, Table, fixed, percentage
from fer.runs.reader import Run
from fer.studies.jobs import Row, standings_of
from fer.studies.published import MLP_ACCURACY, MLP_EPOCHS, MLP_LOSS, WANG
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


def chapter(runs: Mapping[Row, list[Run]], data: DataAtHand, found: Findings) -> Chapter:
    table, summary = _mlp_table(runs)
    sections = [
        Section("All models", [f"The paper is {WANG}.", _overview(standings_of(runs))]),
        Section("Maximum likelihood", _repeats(runs, data)),
        Section("Perceptrons", table),
    ]
    return Chapter("Wang's study", sections, [summary])


def _overview(standings: Mapping[Row, Standing]) -> Table:
    rows, paper = [], {name: MLP_ACCURACY[hidden][-1] for hidden, name in MLPS.items()}
    for name in NAMES:
        cells: dict[str, Cell] = {"Model": name, "Paper %": fixed(paper.get(name))}
        for split, title in SPLITS.items():
            one = standings.get(row_of(name, split))
            cells[f"{title} %"] = percentage(one.accuracy) if one else NOT_MEASURED
            cells[f"95% from ({split})"] = percentage(one.interval[0]) if one else None
            cells[f"95% to ({split})"] = percentage(one.interval[1]) if one else None
            if split == "random":
                cells["Unseen clips %"] = percentage(one.summary.unseen.mean) if one else None
        rows.append(cells)
    return Table.of("All models", rows, "Test accuracy after the last epoch, as the mean of five folds.")


def _repeats(runs: Mapping[Row, list[Run]], data: DataAtHand) -> list[Block]:
    columns: dict[str, np.ndarray] = {}
    figures = []
    for split, title in SPLITS.items():
        if (own := runs.get(row_of("mlc", split))) and (samples := data.samples(own[0])) is not None:
            lines = dict(zip(("train", "test"), mlc_repeats(samples, split).T, strict=True))
            columns |= {f"{title}, {name} %": values for name, values in lines.items()}
            points = {name: (np.arange(len(values)), 100 * values) for name, values in lines.items()}
            figures.append(charts.curves(f"mlc, {title.lower()}", "Repeat", "Accuracy, %", points))
    if not columns:
        return ["Not measured."]
    values = np.column_stack(list(columns.values()))
    named = [*enumerate(values), ("mean", values.mean(axis=0))]
    rows: list[list[Cell]] = [[str(name), *map(percentage, shares)] for name, shares in named]
    caption = "Each repeat draws five new folds, with its number as the split seed."
    return [Table("mlc repeats", ["Repeat", *columns], rows, caption), figures]


def _by_epoch(runs: list[Run] | None) -> dict[int, dict[str, float]]:
    return mean_history(runs).to_dict("index") if runs else {}


def _mlp_table(runs: Mapping[Row, list[Run]]) -> tuple[list[Block], str]:
    rows, gaps = [], []
    for hidden, name in MLPS.items():
        random, film = (_by_epoch(runs.get(row_of(name, split))) for split in SPLITS)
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
    table = Table.of("MLP table", rows, "Each model is read at five points of one run a fold.", keys=2)
    return [table], summary if gaps else "The MLPs, for which the paper has figures, are not measured."
