"""Builds Lightning's Trainer from the `trainer` config."""

import math
import re
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, PositiveInt
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.plugins import TorchCheckpointIO
from pytorch_lightning.utilities.exceptions import MisconfigurationException, SIGTERMException
from torch.multiprocessing.spawn import ProcessRaisedException

from fer.data.datamodule import DataModule
from fer.errors import FerError
from fer.models.base import Classifier
from fer.runs.checkpoints import save_checkpoint
from fer.settings import Settings
from fer.training.hardware import choose_accelerator, choose_precision
from fer.training.launch import started_by_launcher


class TrainerSettings(Settings):
    model_config = ConfigDict(extra="allow")  # Lightning's other arguments pass through

    accelerator: str
    devices: PositiveInt | list[int] | str
    num_nodes: PositiveInt
    precision: str
    max_epochs: PositiveInt | None
    check_val_every_n_epoch: PositiveInt = 1

    def on_this_machine(self) -> TrainerSettings:
        accelerator = choose_accelerator(self.accelerator)
        precision = choose_precision(self.precision, accelerator)
        return self.model_copy(update={"accelerator": accelerator, "precision": precision})


class WholeCheckpoints(TorchCheckpointIO):
    """Lightning's own save is not atomic across file systems, and can swallow a PermissionError."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        save_checkpoint(checkpoint, path)


def build_trainer(settings: TrainerSettings, model: Classifier, callbacks: list[Callback]) -> Trainer:
    options = settings.model_dump()
    limits = [limit for limit in (settings.max_epochs, model.epoch_limit()) if limit]
    if not model.learns_by_gradient:
        options |= {"devices": 1, "num_nodes": 1, "max_epochs": 1}
    elif limits:
        options["max_epochs"] = min(limits)
    else:
        raise FerError("trainer.max_epochs is not set. Give it a number.")
    # Lightning would skip the last epoch, which under a decaying rate is the best.
    options["check_val_every_n_epoch"] = math.gcd(settings.check_val_every_n_epoch, options["max_epochs"])
    if options["num_nodes"] > 1 and not started_by_launcher():
        raise FerError("trainer.num_nodes above 1 needs torchrun or SLURM to start a process on each node.")
    if options["devices"] != 1 or options["num_nodes"] > 1:
        # `ddp` on its own would start the script again, and with it the whole sweep.
        options.setdefault("strategy", "ddp" if started_by_launcher() else "ddp_spawn")
    try:
        return Trainer(
            callbacks=callbacks,
            plugins=[WholeCheckpoints()],
            logger=False,
            enable_progress_bar=False,
            enable_model_summary=False,
            num_sanity_val_steps=0,
            use_distributed_sampler=False,
            **options,
        )
    except (MisconfigurationException, TypeError, ValueError) as error:
        raise FerError(f"The trainer settings do not work here: {error}") from error


def fit(trainer: Trainer, model: Classifier, data: DataModule, checkpoint: Path | None) -> None:
    """Fit, and end the same way whether one process worked or several."""
    try:
        trainer.fit(model, datamodule=data, ckpt_path=checkpoint, weights_only=True)
    except ProcessRaisedException as error:
        if cause := re.search(r"^fer\.errors\.FerError: (.*)", str(error), re.MULTILINE):
            raise FerError(cause[1]) from error
        raise
    except (MisconfigurationException, ValueError) as error:
        if "more than 1 value per channel" in str(error):
            raise FerError("Batch norm needs more than one sample a step. Raise model.batch_size.") from error
        if isinstance(error, ValueError):
            raise
        raise FerError(f"The trainer settings do not work here: {error}") from error
    except SystemExit as stop:
        if isinstance(stop, SIGTERMException) or isinstance(stop.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from stop  # Lightning's answer to SIGTERM and Ctrl-C
        raise  # submitit's, with the status that requeues the job
    finally:
        for process in getattr(trainer.strategy.launcher, "procs", []):
            process.kill()
