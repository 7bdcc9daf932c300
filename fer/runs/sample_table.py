"""`samples.csv`: a row for each sample that a run read, with what tells it from others."""

from pathlib import Path

import pandas as pd

from fer.errors import FerError
from fer.files import write_text

GROUPS = ("person", "clip", "film", "together")
COLUMNS = ["id", "split", "label", "key", *GROUPS, "content", "file", "signature", "picture"]


def write_samples(path: Path, table: pd.DataFrame) -> None:
    write_text(path, table[COLUMNS].to_csv(index=False, lineterminator="\n"))


def read_samples(path: Path) -> pd.DataFrame:
    """Every cell is text, and is empty where nothing is known."""
    try:
        table = pd.read_csv(path, dtype=str, na_filter=False)
        table = table.assign(picture=table.get("picture", ""))[COLUMNS]
        if not (table["signature"] + table["picture"]).str.fullmatch("([0-9a-f]{64})*").all():
            raise ValueError("a row is cut short")
    except (KeyError, ValueError, FileNotFoundError) as error:
        raise FerError(f"{path} is missing or damaged. Restore it, or train again.") from error
    return table
