"""What a run's weights have been trained on, through any number of `init_from=`."""

import pandas as pd

from fer.runs import layout
from fer.runs.reader import Run
from fer.runs.sample_table import COLUMNS, read_samples


def all_samples(run: Run) -> pd.DataFrame:
    """Those of the run and of the runs behind it, as far as they are known."""
    tables = [pd.DataFrame(columns=COLUMNS, dtype=str) if run.samples is None else run.samples]
    if any(earlier.recorded for earlier in run.metrics.lineage):
        tables.append(read_samples(run.folder / layout.INHERITED))
    table = pd.concat(tables, ignore_index=True)
    return table[table["split"] != ""].drop_duplicates(["split", "content", "file", "key", "signature"])


def trained_on(run: Run) -> pd.DataFrame:
    table = all_samples(run)
    return table[table["split"] == "train"]
