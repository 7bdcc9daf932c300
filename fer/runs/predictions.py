"""`predictions.csv`: each held-out sample's probabilities."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fer.errors import FerError
from fer.files import write_text

AS_TEXT = csv.ConvertOptions(column_types=dict.fromkeys(("id", "split", "label"), "string"))


@dataclass(frozen=True, eq=False)
class Predictions:
    classes: tuple[str, ...]
    ids: np.ndarray
    splits: np.ndarray  # "val" or "test"
    labels: np.ndarray  # positions in `classes`
    probabilities: np.ndarray  # sample, class

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def hits(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1) == self.labels

    @property
    def accuracy(self) -> float | None:
        return float(self.hits.mean()) if len(self) else None

    @property
    def confusion(self) -> np.ndarray:
        """Rows are true classes, and columns predicted ones."""
        count = len(self.classes)
        cells = self.labels * count + self.probabilities.argmax(axis=1)
        return np.bincount(cells, minlength=count**2).reshape(count, count)

    @property
    def recalls(self) -> list[float | None]:
        """A class with no samples has none."""
        return [float(row[at] / row.sum()) if row.any() else None for at, row in enumerate(self.confusion)]

    @property
    def uar(self) -> float | None:
        """The unweighted average recall, in which each class counts the same."""
        return fmean(recall for recall in self.recalls if recall is not None) if len(self) else None

    @property
    def macro_f1(self) -> float | None:
        """A class with no samples counts only if it was predicted."""
        counts = self.confusion
        sizes = counts.sum(axis=0) + counts.sum(axis=1)
        return fmean(2 * counts.diagonal()[sizes > 0] / sizes[sizes > 0]) if len(self) else None

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(
            self.classes, self.ids[rows], self.splits[rows], self.labels[rows], self.probabilities[rows]
        )

    def only(self, split: str) -> Self:
        return self.take(self.splits == split)

    def without(self, ids: Collection[str]) -> Self:
        return self.take(~pd.Index(self.ids).isin(ids))

    @classmethod
    def concatenate(cls, parts: Sequence[Predictions]) -> Self:
        names = ("ids", "splits", "labels", "probabilities")
        return cls(parts[0].classes, *(np.concatenate([getattr(p, name) for p in parts]) for name in names))

    def as_table(self) -> pd.DataFrame:
        table = pd.DataFrame(
            {"id": self.ids, "split": self.splits, "label": np.array(self.classes)[self.labels]}
        )
        table[[f"p_{name}" for name in self.classes]] = self.probabilities
        return table

    def write(self, path: Path) -> None:
        write_text(path, self.as_table().to_csv(index=False, float_format="%.9g", lineterminator="\n"))

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with path.open(
                "rb"
            ) as file:  # several times as fast as pandas, which tells with hundreds of runs
                table = csv.read_csv(file, None, csv.ParseOptions(newlines_in_values=True), AS_TEXT)
            columns = [column for column in table.column_names if column.startswith("p_")]
            classes = tuple(column.removeprefix("p_") for column in columns)
            labels = pc.index_in(table["label"], pa.array(classes, pa.string()))
            probabilities = np.column_stack([table[column].cast(pa.float64()) for column in columns])
            if labels.null_count or len(table["id"].unique()) < len(table):
                raise ValueError("an unknown label or a repeated id")
            if not np.allclose(probabilities.sum(axis=1), 1, atol=1e-3) or (probabilities < 0).any():
                raise ValueError("a row is not a probability")
            ids, splits = (table[column].to_numpy().astype(str) for column in ("id", "split"))
            return cls(classes, ids, splits, labels.to_numpy().astype(np.intp), probabilities)
        except (KeyError, ValueError, pa.ArrowException) as error:
            raise FerError(f"{path} is damaged ({str(error).strip()}).") from error
