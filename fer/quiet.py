"""Silences what Lightning says that a user cannot act on."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

NOT_ACTIONABLE = (
    r".*`isinstance\(treespec, LeafSpec\)` is deprecated",
    r".*`LightningModule.configure_optimizers` returned `None`",  # a closed form needs no optimiser
    r".*`training_step` returned `None`",
    r".*module\(s\) in eval mode at the start of training",  # frozen on purpose
    r".*is smaller than the logging interval",
    r".*does not have many workers",  # the data is already in memory
    r".*You have overridden `on_after_batch_transfer`",  # augmentation is part of a model's recipe
    r".*You called `self.log.* but have no logger configured",
    r".*GPU available but not used",
    r".*The `srun` command is available on your system",
    r".*You defined a `validation_step` but have no `val_dataloader`",
    r".*Total length of `list` across ranks is zero",
    r".*The given NumPy array is not writable",  # mapped pictures, which are only read
)


@contextmanager
def quiet_loggers(*names: str) -> Iterator[None]:
    with ExitStack() as restoring:
        for logger in map(logging.getLogger, names):
            restoring.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.ERROR)
        yield


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """For a stretch of work only: the loggers and the filters are the caller's."""
    with quiet_loggers("pytorch_lightning", "lightning_fabric"), warnings.catch_warnings():
        for message in NOT_ACTIONABLE:
            warnings.filterwarnings("ignore", message)
        yield
