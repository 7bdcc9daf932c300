"""Builds Lightning's Trainer from the `trainer` config."""

import inspect
import math
import os
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, PositiveInt
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins import LayerSync, TorchCheckpointIO
from pytorch_lightning.plugins.environments import LightningEnvironment, SLURMEnvironment
from pytorch_lightning.utilities.exceptions import MisconfigurationException, SIGTERMException
from torch import nn
from torch.multiprocessing.spawn import ProcessRaisedException

from fer.data.datamodule import DataModule
from fer.errors import FerError
from fer.models.base import Classifier
from fer.runs.checkpoints import save_checkpoint
from fer.settings import Settings, UnknownSettingError
from fer.training.callbacks import SpawnedProcess
from fer.training.hardware import choose_accelerator, choose_precision, needs_float64
from fer.training.launch import device_count, launcher

# A run folder needs these as they are. The user's own come through `callbacks=` and `logger=`.
OURS = (
    "callbacks",
    "logger",
    "plugins",
    "default_root_dir",
    "enable_checkpointing",
    "use_distributed_sampler",
)


class TrainerSettings(Settings):
    model_config = ConfigDict(extra="allow")  # Lightning's other arguments pass through

    accelerator: str
    devices: PositiveInt | list[int] | str
    num_nodes: PositiveInt
    precision: str
    max_epochs: PositiveInt | None
    check_val_every_n_epoch: PositiveInt = 1

    def on_this_machine(self, model: Classifier) -> TrainerSettings:
        for key in self.model_extra or ():
            if key in OURS:
                raise FerError(f"ferlab sets trainer.{key}. Use callbacks=, logger= or output_dir= instead.")
            if key not in (known := inspect.signature(Trainer).parameters):
                raise UnknownSettingError(f"trainer.{key}", (f"trainer.{name}" for name in known))
        accelerator = choose_accelerator(self.accelerator)
        if accelerator == "mps" and needs_float64(model):  # which it lacks
            accelerator = "cpu"
        changes: dict[str, Any] = {"accelerator": accelerator}
        if launcher(self.model_dump()) == "torchrun" and (self.devices, self.num_nodes) == (1, 1):
            changes["devices"] = int(os.environ["LOCAL_WORLD_SIZE"])
            changes["num_nodes"] = int(os.environ["WORLD_SIZE"]) // changes["devices"]
        return self.model_copy(update=changes | {"precision": choose_precision(self.precision, accelerator)})


class WholeCheckpoints(TorchCheckpointIO):
    """Lightning's own save is not atomic across file systems, and can swallow a PermissionError."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        save_checkpoint(checkpoint, path)


class SharedBatchNorm(LayerSync):
    """Lightning's own drops the activation that timm keeps inside `BatchNormAct2d`."""

    def apply(self, model: nn.Module) -> nn.Module:
        from timm.layers import convert_sync_batchnorm  # slow to import

        return convert_sync_batchnorm(model)

    def revert(self, model: nn.Module) -> nn.Module:
        return model  # out of training, it is plain batch norm


def build_trainer(
    settings: TrainerSettings,
    model: Classifier,
    folder: Path,
    callbacks: Sequence[Callback],
    loggers: Sequence[Logger],
) -> Trainer:
    """`folder` is the job's own, so it has no stray `hpc_ckpt_*.ckpt` for Lightning to resume from."""
    options: dict[str, Any] = {
        "enable_progress_bar": False,
        "enable_model_summary": False,
        "num_sanity_val_steps": 0,
    }
    options |= settings.model_dump()
    limits = [limit for limit in (settings.max_epochs, model.epoch_limit()) if limit]
    if model.learns_by_gradient and not limits:
        raise FerError("trainer.max_epochs is not set. Give it a number.")
    epochs = min(limits) if model.learns_by_gradient else 1
    # Lightning would skip the last epoch, which under a decaying rate is the best.
    changes: dict[str, Any] = {
        "max_epochs": epochs,
        "check_val_every_n_epoch": math.gcd(settings.check_val_every_n_epoch, epochs),
    }
    started_by = launcher(options) if model.learns_by_gradient else None
    if not model.learns_by_gradient:
        changes |= {"devices": 1, "num_nodes": 1}
    elif settings.num_nodes > 1 and not started_by:
        raise FerError("trainer.num_nodes above 1 needs torchrun or srun to start a process on each node.")
    elif "strategy" not in options and (device_count(settings.devices) != 1 or settings.num_nodes > 1):
        # `ddp` on its own would start the script again, and with it the whole sweep.
        changes["strategy"] = "ddp" if started_by else "ddp_spawn"
    plugins: list[Any] = [WholeCheckpoints(), *[SharedBatchNorm()] * options.pop("sync_batchnorm", False)]
    try:
        if started_by != "torchrun":  # left to itself, Lightning takes its ranks from any SLURM job
            plugins.append(SLURMEnvironment(auto_requeue=False) if started_by else LightningEnvironment())
        return Trainer(
            callbacks=list(callbacks),
            logger=list(loggers) or False,
            plugins=plugins,
            default_root_dir=folder,
            use_distributed_sampler=False,
            **options | changes,
        )
    except (MisconfigurationException, RuntimeError, TypeError, ValueError) as error:
        raise FerError(f"The trainer settings do not work here: {error}") from error


def fit(trainer: Trainer, model: Classifier, data: DataModule, checkpoint: Path | None) -> None:
    """Fit, and end the same way whether one process worked or several."""
    on_interrupt = signal.getsignal(signal.SIGINT)
    with SpawnedProcess.watching(trainer) as fault_of_spawned:
        try:
            trainer.fit(model, datamodule=data, ckpt_path=checkpoint, weights_only=True)
        except ProcessRaisedException as error:
            raise fault_of_spawned() or error from None
        except MisconfigurationException as error:
            raise FerError(f"The trainer settings do not work here: {error}") from error
        except SystemExit as stop:
            if isinstance(stop, SIGTERMException) or isinstance(stop.__context__, KeyboardInterrupt):
                signal.signal(signal.SIGINT, on_interrupt)  # Lightning leaves Ctrl-C switched off
                raise KeyboardInterrupt from stop
            raise  # submitit's, with the status that requeues the job
        finally:
            for process in getattr(trainer.strategy.launcher, "procs", []):
                process.kill()
