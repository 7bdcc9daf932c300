"""A job's model, its Trainer, and the epochs that they run together."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger
from torch import Tensor

from fer.data.datamodule import DataModule
from fer.errors import FerError
from fer.models.arithmetic import one_thread
from fer.models.base import Classifier, TableClassifier
from fer.quiet import quiet_lightning
from fer.runs.writer import RunWriter
from fer.training.building import build, named_class
from fer.training.callbacks import EpochRecorder, Progress
from fer.training.tensorboard import RunLogger
from fer.training.trainer import TrainerSettings, build_trainer, fit


class Fitting:
    """`callbacks` and `loggers` are the caller's own, and join those that the config names."""

    @quiet_lightning()
    def __init__(
        self,
        config: dict[str, Any],
        data: DataModule,
        callbacks: Sequence[Callback] = (),
        loggers: Sequence[Logger] = (),
    ) -> None:
        self.config, self.data, self.loggers = config, data, loggers
        self.hardware = TrainerSettings.checked(config["trainer"], "trainer.").on_this_machine()
        self.model, self.inputs = self._build_model()
        self.recorder = EpochRecorder(data.samples.fingerprint, keep_best=data.fold is None)
        self.trainer = build_trainer(self.hardware, self.model, [Progress(), *callbacks, self.recorder])

    @property
    def device(self) -> torch.device:
        return self.trainer.strategy.root_device

    def start_fresh(self) -> None:
        """For a model that starts from no run's weights."""
        self.model.load_pretrained(self.data.data_dir)
        if isinstance(self.model, TableClassifier):
            train = self.data.split.train
            self.model.initialise(self.inputs[train], torch.from_numpy(self.data.samples.labels[train]))

    @quiet_lightning()
    def fit(self, run: RunWriter | None, checkpoint: Path | None) -> float:
        """Return the seconds that the inputs took to prepare. The checkpoints count the rest.

        With no `run`, share the steps of a job that another process writes.
        """
        self.recorder.run = run or RunWriter(Path())  # Lightning saves in the first process only
        if run:
            self.logger = RunLogger(run.folder)
            self.trainer.loggers = [self.logger, *self.loggers]
        started = time.perf_counter()
        self.inputs = self.model.prepare_inputs(self.inputs, self.device, self.hardware.precision)
        seconds = time.perf_counter() - started
        model, count = self.model, len(self.data.split.train)
        self.data.serve(
            self.inputs, model.batch_size_for(count), self.config["seed"], model.passes_for(count)
        )
        with one_thread() if self.model.takes == "features" else nullcontext():
            fit(self.trainer, self.model, self.data, checkpoint)
        return seconds

    def log_result(self, metrics: dict[str, Any]) -> None:
        self.logger.log_result(self.config, metrics)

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
