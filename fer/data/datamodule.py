"""What all DataModules share: read once, split, and serve batches from the training device."""

import itertools
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field
from pytorch_lightning import LightningDataModule
from torch import Tensor

from fer.data.batches import Batches
from fer.data.samples import Samples
from fer.data.splits import FOLDS, Split, fold_split, own_split
from fer.errors import FerError
from fer.imaging.folders import walk
from fer.imaging.framing import Framing
from fer.quiet import quiet_lightning
from fer.settings import Settings

MOST_BYTES_ON_DEVICE = 2**31

# A sweep's jobs share one process, so the last data set that was read serves the next job too.
_last_read: dict[object, Samples] = {}


def derive_seed(*parts: int) -> int:
    """Checkpoints hold no random state, so each epoch's comes from the seed and the epoch."""
    return int(np.random.SeedSequence(parts).generate_state(1)[0])


class DataModule(LightningDataModule):
    """A subclass says how to `read` its samples. Batches are of (bytes of N×C×H×W, or rows, and labels).

    No `batch_size` means one batch of everything. `options` are the `data.` settings.
    """

    class Options(Settings):
        split: str = "random"
        split_seed: int = Field(default=0, ge=0, lt=2**32)
        validation: bool = False

    options: Options
    samples: Samples
    split: Split

    def __init__(
        self,
        data_dir: str | Path = "data",
        fold: int | None = None,
        *,
        batch_size: int | None = 64,
        seed: int = 0,
        **options: Any,
    ) -> None:
        super().__init__()
        if fold is not None and fold not in range(FOLDS):
            raise FerError(f"fold={fold} is out of range. Folds are 0 to {FOLDS - 1}.")
        self.data_dir = Path(data_dir).expanduser()
        self.fold, self.batch_size, self.seed = fold, batch_size, seed
        self.inputs: Tensor | None = None  # what the model takes for each sample
        self.framed_like: Framing | None = None  # a run's, so that faces are cut as its own were
        self.only_scored = False  # whether an evaluation reads it, and makes no use of its folds
        self.passes = 1  # over the training samples, in each epoch
        self.watched = "val"  # the split that is scored after each epoch
        self.options = self.Options.checked(options, "data.")

    def read(self) -> Samples:
        raise NotImplementedError

    def source(self) -> object:
        """Whatever changes when `read` would give other samples. By default, each job reads anew."""
        return object()

    def load(self) -> None:
        key = (type(self), self.source())
        if key not in _last_read:
            _last_read.clear()
            _last_read[key] = self.read()
        self.samples = _last_read[key]
        if self.fold is None and self.samples.splits is not None:
            if self.options.split != "random":
                raise FerError(f"This data has splits of its own. Remove data.split={self.options.split}.")
            self.split = own_split(self.samples)
        else:
            self.fold = self.fold or 0
            by, seed, validation = self.options.split, self.options.split_seed, self.options.validation
            self.split = fold_split(self.samples, self.fold, by, seed, validation)
        for name, positions in (("training", self.split.train), ("test", self.split.test)):
            if not len(positions):
                raise FerError(f"The data has no usable {name} samples. Check that it is whole.")

    def setup(self, stage: str = "fit") -> None:
        """Read the data, if nothing has yet. A model that takes tables gets the table."""
        if not hasattr(self, "samples"):
            self.load()
        if self.inputs is None:
            takes = getattr(self.trainer and self.trainer.lightning_module, "takes", "images")
            forms = (getattr(self.samples, takes), self.samples.images, self.samples.features)
            with quiet_lightning():
                self.inputs = torch.from_numpy(next(form for form in forms if form is not None))

    @property
    def classes(self) -> list[str]:
        self.setup()
        return list(self.samples.classes)

    def train_dataloader(self) -> Batches:
        self.setup()
        batches = self._batches(np.tile(self.split.train, self.passes), self.samples.soft_labels)
        if self.batch_size:
            trainer, turns = self.trainer, itertools.count()
            batches.shuffle_seed = lambda: derive_seed(
                self.seed, trainer.current_epoch if trainer else next(turns)
            )
        return batches

    def val_dataloader(self) -> Batches | list[Batches]:
        self.setup()
        rows = getattr(self.split, self.watched)
        return self._batches(rows) if len(rows) else []

    def test_dataloader(self) -> Batches:
        self.setup()
        return self._batches(self.split.test)

    predict_dataloader = test_dataloader

    def _batches(self, positions: np.ndarray, soft_labels: np.ndarray | None = None) -> Batches:
        assert self.inputs is not None
        if self.trainer and self.inputs.nbytes <= MOST_BYTES_ON_DEVICE:  # if not, Lightning moves each batch
            self.inputs = self.inputs.to(self.trainer.strategy.root_device)
        labels = torch.from_numpy(self.samples.labels if soft_labels is None else soft_labels)
        size = self.batch_size or len(positions)
        batches = Batches(self.inputs, labels.to(self.inputs.device), torch.from_numpy(positions), size)
        if self.trainer and self.batch_size:
            batches.rank, batches.processes = self.trainer.global_rank, self.trainer.world_size
        return batches


class FileDataModule(DataModule):
    """Data that lies at `usual_path` under the data folder, or at `data.path`."""

    usual_path: ClassVar[str]
    how_to_get: ClassVar[str]

    class Options(DataModule.Options):
        path: str | None = None

    options: Options

    @property
    def path(self) -> Path:
        return Path(self.options.path).expanduser() if self.options.path else self.data_dir / self.usual_path

    def source(self) -> object:
        options = self.options.model_dump_json(exclude=set(DataModule.Options.model_fields))
        return file_states(self.path, self.how_to_get), options


def file_states(path: Path, how_to_get: str) -> tuple[tuple[str, int, int], ...]:
    """The size and time of a file, or of each file under a folder."""
    if not path.exists():
        raise FerError(
            f"{path} does not exist. {how_to_get}, "
            "or say where it is with data_dir=, FER_DATA_DIR or data.path=."
        )
    states = []
    for file in walk(path) if path.is_dir() else [path]:
        with suppress(OSError):  # a broken link, which the reader names if it matters
            state = file.stat()
            states.append((os.fspath(file), state.st_size, state.st_mtime_ns))
    return tuple(states)
