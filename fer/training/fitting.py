"""A job's model, its Trainer, and the epochs that they run together."""

import copy
import math
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers import Logger, WandbLogger
from torch import Tensor

from fer.data.augment import resize
from fer.data.datamodule import DataModule
from fer.errors import FerError
from fer.memory import keeping_freed_memory
from fer.models.arithmetic import one_thread
from fer.models.base import Classifier
from fer.models.image import ImageClassifier
from fer.runs.identity import recipe
from fer.runs.writer import RunWriter
from fer.training.building import build, named_class
from fer.training.callbacks import EpochRecorder, Progress, SeedEachEpoch
from fer.training.extras import build_extras, check_monitors
from fer.training.tensorboard import FINAL_SCORES, RunLogger
from fer.training.trainer import TrainerSettings, build_trainer, fit


class Fitting:
    """`callbacks` and `loggers` are the caller's own, and join those that the config names."""

    def __init__(
        self,
        config: dict[str, Any],
        data: DataModule,
        callbacks: Sequence[Callback] = (),
        loggers: Sequence[Logger] = (),
    ) -> None:
        self.config, self.data, self.callbacks, self.loggers = config, data, callbacks, loggers
        self.model, self.inputs = self._build_model()
        self.hardware = TrainerSettings.checked(config["trainer"], "trainer.").on_this_machine(self.model)
        self.recorder = EpochRecorder(
            data.samples.fingerprint, self.model.chosen_by if data.fold is None else None
        )
        self.trainer = self._build_trainer(Path(tempfile.gettempdir()))  # which checks its settings

    @property
    def device(self) -> torch.device:
        return self.trainer.strategy.root_device

    def start_fresh(self) -> None:
        """For a model that starts from no run's weights."""
        self.model.load_pretrained(self.data.data_dir)
        if self.model.initialises:
            train = self.data.split.train
            self.model.initialise(self.inputs[train], torch.from_numpy(self.data.samples.labels[train]))
        self.model.started = True

    def plan_epochs(self) -> None:
        """Once the split is final."""
        model, data, count = self.model, self.data, len(self.data.split.train)
        # A test fold is scored after each epoch for its curves, and picks nothing.
        data.watched = model.watched = "val" if data.fold is None or len(data.split.val) else "test"
        data.batch_size, data.passes = model.batch_size_for(count), model.passes_for(count)
        data.seed = self.config["seed"]
        check_monitors(self.trainer, validates=bool(len(data.split.val)))
        batches = math.ceil(count * data.passes / (data.batch_size or count))
        smallest = count * data.passes // batches // self.trainer.world_size
        if smallest < 2 and isinstance(model, ImageClassifier):
            side = model.size_at(min(model.settings.growth))
            try:
                copy.deepcopy(model.network).train()(resize(self.inputs[:1].float(), side))
            except ValueError as error:
                raise FerError(
                    "Batch norm needs more than one sample a step. Raise model.batch_size."
                ) from error

    def fit(self, run: RunWriter | None, checkpoint: Path | None) -> float:
        """Return the seconds that the inputs took to prepare. The checkpoints count the rest.

        With no `run`, share the steps of a job that another process writes.
        """
        started = time.perf_counter()
        self.inputs = self.model.prepare_inputs(self.inputs, self.device, self.hardware.precision)
        self.data.inputs, seconds = self.inputs, time.perf_counter() - started
        with tempfile.TemporaryDirectory() as scratch:
            self.recorder.run = run or RunWriter(Path(scratch))
            self.logger = RunLogger(self.recorder.run.folder)
            self.trainer = self._build_trainer(self.recorder.run.folder, self.logger)
            with one_thread() if self.model.takes == "features" else keeping_freed_memory():
                fit(self.trainer, self.model, self.data, checkpoint)
        return seconds

    def log_result(self, metrics: dict[str, Any]) -> None:
        self.logger.log_result(self.config, metrics)
        scores = {f"final/{key}": metrics[key] for key in FINAL_SCORES if key in metrics}
        for logger in self.trainer.loggers[1:]:
            logger.log_hyperparams(recipe(self.config) | {key: metrics[key] for key in ("fold", "seed")})
            logger.log_metrics(scores, self.trainer.global_step)
            logger.finalize("success")
            if isinstance(logger, WandbLogger) and logger not in self.loggers:
                logger.experiment.finish()  # or a sweep's next job would write into this one's curves

    def _build_trainer(self, folder: Path, *loggers: Logger) -> Trainer:
        callbacks = [*build_extras(self.config, "callbacks", Callback, folder), *self.callbacks]
        callbacks = [SeedEachEpoch(self.config["seed"]), Progress(), *callbacks, self.recorder]
        all_loggers = [*loggers, *build_extras(self.config, "logger", Logger, folder), *self.loggers]
        return build_trainer(self.hardware, self.model, folder, callbacks, all_loggers)

    def _build_model(self) -> tuple[Classifier, Tensor]:
        model, samples = self.config["model"], self.data.samples
        takes = named_class(model, Classifier).takes
        inputs = getattr(samples, takes)
        if inputs is None:
            needs = {"images": "images, such as data=fer2013", "features": "a table, such as data=sfew_pca"}
            raise FerError(
                f"model={model['name']} does not fit data={self.config['data']['name']}. "
                f"It needs {needs[takes]}."
            )
        shape = {"features": inputs.shape[1]}
        if takes == "images":
            shape = {"input_size": model.get("input_size") or inputs.shape[-1]}
        torch.manual_seed(self.config["seed"])
        return build(model, Classifier, classes=list(samples.classes), **shape), torch.from_numpy(inputs)
