"""An evaluation's results as DataFrames. Shares are from 0 to 1."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fer.analysis.scores import Standing
from fer.ensemble.members import Ensemble
from fer.evaluation.results import Comparison
from fer.evaluation.transfer import Transfer
from fer.runs.summary import Summary

SCORES = ("test_accuracy", "test_uar", "test_accuracy_unseen")


def models_frame(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    rows = []
    for comparison in comparisons:
        standings = {one.summary.model: one for one in comparison.standings}
        rows += [_model(standings[one.model], comparison) | _runs(one) for one in comparison.summaries]
        if comparison.shipped:
            rows.append(_model(comparison.shipped, comparison) | {"runs": 0, "folder": None, "folders": []})
    return pd.DataFrame(rows)


def _model(standing: Standing, comparison: Comparison) -> dict[str, Any]:
    summary = standing.summary
    return {"model": summary.model.name, "data": comparison.group.title} | _numbers(
        val_accuracy=summary.val.mean,
        **_scores(summary),
        test_accuracy_sd=summary.test.deviation,
        test_uar_sd=summary.uar.deviation,
        test_accuracy_low=standing.interval[0],
        test_accuracy_high=standing.interval[1],
        test_macro_f1=summary.macro_f1.mean,
    )


def _runs(summary: Summary) -> dict[str, Any]:
    runs = summary.model.runs
    return _numbers(operations=summary.operations, predict_seconds=summary.predict_seconds) | {
        "train_seconds": summary.seconds,
        "parameters": runs[0].metrics.parameters,
        "runs": len(runs),
        "folder": max(runs, key=lambda run: run.predictions.only("val").accuracy or 0).folder,
        "folders": [run.folder for run in runs],
    }


def suspects_frame(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    tables = []
    for comparison in comparisons:
        own = comparison.suspects.predictions
        answers = np.array(own.classes)[own.probabilities.argmax(axis=1)]
        table = own.as_table()[["id", "split", "label"]]
        tables.append(
            table.assign(
                answer=answers, confidence=own.probabilities.max(axis=1), data=comparison.group.title
            )
        )
    return pd.concat(tables, ignore_index=True)


def ensembles_frame(comparisons: Sequence[Comparison], folders: Mapping[Ensemble, Path]) -> pd.DataFrame:
    rows = [
        {"members": one.names, "data": comparison.group.title, "method": one.method, "weights": one.weights}
        | _numbers(**one.scores)
        | {"folder": folders[one]}
        for comparison in comparisons
        for one in comparison.ensembles
    ]
    return pd.DataFrame(
        rows, columns=["members", "data", "method", "weights", "val_accuracy", *SCORES, "folder"]
    )


def transfer_frame(transfer: Transfer | None) -> pd.DataFrame:
    rows = [
        {"model": model, "trained_on": group.title, "tested_on": name} | _numbers(**_scores(outcome.summary))
        for (group, model), row in (transfer.rows.items() if transfer else ())
        for name, outcome in row.items()
    ]
    return pd.DataFrame(rows, columns=["model", "trained_on", "tested_on", *SCORES])


def _scores(summary: Summary) -> dict[str, float | None]:
    return dict(zip(SCORES, (summary.test.mean, summary.uar.mean, summary.unseen.mean), strict=True))


def _numbers(**values: float | None) -> dict[str, Any]:
    """NaN keeps a column numeric, even if no row has a value."""
    return {name: float("nan") if value is None else value for name, value in values.items()}
