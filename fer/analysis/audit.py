"""What is wrong with a data set, and which held-out samples leak from its training samples."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fer.data.copies import blank, content_numbers, near_copies, thumbnails
from fer.data.samples import Samples
from fer.data.splits import Split
from fer.runs.groups import Fold, Model
from fer.runs.summary import Spread

EXACT, NEAR, CLIP = "copy", "copy or near copy", "frame of the same clip"


@dataclass(frozen=True)
class Audit:
    samples: int
    unusable: int
    repeats: int  # samples that repeat an earlier one
    conflicts: int  # groups of identical samples with more than one label
    blanks: int | None
    shared_clips: int | None  # with frames both in a fold's test samples and in its training samples
    # For each split and kind of leak, the ids in each fold that have such a sample in training.
    leaks: dict[tuple[str, str], dict[Fold, np.ndarray]]

    @classmethod
    def of(cls, samples: Samples, splits: Mapping[Fold, Split]) -> Audit:
        inputs = samples.features if samples.images is None else samples.images
        assert inputs is not None
        contents, clips = content_numbers(inputs), samples.groups.get("clip")
        # Ten numbers correlate by chance, so only pictures have near copies.
        small = None if samples.images is None else thumbnails(samples.images)
        leaks: dict[tuple[str, str], dict[Fold, np.ndarray]] = {}
        shared_clips: set[str] = set()
        for fold, split in splits.items():
            for name, held_out in (("test", split.test), ("val", split.val)):
                if not len(held_out):
                    continue
                marks = {EXACT: np.isin(contents[held_out], contents[split.train])}
                if small is not None:
                    marks[NEAR] = marks[EXACT] | near_copies(small[held_out], small[split.train])
                if clips is not None:
                    marks[CLIP] = np.isin(clips[held_out], clips[split.train])
                for kind, marked in marks.items():
                    leaks.setdefault((name, kind), {})[fold] = samples.ids[held_out[marked]]
            if clips is not None:
                shared_clips |= set(clips[split.test]) & set(clips[split.train])
        usable = samples.usable
        labelled = np.unique(np.column_stack([contents, samples.labels])[usable], axis=0)
        return cls(
            samples=len(samples),
            unusable=int((~usable).sum()),
            repeats=int(usable.sum()) - len(np.unique(contents[usable])),
            conflicts=int((np.bincount(labelled[:, 0]) > 1).sum()),
            blanks=None if samples.images is None else int(blank(samples.images).sum()),
            shared_clips=None if clips is None else len(shared_clips),
            leaks=leaks,
        )

    @property
    def kinds(self) -> list[str]:
        return [kind for split, kind in self.leaks if split == "test"]

    def count(self, split: str, kind: str) -> int:
        return sum(map(len, self.leaks[split, kind].values()))

    def leaked(self, fold: Fold, kinds: list[str]) -> set[str]:
        return {name for kind in kinds for name in self.leaks["test", kind][fold]}

    def accuracy_without(self, model: Model, kinds: list[str]) -> float | None:
        return Spread.of(
            run.predictions.only("test").without(self.leaked(run.metrics.fold, kinds)).accuracy
            for run in model.runs
        ).mean
