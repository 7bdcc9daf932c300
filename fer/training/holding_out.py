"""Keeps what a model is trained on, now or before `init_from=`, out of what it is scored on."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from fer.data.datamodule import DataModule
from fer.data.samples import SPLITS, TOGETHER, Samples
from fer.data.seen import describe_samples, met_before, seen_among
from fer.data.splits import Split
from fer.errors import FerError
from fer.feedback import note, warn


def leak_free_split(data: DataModule, inherited: pd.DataFrame | None) -> Split:
    """`inherited` has the samples of the runs whose weights this one starts from."""
    samples, split = data.samples, data.split
    if inherited is not None and data.fold is None and samples.given_splits is not None:
        split = _keep_earlier_sides(samples, split, inherited)
    split = _without_lookalikes(data, split)
    return split if inherited is None else _without_trained(samples, split, inherited)


def describe_data(
    samples: Samples, split: Split, inherited: pd.DataFrame | None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """What a run stores of its data: the table of samples, and a part of the metrics."""
    trained = split.train
    if samples.given_splits is not None:  # validation that we took from the user's training pictures
        trained = np.concatenate([trained, split.val[samples.given_splits[split.val] == "train"]])
    seen = seen_among(samples, split.test, trained)
    if inherited is not None:
        seen |= met_before(samples, split.test, inherited[inherited["split"] == "train"])
    return describe_samples(samples).assign(split=split.names(len(samples))), {
        "framing": samples.framing and asdict(samples.framing),
        "seen_test_ids": samples.ids[split.test[seen]].tolist(),
    }


def _keep_earlier_sides(samples: Samples, split: Split, inherited: pd.DataFrame) -> Split:
    """In the splits that we made, a face that an earlier run had stays where it was, whatever its name."""
    names, together = split.names(len(samples)), samples.groups[TOGETHER]
    free = samples.given_splits == "train"
    made = set(names[free])
    for name in reversed(SPLITS):  # of a face's sides in several runs, training wins
        met = met_before(samples, np.flatnonzero(free), inherited[inherited["split"] == name])
        if name in made:
            names[free & np.isin(together, together[free][met])] = name
    kept = Split.named(names)
    if not len(kept.test) or not len(kept.train):
        raise _all_trained_on()
    return kept


def _without_lookalikes(data: DataModule, split: Split) -> Split:
    """Published splits stay as they are. In ours, a held-out face's copies do not train."""
    samples, held_out = data.samples, np.concatenate([split.val, split.test])
    if data.fold is None and samples.given_splits is not None:
        held_out = held_out[samples.given_splits[held_out] == "train"]
    elif data.fold is None or samples.splits is None:
        return split
    alike = seen_among(samples, split.train, held_out)
    if alike.all():
        raise FerError("Every training picture is a near copy of a held-out one. Add pictures that differ.")
    if alike.any():
        note(f"Leaving out {alike.sum()} training samples, which are near copies of held-out ones.")
    twins = seen_among(samples, split.val, np.intersect1d(split.test, held_out))
    return Split(split.train[~alike], split.val if twins.all() else split.val[~twins], split.test)


def _without_trained(samples: Samples, split: Split, inherited: pd.DataFrame) -> Split:
    """What this split's own training samples leak anyway stays in, and counts as seen."""
    kept, trained, keys = [], inherited[inherited["split"] == "train"], describe_samples(samples)["key"]
    # But a frame that was itself trained on goes, even if random folds leak its clip.
    itself = (keys.isin(trained["key"]) & (keys != "")).to_numpy()
    for rows in (split.val, split.test):
        leaked = met_before(samples, rows, trained)
        leaked[leaked] = ~seen_among(samples, rows[leaked], split.train)
        kept.append(rows[~leaked & ~itself[rows]])
    val, test = kept
    if 2 * len(test) <= len(split.test):
        raise _all_trained_on()
    if lost := len(split.val) + len(split.test) - len(val) - len(test):
        warn(f"{lost} held-out samples are not scored, because the earlier model was trained on them.")
    return Split(split.train, val, test)


def _all_trained_on() -> FerError:
    return FerError(
        "The model that this run starts or learns from was trained on most of the samples "
        "that this run holds out. "
        "Start from a run with the same fold and split, or from one on other data."
    )
