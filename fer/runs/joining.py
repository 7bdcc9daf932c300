"""Which runs can be compared, and the held-out samples that they share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fer.runs.clusters import samples_of
from fer.runs.exposure import SFEW
from fer.runs.identity import recipe
from fer.runs.reader import Run

LEAST_SHARED = 0.9  # of the held-out samples; with fewer, joining would change each run's own figures


def split_name(run: Run) -> str:
    if run.metrics.fold is None:
        return "its own splits"
    data = run.config["data"]
    parts = ["random folds" if data.get("split") == "random" else f"folds by {data.get('split')}"]
    if data.get("split_seed"):
        parts.append(f"split seed {data['split_seed']}")
    if data.get("validation"):
        parts.append("with a validation fold")
    return ", ".join(parts)


def comparable_sets(runs: Sequence[Run]) -> list[list[Run]]:
    """Keep the order of the runs, within the sets and among them."""
    sets: list[list[Run]] = []
    # A run with `init_from=` may hold out other samples than the rest, so the rest say what the samples are.
    for run in sorted(runs, key=lambda run: bool(run.config.get("init_from"))):
        if own := next((own for own in sets if _joins(run, own)), None):
            own.append(run)
        else:
            sets.append([run])
    order = {run: position for position, run in enumerate(runs)}
    return sorted((sorted(own, key=order.__getitem__) for own in sets), key=lambda own: order[own[0]])


def on_shared_samples(runs: Sequence[Run], classes: tuple[str, ...]) -> list[Run]:
    """Give one fold's runs the same samples in the same order. Each keeps its own ids for them."""
    positions = np.array([_positions(run, runs[0]) for run in runs])
    joined = []
    for run, rows in zip(runs, positions[:, (positions >= 0).all(axis=0)], strict=True):
        own = run.predictions.take(rows)
        columns = np.array([own.classes.index(name) for name in classes])
        labels, probabilities = np.argsort(columns)[own.labels], own.probabilities[:, columns]
        own = replace(own, classes=classes, labels=labels, probabilities=probabilities)
        joined.append(replace(run, predictions=own))
    return joined


def _joins(run: Run, others: Sequence[Run]) -> bool:
    forms = {other.metrics.fingerprint: other for other in others}.values()
    if split_name(run) != split_name(others[0]) or not all(_has_source_of(run, other) for other in forms):
        return False
    like = next((other for other in others if other.metrics.fold == run.metrics.fold), None)
    if like is None:
        return True
    return int((_positions(run, like) >= 0).sum()) >= LEAST_SHARED * max(
        len(run.predictions), len(like.predictions)
    )


def _has_source_of(run: Run, other: Run) -> bool:
    """Whether both read the same samples, if perhaps in two forms, such as SFEW's table and its frames."""
    names = {run.metrics.data, other.metrics.data}
    if set(run.predictions.classes) != set(other.predictions.classes) or (len(names) > 1 and names - SFEW):
        return False
    if run.metrics.fingerprint == other.metrics.fingerprint:
        return True
    if _data_settings(run) == _data_settings(other):  # so the files have changed, or are other files
        return False
    # Without the tables of samples, ids must do. Only in published data do they stand for one face.
    if samples_of(run) is None or samples_of(other) is None:
        return names == {"ferplus"} or names <= SFEW - {"sfew_pca"}
    return True


def _data_settings(run: Run) -> dict[str, Any]:
    return {key: value for key, value in recipe(run.config).items() if key.startswith("data.")}


def _positions(run: Run, like: Run) -> np.ndarray:
    """For each of `like`'s samples its row in `run`, or -1."""
    own, theirs = run.predictions, like.predictions
    same_form = run.metrics.fingerprint == like.metrics.fingerprint
    if same_form and np.array_equal(own.ids, theirs.ids) and np.array_equal(own.splits, theirs.splits):
        return np.arange(len(own))
    by_table = not same_form and samples_of(run) is not None and samples_of(like) is not None
    return _identities(run, by_table).get_indexer(_identities(like, by_table))


def _identities(run: Run, by_table: bool) -> pd.Index:
    own = run.predictions
    names = pd.Series(own.ids)
    if by_table and run.samples is not None:
        rows = run.samples.set_index("id").reindex(own.ids).reset_index()
        origin = rows["file"].mask(rows["file"] == "", rows["content"])
        names = rows["key"] if run.metrics.data in SFEW else names + "/" + origin
    repeats = names.groupby(names, dropna=False).cumcount()  # a table may list one frame twice
    return pd.MultiIndex.from_arrays([names, repeats, own.splits, np.array(own.classes)[own.labels]])
