"""A whole data set, decoded and in memory."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fer.imaging.framing import Framing

SPLITS = ("train", "val", "test")
TOGETHER = "together"  # the key of groups that even random folds keep whole


@dataclass(frozen=True, eq=False)
class Samples:
    classes: tuple[str, ...]
    ids: np.ndarray  # text: a table's data row, or an image's path under the data folder
    labels: np.ndarray  # positions in `classes`
    images: np.ndarray | None = None  # bytes: sample, channel, row, column
    features: np.ndarray | None = None  # floats: sample, feature
    splits: np.ndarray | None = None  # one of SPLITS for each sample, if the data has splits of its own
    given_splits: np.ndarray | None = None  # the same, before ferlab made the missing ones
    groups: dict[str, np.ndarray] = field(default_factory=dict)  # such as each sample's clip and film
    keys: np.ndarray | None = None  # names that other forms of the same data share, to share folds too
    soft_labels: np.ndarray | None = None  # sample, class: what training aims at, in place of `labels`
    framing: Framing | None = None  # how a new picture becomes one of `images`; by default as FER-2013's
    file_hashes: np.ndarray | None = None  # text: of the picture's file that each image was made from
    cut_from: np.ndarray | None = None  # text: the signature of the picture, where a face was cut from one

    def __post_init__(self) -> None:
        if self.framing is None and self.images is not None:
            object.__setattr__(self, "framing", Framing(self.images.shape[-1], self.images.shape[1] == 1))

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def usable(self) -> np.ndarray:
        """A row with missing values keeps its place in the folds, and is never trained on or scored."""
        if self.features is None:
            return np.ones(len(self), dtype=bool)
        return np.isfinite(self.features).all(axis=1)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content, which is the same however the file was saved."""
        digest = hashlib.sha256()
        for names in (self.classes, self.ids, self.splits, self.keys):
            if names is not None:
                digest.update("\0".join(names).encode(errors="replace"))
        images = self.images
        if self.framing and self.framing.level and self.cut_from is not None and any(self.cut_from):
            # On another processor the detector may cut a pixel differently, so the files stand for the faces.
            assert self.file_hashes is not None
            digest.update(f"{self.framing.size} {self.framing.grey} {self.framing.crop}".encode())
            images = np.strings.add(self.file_hashes, np.where(self.cut_from == "", "", "cut")).astype("S20")
        for values in (self.labels, images, self.features):
            if values is not None:
                for start in range(0, len(values), 1024):  # images may be mapped, and too large to copy
                    digest.update(np.ascontiguousarray(values[start : start + 1024]).data)
        return digest.hexdigest()[:16]
