"""What happens around the steps: seeds, the progress bar, and each epoch's record and checkpoints."""

import math
import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.callbacks import Checkpoint

from fer.data.datamodule import derive_seed
from fer.errors import USER_ERRORS, FerError, describe
from fer.feedback import DISPLAY, Bar
from fer.memory import keeping_freed_memory
from fer.models.base import Classifier
from fer.quiet import quiet_lightning
from fer.runs.writer import RunWriter


def last_epoch(module: LightningModule) -> dict[str, float]:
    history = cast(Classifier, module).history
    return history[-1] if history else {}


class SeedEachEpoch(Callback):
    def __init__(self, seed: int) -> None:
        self.seed = seed

    def on_train_epoch_start(self, trainer: Trainer, module: LightningModule) -> None:
        torch.manual_seed(derive_seed(self.seed, trainer.current_epoch, trainer.global_rank))


class SpawnedProcess(Callback):
    """A spawned process inherits nothing, and its exceptions come back only as text."""

    def __init__(self, fault: Path) -> None:
        self.fault = fault

    def __setstate__(self, state: dict[str, Any]) -> None:
        """This is its first chance to act in that process, which is ours to change."""
        self.__dict__ |= state
        if multiprocessing.current_process().name != "MainProcess":
            self.lasting = ExitStack()
            self.lasting.enter_context(quiet_lightning())
            self.lasting.enter_context(keeping_freed_memory())

    @classmethod
    @contextmanager
    def reporting(cls, trainer: Trainer) -> Iterator[None]:
        """Lightning calls `on_exception` only in the parent."""
        try:
            yield
        except USER_ERRORS as error:
            for callback in trainer.callbacks:  # type: ignore[attr-defined]
                if isinstance(callback, cls):
                    callback.fault.write_bytes(describe(error).encode(errors="backslashreplace"))
            raise

    @classmethod
    @contextmanager
    def watching(cls, trainer: Trainer) -> Iterator[Callable[[], FerError | None]]:
        with tempfile.TemporaryDirectory() as scratch:
            fault = Path(scratch, "fault")
            trainer.callbacks.insert(0, cls(fault))  # type: ignore[attr-defined]
            yield lambda: FerError(fault.read_bytes().decode()) if fault.exists() else None


class Progress(Callback):
    """One bar for the whole run."""

    def __init__(self) -> None:
        self.display = DISPLAY.get()
        self.bar: Bar | None = None

    def on_train_epoch_start(self, trainer: Trainer, module: LightningModule) -> None:
        if trainer.is_global_zero:
            steps, epochs = int(trainer.num_training_batches), trainer.max_epochs or 1
            self.bar = self.bar or self.display.bar("", steps * epochs, steps * trainer.current_epoch)
            shown = ("train_loss", "val_accuracy")
            scores = [f"{name} {value:.3f}" for name, value in last_epoch(module).items() if name in shown]
            self.bar.describe(", ".join([f"Epoch {trainer.current_epoch + 1}/{epochs}", *scores]))

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        if self.bar:
            self.bar.advance()

    def on_train_end(self, *_: Any, **__: Any) -> None:
        if self.bar:
            self.bar.close()

    on_exception = on_train_end


class EpochRecorder(Checkpoint):
    """Logs each epoch and saves it. As a `Checkpoint`, it runs after the module has closed the epoch."""

    run: RunWriter

    def __init__(self, fingerprint: str, chosen_by: str | None) -> None:
        self.chosen_by = chosen_by
        self.state: dict[str, Any] = {"fingerprint": fingerprint, "best_accuracy": -1.0, "seconds": 0.0}

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.clock = time.perf_counter()

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        with SpawnedProcess.reporting(trainer):
            self._record(trainer, dict(last_epoch(module)))

    def _record(self, trainer: Trainer, scores: dict[str, float]) -> None:
        if not math.isfinite(scores["train_loss"]):
            raise FerError(
                f"The loss turned NaN in epoch {trainer.current_epoch + 1}. "
                "Lower model.lr, or use trainer.precision=32."
            )
        epoch = int(scores.pop("epoch"))
        if trainer.logger:  # the run's own, which comes first
            trainer.logger.log_metrics({key.replace("_", "/"): value for key, value in scores.items()}, epoch)
        before, self.clock = self.clock, time.perf_counter()
        self.state["seconds"] += self.clock - before
        # The best goes first: a run that dies between the two repeats this epoch, and writes both again.
        score = scores.get(self.chosen_by or "", math.nan)
        score = math.exp(-score) if self.chosen_by == "val_loss" else score  # from 0 to 1, as accuracy is
        if score > self.state["best_accuracy"]:
            self.state["best_accuracy"] = score
            trainer.save_checkpoint(self.run.best_checkpoint, weights_only=True)
        trainer.save_checkpoint(self.run.last_checkpoint, weights_only=False)

    @classmethod
    def state_in(cls, checkpoint: dict[str, Any]) -> dict[str, Any]:
        return checkpoint["callbacks"][cls.__qualname__]

    def state_dict(self) -> dict[str, Any]:
        return self.state

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.state = state_dict
