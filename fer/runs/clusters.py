"""Held-out samples that succeed and fail together, and so count as one in intervals, tests and fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fer.errors import FerError
from fer.runs.reader import Run

type Fold = int | None  # None is the data's own split
UNITS = {"film": "film", "person": "person", "clip": "clip", "together": "set of near copies"}


@dataclass(frozen=True)
class Clusters:
    unit: str | None  # what a cluster is; none where each sample stands alone
    numbers: dict[Fold, np.ndarray]  # each prediction's cluster; a clip has one number in all folds
    known: list[str] | None  # the kinds of group that the data names; none if no run has a table of samples

    @classmethod
    def of(cls, folds: Mapping[Fold, Sequence[Run]]) -> Clusters:
        """Link the samples that share a person, a clip or a near copy, and under folds by film a film."""
        tables = [_held_out_rows(runs) for runs in folds.values()]
        table = pd.concat(tables, ignore_index=True).reindex(columns=list(UNITS)).replace("", None)
        by_film = next(iter(folds.values()))[0].config["data"].get("split") == "film"
        numbers, unit = np.arange(len(table)), None
        for column in list(UNITS)[0 if by_film else 1 :]:
            groups, _ = pd.factorize(table[column])
            linked = _link(numbers, groups)
            unit = unit or (None if np.array_equal(linked, numbers) else UNITS[column])
            numbers = linked
        parts = np.split(numbers, np.cumsum([len(one) for one in tables])[:-1])
        known = [column for column in UNITS if table[column].notna().any()]
        return cls(
            unit, dict(zip(folds, parts, strict=True)), known if all(one.shape[1] for one in tables) else None
        )


def samples_of(run: Run) -> pd.DataFrame | None:
    """None also where the table is damaged, as the run's predictions are still good."""
    try:
        return run.samples
    except FerError:
        return None


def _held_out_rows(runs: Sequence[Run]) -> pd.DataFrame:
    for run in runs:
        if (table := samples_of(run)) is not None:
            return table.set_index("id").reindex(run.predictions.ids)
    return pd.DataFrame(index=runs[0].predictions.ids)


def _link(numbers: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Merge the clusters that share a group, where -1 is no group. Clusters are numbered as they appear."""
    if len(rows := np.flatnonzero(groups >= 0)) == groups.max() + 1:
        return numbers
    from scipy.sparse import coo_array  # slow to import
    from scipy.sparse.csgraph import connected_components

    firsts = rows[np.unique(groups[rows], return_index=True)[1]][groups[rows]]
    links = coo_array((np.ones(len(rows)), (numbers[rows], numbers[firsts])), (numbers.max() + 1,) * 2)
    return pd.factorize(connected_components(links, directed=False)[1][numbers])[0]
