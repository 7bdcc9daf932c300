"""`samples.csv`: a row for each sample that a run read, with what tells it from others."""

from pathlib import Path

import pandas as pd

from fer.errors import FerError
from fer.files import write_text

GROUPS = ("person", "clip", "film", "together")
COLUMNS = ("id", "split", "label", "key", *GROUPS, "content", "file")


def write_samples(path: Path, table: pd.DataFrame) -> None:
    write_text(path, table.to_csv(index=False, lineterminator="\n"))


def read_samples(path: Path) -> pd.DataFrame:
    """Every cell is text, and is empty where nothing is known."""
    try:
        return pd.read_csv(path, dtype=str, na_filter=False)[list(COLUMNS)]
    except (KeyError, ValueError) as error:
        raise FerError(f"{path} is damaged. Restore it, or train again.") from error
