"""The report's settings, and the data behind a group of runs where it can still be found."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from fer.analysis.held_out import Clusters
from fer.data.samples import Samples
from fer.data.splits import Split
from fer.errors import FerError
from fer.memory import large_imports
from fer.runs.groups import Fold, Group
from fer.settings import Settings
from fer.training.building import load_data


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
    def find(cls, group: Group, data_dir: str | None, trust: Sequence[str]) -> Source:
        with large_imports():
            import fer.data.datamodule  # noqa: F401

        try:
            loaded = {fold: load_data(group.run_on(fold), data_dir, trust) for fold in group.folds}
        except FerError as error:
            return cls(fault=str(error))
        data, splits = loaded[group.folds[0]], {fold: own.split for fold, own in loaded.items()}
        return cls(data.samples, splits, Clusters.in_data(data.samples, data.options.split))

    def images(self, ids: np.ndarray) -> np.ndarray | None:
        if self.samples is None or self.samples.images is None:
            return None
        return self.samples.images[pd.Index(self.samples.ids).get_indexer(pd.Index(ids))]
