"""Makes the splits that a user's data lacks, with no person and no copy on both sides."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from fer.data.copies import content_hashes, near_pairs, thumbnails
from fer.data.own.listing import Entry
from fer.errors import FerError

HELD_OUT = 0.15  # of each class, for each split that is made


def keep_together(entries: Sequence[Entry], images: np.ndarray | None) -> np.ndarray:
    """Number the sets of pictures that share a person, a clip, a group or a file, or are near copies."""
    rows = np.arange(len(entries))
    names = [[getattr(entry, kind) for entry in entries] for kind in ("person", "clip", "group", "file")]
    if images is not None:
        names.append(content_hashes(images))
    sets = _merge(rows, [(rows, _first_alike(column)) for column in names])
    if images is None:
        return sets
    links, count = [], 0
    for one, other in near_pairs(thumbnails(images)):
        apart = sets[one] != sets[other]
        links.append((one[apart], other[apart]))
        if (count := count + apart.sum()) > len(rows):  # a video's frames link in millions of ways
            sets, links, count = _merge(sets, links), [], 0
    return _merge(sets, links) if links else sets


def _first_alike(names: list[str]) -> np.ndarray:
    first: dict[str, int] = {}
    return np.array([first.setdefault(name, row) if name else row for row, name in enumerate(names)])


def _merge(sets: np.ndarray, links: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    one, other = sets[np.concatenate(links, axis=1)]
    graph = coo_array((np.ones(len(one)), (one, other)), (sets.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][sets]


def given_splits(entries: Sequence[Entry]) -> np.ndarray:
    """Pictures with no split train. If only `val` is held out it is the test set, so it must pick nothing."""
    splits = np.array([entry.split or "train" for entry in entries], dtype="U5")
    if "test" not in splits:
        splits[splits == "val"] = "test"
    sides: dict[str, str] = {}
    for entry, split in zip(entries, splits, strict=True):
        if entry.group and sides.setdefault(entry.group, split) != split:
            raise FerError(
                f"The group {entry.group} lies in more than one split, as at {entry.id}. "
                "Give all of its rows one split, or remove the split column."
            )
    return splits


def hold_out(splits: np.ndarray, labels: np.ndarray, together: np.ndarray, seed: int) -> np.ndarray:
    """Take each missing split out of the training pictures, a whole set of linked pictures at a time."""
    splits, training = splits.copy(), splits == "train"
    counts = np.zeros((together.max() + 1, labels.max() + 1), dtype=int)  # set, class
    np.add.at(counts, (together[training], labels[training]), 1)
    quota, left = np.maximum(HELD_OUT * counts.sum(axis=0), 1), counts.sum(axis=0)
    order = np.random.default_rng(seed).permutation(np.unique(together[training]))
    for name in [name for name in ("test", "val") if name not in splits]:
        taken: list[int] = []
        room = quota
        for candidate in order:
            size = counts[candidate]
            nearer = np.square(room - size).sum() < np.square(room).sum()
            last_chance = not taken and candidate == order[-1]  # every set may be larger than the quota
            if (nearer or last_chance) and (size < left)[size > 0].all():  # each class still trains
                taken.append(candidate)
                room, left = room - size, left - size
                if room.max() < 0.4:  # so no set can bring it nearer
                    break
        if not taken:
            raise FerError(
                f"There are too few distinct pictures, people or clips to make a {name} split. Add more. "
                "If their names only look like those of people or clips, use data.people=none."
            )
        splits[training & np.isin(together, taken)] = name
        order = order[~np.isin(order, taken)]
    return splits
