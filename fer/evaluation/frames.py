"""An evaluation's results as DataFrames. Shares are from 0 to 1."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fer.ensemble.members import Ensemble
from fer.evaluation.results import Comparison
from fer.evaluation.transfer import Transfer
from fer.runs.summary import Summary

SCORES = ("test_accuracy", "test_uar", "test_accuracy_unseen")


def models_frame(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    rows = []
    for comparison in comparisons:
        intervals = {one.model: one.interval for one in comparison.standings}
        for one in comparison.summaries:
            runs = one.model.runs
            rows.append(
                {"model": one.model.name, "data": comparison.group.title, "runs": len(runs)}
                | _numbers(
                    val_accuracy=one.val.mean,
                    **_scores(one),
                    test_accuracy_sd=one.test.deviation,
                    test_uar_sd=one.uar.deviation,
                    test_accuracy_low=intervals[one.model][0],
                    test_accuracy_high=intervals[one.model][1],
                    test_macro_f1=one.macro_f1.mean,
                    operations=one.operations,
                    predict_seconds=one.predict_seconds,
                    train_seconds=one.seconds,
                )
                | {
                    "parameters": runs[0].metrics.parameters,
                    "folder": max(runs, key=lambda run: run.predictions.only("val").accuracy or 0).folder,
                    "folders": [run.folder for run in runs],
                }
            )
    return pd.DataFrame(rows)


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
