"""`data=folder`: finds out the layout at `data.path`, and reads it."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from fer.data import fer2013
from fer.data.datamodule import FileDataModule, file_states
from fer.data.own.folders import list_class_folders
from fer.data.own.holdout import given_splits, hold_out, keep_together
from fer.data.own.listing import Entry
from fer.data.own.lists import list_table
from fer.data.own.parquet import list_parquet
from fer.data.own.rafdb import LIST as RAF_LIST
from fer.data.own.rafdb import list_raf_db
from fer.data.samples import TOGETHER, Samples
from fer.data.survey import read_own_faces
from fer.data.table_limits import MOST_ROWS
from fer.errors import FerError
from fer.feedback import note
from fer.imaging.folders import find_files, find_pictures

MOST_CLASSES = 100


def list_pictures(path: Path) -> list[Entry]:
    if path.name == RAF_LIST:
        path = path.parent.parent if path.parent.name == "EmoLabel" else path.parent
    if path.is_file():
        return list_parquet(path.parent, [path]) if path.suffix.lower() == ".parquet" else list_table(path)
    if files := find_files(path, {".parquet"}):
        return list_parquet(path, files)
    pictures = find_pictures(path)
    return list_raf_db(path, pictures) or list_class_folders(path, pictures)


class OwnPictures(FileDataModule):
    how_to_get = "Check the path"

    class Options(FileDataModule.Options):
        pictures: Literal["auto", "photos", "crops"] = "auto"
        size: int | None = Field(default=None, ge=16, le=1024)
        level: bool = True

    options: Options

    def source(self) -> object:
        if not self.options.path and not hasattr(self, "usual_path"):
            raise FerError("data=folder needs data.path=, the folder or the table of your pictures.")
        files = file_states(self.path, self.how_to_get)
        return files, self.options.model_dump_json(), self.fold is None

    def read(self) -> Samples:
        entries = list_pictures(self.path)
        classes = self._classes(entries)
        number = {name: position for position, name in enumerate(classes)}
        labels = np.array([number[entry.label.lower()] for entry in entries], dtype=np.int64)
        splits = given = given_splits(entries)
        sources = {entry.id: entry.source for entry in entries}
        note(f"{self.path} has {len(entries)} pictures of {', '.join(classes)}.")
        kind = "crops" if all(entry.whole for entry in entries) else self.options.pictures
        faces = read_own_faces(sources, kind, self.options.size, self.data_dir, level=self.options.level)
        images = faces.images
        # Data that brings all of its splits needs no search for copies, which is slow on large sets.
        whole = self.fold is None and len(set(splits)) == 3
        together = np.arange(len(entries)) if whole else keep_together(entries, images)
        if self.fold is None:
            splits = hold_out(splits, labels, together, self.options.split_seed)
        return Samples(
            classes,
            np.array(list(sources)),
            labels,
            images,
            splits=splits,
            given_splits=given,
            groups={TOGETHER: together},
            framing=faces.framing,
            file_hashes=faces.file_hashes,
        )

    def _classes(self, entries: list[Entry]) -> tuple[str, ...]:
        names = sorted({entry.label.lower() for entry in entries})
        if not 2 <= len(names) <= MOST_CLASSES or len(entries) > MOST_ROWS:
            raise FerError(
                f"{self.path} gives {len(entries)} labelled pictures in {len(names)} classes. It needs 2 to "
                f"{MOST_CLASSES} classes and at most {MOST_ROWS:,} pictures: a folder for each class, "
                "or name a table of paths and labels."
            )
        return fer2013.CLASSES if set(names) == set(fer2013.CLASSES) else tuple(names)
