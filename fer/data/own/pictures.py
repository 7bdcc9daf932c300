"""What all sets of picture files share. A reader only lists its pictures."""

from collections import Counter
from typing import Literal

import numpy as np
from pydantic import Field

from fer.data.datamodule import FileDataModule
from fer.data.own.holdout import given_splits, hold_out, keep_together
from fer.data.own.labels import check_trainable, number_classes
from fer.data.own.listing import Entry
from fer.data.own.people import groups_of, with_people
from fer.data.samples import TOGETHER, Samples
from fer.data.survey import read_own_faces
from fer.data.table_limits import MOST_ROWS
from fer.errors import FerError
from fer.feedback import note, warn

MOST_CLASSES = 100


class PictureFiles(FileDataModule):
    class Options(FileDataModule.Options):
        pictures: Literal["auto", "photos", "crops"] = "auto"
        size: int | None = Field(default=None, ge=16, le=1024)
        level: bool = True
        people: str | None = Field(default=None, min_length=1, max_length=200)

    options: Options

    def list_pictures(self) -> list[Entry]:
        """Those with no label are counted, and left out."""
        raise NotImplementedError

    def source(self) -> object:
        if self.path.is_file():  # a table may stay the same while its pictures change
            return object()
        return super().source(), self.options.split_seed, self.fold is None

    def read(self) -> Samples:
        """With a fold, the splits stay as they were given, and need not be fit to train on."""
        options, entries = self.options, self._labelled(self.list_pictures())
        splits = given = given_splits(entries)
        classes, labels = number_classes([entry.label for entry in entries], given)
        if not 2 <= len(classes) <= MOST_CLASSES or len(entries) > MOST_ROWS:
            raise FerError(
                f"{self.path} gives {len(entries)} labelled pictures in {len(classes)} classes. It needs "
                f"2 to {MOST_CLASSES} classes and at most {MOST_ROWS:,} pictures: a folder for each class, "
                "or a table of paths and labels."
            )
        if self.fold is None:
            check_trainable(classes, labels, given, self.path)
        note(f"{self.path} has {len(entries)} pictures of {', '.join(classes)}.")
        entries = with_people(entries, options.people)
        groups = groups_of(entries, given)
        sources = {entry.id: entry.source for entry in entries}
        whole = {entry.id for entry in entries if entry.published}
        like = Counter(entry.published for entry in entries).most_common(1)[0][0]
        level = options.level
        if self.framed_like and self.framed_like.crop:
            like, level = self.framed_like, self.framed_like.level
        faces = read_own_faces(
            sources,
            options.pictures,
            options.size,
            self.data_dir,
            whole=whole,
            like=like,
            level=level,
        )
        # Data that brings all of its splits needs no search for copies, which is slow on large sets.
        complete = self.fold is None and len(set(given)) == 3
        together = keep_together(entries, None if complete else faces.images)
        if self.fold is None:
            splits = hold_out(given, labels, together, options.split_seed)
        makes_test = not self.only_scored and (self.fold is not None or "test" not in given)
        if makes_test and not groups and not any(entry.group for entry in entries):
            note("ferlab makes the test set, and knows no people here. If names hold them, see data.people.")
        return Samples(
            classes,
            np.array(list(sources)),
            labels,
            faces.images,
            splits=splits,
            given_splits=given,
            groups={TOGETHER: together, **groups},
            framing=faces.framing,
            file_hashes=faces.file_hashes,
            cut_from=faces.cut_from,
        )

    def _labelled(self, entries: list[Entry]) -> list[Entry]:
        labelled = [entry for entry in entries if entry.label]
        if 0 < len(labelled) < len(entries):
            first = next(entry.id for entry in entries if not entry.label)
            warn(
                f"{len(entries) - len(labelled)} pictures in {self.path} have no class, or several, "
                f"and are left out, such as {first}."
            )
        return labelled
