"""How often FER+'s voters overturn the FER-2013 labels that an evaluation doubts most.

Usage: python -m benchmarks.labels OUTPUT_DIR VOTES_CSV
after: fer train model=fast_cnn trainer.max_epochs=5 trainer.check_val_every_n_epoch=5 output_dir=OUTPUT_DIR
"""

import sys

import numpy as np
import pandas as pd

import fer
from benchmarks.timing import save
from fer.classes import meaning


def overturned(rows: pd.DataFrame, votes: pd.DataFrame) -> dict[str, float]:
    """A label is overturned if another answer has more votes."""
    own = votes.iloc[rows.id.astype(int)].to_numpy()
    lost = own[np.arange(len(rows)), votes.columns.get_indexer(rows.label)] < own.max(axis=1)
    return {"labels": len(rows), "overturned": round(float(lost.mean()), 4)}


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    votes = pd.read_csv(sys.argv[2]).iloc[:, 2:].rename(columns=meaning)
    found = fer.evaluate("report.full=false", output_dir=sys.argv[1])
    held_out = pd.read_csv(found.table.folder[0] / "predictions.csv")
    save(
        "labels",
        "fer2013",
        {"doubted": overturned(found.suspects, votes), "all": overturned(held_out, votes)},
    )
