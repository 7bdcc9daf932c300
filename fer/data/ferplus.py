"""FER+: FER-2013's faces, with ten people's votes for each (Barsoum et al., 2016)."""

from pathlib import Path

import numpy as np

from fer.data import fer2013
from fer.data.datamodule import file_states
from fer.data.samples import Samples
from fer.data.table_rows import parse_number, read_columns
from fer.errors import FerError

CLASSES = (*fer2013.CLASSES, "contempt")
# In the order of CLASSES, and then the votes for no expression.
VOTES = (
    "anger",
    "disgust",
    "fear",
    "happiness",
    "sadness",
    "surprise",
    "neutral",
    "contempt",
    "unknown",
    "nf",
)


def read_votes(path: Path, encoding: str | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's votes and its split."""
    votes, splits = [], []
    for place, (usage, *cells) in read_columns(path, ("usage", *VOTES), encoding=encoding):
        counts = [parse_number(cell) for cell in cells]
        if any(count not in range(1000) for count in counts):
            raise FerError(f"{place}: a vote is not a whole number. Mend the row.")
        votes.append(counts)
        splits.append(fer2013.parse_usage(usage, place))
    return np.array(votes, dtype=np.float32), np.array(splits)


def relabel(faces: Samples, votes: np.ndarray, classes: tuple[str, ...], soft: bool) -> Samples:
    """Drop single votes, then keep a face whose top class has over half of the rest.

    Soft labels need no majority, so with them a face trains if over half of its votes are for the classes.
    """
    assert faces.images is not None and faces.splits is not None
    votes = np.where(votes > 1, votes, 0)
    shares = votes[:, : len(classes)]
    support = np.where(soft & (faces.splits == "train"), shares.sum(axis=1), shares.max(axis=1))
    kept = 2 * support > votes.sum(axis=1)
    shares = shares[kept]
    return Samples(
        classes=classes,
        ids=faces.ids[kept],
        labels=shares.argmax(axis=1),
        images=faces.images[kept],
        splits=faces.splits[kept],
        soft_labels=shares / shares.sum(axis=1, keepdims=True) if soft else None,
    )


class FerPlus(fer2013.Fer2013):
    how_to_get = "Run `fer download ferplus`"

    class Options(fer2013.Fer2013.Options):
        contempt: bool = True
        soft_labels: bool = False

    options: Options

    @property
    def votes_path(self) -> Path:
        return self.path.with_name("fer2013new.csv")

    def source(self) -> object:
        return super().source(), file_states(self.votes_path, self.how_to_get)

    def read(self) -> Samples:
        votes, splits = read_votes(self.votes_path, self.options.encoding)
        faces = super().read()
        if not np.array_equal(splits, np.asarray(faces.splits)):
            raise FerError(
                f"{self.votes_path} does not follow {self.path} row for row. Use both as published."
            )
        classes = CLASSES if self.options.contempt else fer2013.CLASSES
        return relabel(faces, votes, classes, self.options.soft_labels)
