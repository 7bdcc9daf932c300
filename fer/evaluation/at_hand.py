"""The data behind runs, where it can still be found."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fer.data.copies import picture
from fer.data.samples import Samples
from fer.errors import FerError
from fer.memory import large_imports
from fer.runs.joining import split_name
from fer.runs.reader import Run
from fer.training.building import load_data, with_samples


@dataclass
class DataAtHand:
    """Reads each data set once, and only if it is asked for."""

    data_dir: str | None
    trust: Sequence[str]
    found: dict[str, Samples | None] = field(default_factory=dict)  # by fingerprint
    recovered: dict[object, Run] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)  # why it was not

    def up_to_date(self, run: Run) -> Run:
        """Give a run of format 1 its table of samples, and today's count of those that were seen."""
        if run.metrics.format_version > 1:
            return run
        if (key := (run.metrics.fingerprint, run.metrics.fold, split_name(run))) not in self.recovered:
            self.recovered[key] = with_samples(run, self.data_dir, self.trust)
        if (like := self.recovered[key]).recovered is None:
            return run
        update = like.metrics.model_dump(include={"framing", "seen_test_ids"})
        return replace(run, recovered=like.recovered, metrics=run.metrics.model_copy(update=update))

    def samples(self, run: Run) -> Samples | None:
        if (key := run.metrics.fingerprint) not in self.found:
            with large_imports():
                import fer.data.datamodule  # noqa: F401

            try:
                self.found[key] = load_data(run, self.data_dir, self.trust).samples
            except FerError as error:
                self.found[key] = None
                self.faults[key] = str(error)
        return self.found[key]

    def pictures(self, run: Run, ids: np.ndarray) -> np.ndarray | None:
        if (samples := self.samples(run)) is None or samples.images is None:
            return None
        return samples.images[pd.Index(samples.ids).get_indexer(pd.Index(ids))]


def reframed(image: np.ndarray, size: int, grey: bool) -> np.ndarray:
    """A sample at the size and in the colours that a model takes, as `fer predict` would give it."""
    from fer.imaging.pictures import to_square  # slow to import

    return to_square(np.asarray(picture(image).convert("RGB")), size, grey=grey)
