"""What is wrong with a data set, and why held-out samples count as seen in training."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from fer.data.copies import blank, content_numbers, near_copies, thumbnails
from fer.data.samples import Samples
from fer.data.splits import Split

EXACT, NEAR = "a copy", "a copy or near copy"
BY_GROUP = {"clip": "a frame of their clip", "person": "a picture of their person"}


@dataclass(frozen=True)
class Audit:
    samples: int
    unusable: int
    repeats: int  # samples that repeat an earlier one
    conflicts: int  # groups of identical samples with more than one label
    blanks: int | None
    shared: dict[str, int]  # clips and people that are both in a fold's test and in its training samples
    leaks: dict[tuple[str, str], int]  # for each split and cause, the samples that have it in training

    @classmethod
    def of(cls, samples: Samples, splits: Iterable[Split]) -> Audit:
        inputs = samples.features if samples.images is None else samples.images
        assert inputs is not None
        contents = content_numbers(inputs)
        # Ten numbers correlate by chance, so only pictures have near copies.
        small = None if samples.images is None else thumbnails(samples.images)
        shared: dict[str, set[str]] = {unit: set() for unit in BY_GROUP if unit in samples.groups}
        leaks = Counter[tuple[str, str]]()
        for split in splits:
            for name, held_out in (("test", split.test), ("val", split.val)):
                if not len(held_out):
                    continue
                marks = {EXACT: np.isin(contents[held_out], contents[split.train])}
                if small is not None:
                    marks[NEAR] = marks[EXACT] | near_copies(small[held_out], small[split.train])
                for unit, found in shared.items():
                    own, trained = samples.groups[unit][held_out], samples.groups[unit][split.train]
                    marks[BY_GROUP[unit]] = np.isin(own, trained) & (own != "")
                    found.update(own[marks[BY_GROUP[unit]]] if name == "test" else ())
                leaks.update({(name, cause): int(marked.sum()) for cause, marked in marks.items()})
        usable = samples.usable
        labelled = np.unique(np.column_stack([contents, samples.labels])[usable], axis=0)
        return cls(
            samples=len(samples),
            unusable=int((~usable).sum()),
            repeats=int(usable.sum()) - len(np.unique(contents[usable])),
            conflicts=int((np.bincount(labelled[:, 0]) > 1).sum()),
            blanks=None if samples.images is None else int(blank(samples.images).sum()),
            shared={unit: len(found) for unit, found in shared.items()},
            leaks=dict(leaks),
        )
