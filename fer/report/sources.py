"""The report's settings, and the data behind a group of runs where it can still be found."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from fer.analysis.held_out import Clusters
from fer.data.samples import Samples
from fer.data.splits import Split
from fer.errors import USER_ERRORS, describe
from fer.memory import large_imports
from fer.runs.groups import Fold, Group
from fer.runs.objects import load_data
from fer.settings import Settings


class ReportSettings(Settings):
    full: bool
    mistakes: NonNegativeInt
    gradcam_faces: NonNegativeInt
    layers: dict[str, str]


@dataclass(frozen=True)
class Source:
    samples: Samples | None = None
    splits: dict[Fold, Split] = field(default_factory=dict)
    clusters: Clusters = field(default_factory=Clusters)
    fault: str = ""  # why there are no samples

    @classmethod
    def find(cls, group: Group, data_dir: str | None, trust: Sequence[str]) -> "Source":
        """Look under `data_dir`, or else where the runs found it, and then in the usual place."""
        with large_imports():
            import fer.data.datamodule  # noqa: F401

        stored, usual = group.runs[0].config.get("data_dir", "data"), os.environ.get("FER_DATA_DIR", "data")
        faults = []
        for place in [data_dir] if data_dir else dict.fromkeys([stored, usual]):
            try:
                loaded = {fold: load_data(group.run_on(fold), Path(place), trust) for fold in group.folds}
            except USER_ERRORS as error:
                faults.append(describe(error))
                continue
            data = loaded[group.folds[0]]
            splits = {fold: own.split for fold, own in loaded.items()}
            return cls(data.samples, splits, Clusters.in_data(data.samples, data.options.split))
        return cls(fault=faults[0])

    def images(self, ids: np.ndarray) -> np.ndarray | None:
        if self.samples is None or self.samples.images is None:
            return None
        return self.samples.images[pd.Index(self.samples.ids).get_indexer(pd.Index(ids))]
