"""Decides whether a sample was seen in training: itself, a near copy of it, its clip or its person."""

from functools import lru_cache

import numpy as np
import pandas as pd

from fer.data.copies import HASH_DIGITS, SIDE, content_hashes, near_copies, thumbnails
from fer.data.samples import TOGETHER, Samples
from fer.data.signatures import resemble, sign

# Of a signature's 256 bits, how many may differ between near copies. Different faces differ in over 55.
SAVED_AGAIN = 15  # for FER-2013's format, whose pixels are never cut anew
CUT_AGAIN = 40  # the detector's box moves a little on each copy of a photo
SAME_PICTURE = 20  # for the whole pictures, which tell a copy even where that box has moved far


@lru_cache(maxsize=1)  # for a sweep's next job
def describe_samples(samples: Samples) -> pd.DataFrame:
    """A row of text for each sample, with all that tells it from others once the data is gone."""
    pictures = samples.images if samples.features is None else None  # ten numbers are alike by chance
    inputs = samples.features if pictures is None else pictures
    assert inputs is not None
    columns = {
        "id": samples.ids,
        "label": np.array(samples.classes)[samples.labels],
        "key": "" if samples.keys is None else samples.keys,
        **{name: samples.groups.get(name, "") for name in ("person", "clip", "film", TOGETHER)},
        "content": content_hashes(inputs),
        "file": "" if samples.file_hashes is None else samples.file_hashes.astype(f"U{HASH_DIGITS}"),
        "signature": "" if pictures is None else sign(pictures),
        "picture": "" if samples.cut_from is None else samples.cut_from,
    }
    return pd.DataFrame(columns).astype(str)


def met_before(samples: Samples, rows: np.ndarray, record: pd.DataFrame) -> np.ndarray:
    """Mark those of the rows that are in a record of other data, under any name or as near copies."""
    own = describe_samples(samples).iloc[rows]
    # Two data sets may number their people and clips alike. Only those with keys have names of their own.
    met = _shared(own, record, "content", "file", "key") | _shared(own, record[record["key"] != ""], "clip")
    record = record[record["signature"] != ""]
    if len(record) and len(own) and samples.images is not None and samples.features is None:
        bits = SAVED_AGAIN if samples.images.shape[1:] == (1, SIDE, SIDE) else CUT_AGAIN
        met |= resemble(own["signature"].tolist(), record["signature"].tolist(), bits)
        if (own["picture"] != "").any() or (record["picture"] != "").any():
            # A face that was not cut is its own whole picture.
            ours, theirs = (
                one["picture"].where(one["picture"] != "", one["signature"]) for one in (own, record)
            )
            met |= resemble(ours.tolist(), theirs.tolist(), SAME_PICTURE)
    return met


def seen_among(samples: Samples, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Mark those of the rows that a model has seen if it was trained on the others of the same data."""
    table = describe_samples(samples)
    seen = met_before(samples, rows, table.iloc[others])
    seen |= _shared(table.iloc[rows], table.iloc[others], "person", "clip")
    if len(rows) and len(others) and samples.images is not None and samples.features is None:
        small = thumbnails(samples.images)
        seen |= near_copies(small[rows], small[others])
    return seen


def _shared(own: pd.DataFrame, record: pd.DataFrame, *columns: str) -> np.ndarray:
    return np.any([own[column].isin(record[column]) & (own[column] != "") for column in columns], axis=0)
