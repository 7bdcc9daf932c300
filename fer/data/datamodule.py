"""What all DataModules share: read once, split, and serve batches from the training device."""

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
from fer.imaging.folders import find_files
from fer.settings import Settings

MOST_BYTES_ON_DEVICE = 2**31

# A sweep's jobs share one process, so the last data set that was read serves the next job too.
_last_read: dict[object, Samples] = {}


def derive_seed(*parts: int) -> int:
    """Checkpoints hold no random state, so each epoch's comes from the seed and the epoch."""
    return int(np.random.SeedSequence(parts).generate_state(1)[0])


class DataModule(LightningDataModule):
    """A subclass says how to `read` its samples. Call `load`, then `serve`, before a Trainer gets it."""

    class Options(Settings):
        split: str = "random"
        split_seed: int = Field(default=0, ge=0, lt=2**32)
        validation: bool = False

    options: Options
    samples: Samples
    split: Split

    def __init__(self, data_dir: str | Path = "data", fold: int | None = None, **options: Any) -> None:
        super().__init__()
        if fold is not None and fold not in range(FOLDS):
            raise FerError(f"fold={fold} is out of range. Folds are 0 to {FOLDS - 1}.")
        self.data_dir = Path(data_dir).expanduser()
        self.fold = fold
        self.options = self.Options.checked(options, "data.")

    def read(self) -> Samples:
        raise NotImplementedError

    def source(self) -> object:
        """Whatever changes when `read` would give other samples."""
        raise NotImplementedError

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

    def serve(self, inputs: Tensor, batch_size: int | None, seed: int, passes: int = 1) -> None:
        """Set what the model takes for each sample. No `batch_size` means one batch of everything."""
        self.inputs, self.batch_size, self.seed, self.passes = inputs, batch_size, seed, passes

    @property
    def watched(self) -> str | None:
        """The held-out split that is scored after each epoch. A test fold gives curves, and picks nothing."""
        if len(self.split.val):
            return "val"
        return None if self.fold is None else "test"

    def train_dataloader(self) -> Batches:
        soft = self.samples.soft_labels
        batches = self._batches(
            np.tile(self.split.train, self.passes), self.samples.labels if soft is None else soft
        )
        if self.batch_size and (trainer := self.trainer):
            batches.shuffle_seed = lambda: derive_seed(self.seed, trainer.current_epoch)
        return batches

    def val_dataloader(self) -> Batches | list[Batches]:
        return self._batches(getattr(self.split, self.watched), self.samples.labels) if self.watched else []

    def _batches(self, positions: np.ndarray, labels: np.ndarray) -> Batches:
        assert self.trainer is not None
        fits = self.inputs.nbytes <= MOST_BYTES_ON_DEVICE  # if not, Lightning moves each batch
        device = self.trainer.strategy.root_device if fits else self.inputs.device
        self.inputs, targets = self.inputs.to(device), torch.from_numpy(labels).to(device)
        batches = Batches(self.inputs, targets, torch.from_numpy(positions), len(positions))
        if self.batch_size:
            batches.batch_size = self.batch_size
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


def file_states(path: Path, how_to_get: str) -> tuple[tuple[Path, int, int], ...]:
    """The size and time of a file, or of each file under a folder."""
    if not path.exists():
        raise FerError(
            f"{path} does not exist. {how_to_get}, "
            "or say where it is with data_dir=, FER_DATA_DIR or data.path=."
        )
    files = filter(Path.is_file, find_files(path, None)) if path.is_dir() else [path]
    return tuple((file, file.stat().st_size, file.stat().st_mtime_ns) for file in files)
