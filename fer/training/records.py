"""What a run stores about its samples."""

import numpy as np
import pandas as pd

from fer.data.copies import HASH_DIGITS, content_hashes
from fer.data.samples import Samples
from fer.data.splits import Split
from fer.runs.sample_table import GROUPS


def sample_table(samples: Samples, split: Split) -> pd.DataFrame:
    inputs = samples.features if samples.images is None else samples.images
    assert inputs is not None
    splits = np.full(len(samples), "", "U5")
    for name, positions in split._asdict().items():
        splits[positions] = name
    columns = {
        "id": samples.ids,
        "split": splits,
        "label": np.array(samples.classes)[samples.labels],
        "key": "" if samples.keys is None else samples.keys,
        **{name: samples.groups.get(name, "") for name in GROUPS},
        "content": content_hashes(inputs),
        "file": "" if samples.file_hashes is None else samples.file_hashes.astype(f"U{HASH_DIGITS}"),
    }
    return pd.DataFrame(columns).astype(str)
