"""One job: from a config to a finished run folder."""

import platform
import time
from contextlib import nullcontext
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from fer.data.datamodule import DataModule
from fer.data.splits import seen_in_training
from fer.errors import FerError
from fer.models.base import Classifier, TableClassifier
from fer.runs.checkpoints import load_checkpoint
from fer.runs.lineage import Exposure
from fer.runs.objects import build, named_class
from fer.runs.predictions import Predictions
from fer.runs.writer import RunWriter
from fer.settings import Settings
from fer.training.callbacks import EpochRecorder, Progress
from fer.training.hardware import describe_hardware, one_thread
from fer.training.scores import predict, score
from fer.training.tensorboard import RunLogger
from fer.training.trainer import TrainerSettings, build_trainer, fit
from fer.training.warm_start import warm_start

LIBRARIES = ("ferlab", "torch", "pytorch-lightning", "timm", "numpy", "scikit-learn")


class JobSettings(Settings):
    seed: int = Field(ge=0, lt=2**32)
    fold: int | None
    data_dir: str
    output_dir: str
    init_from: str | None


class Job:
    """Creating a job checks its settings, data and weights, so a job that cannot work leaves no folder."""

    def __init__(self, config: dict[str, Any], resumed: RunWriter | None = None) -> None:
        self.settings = JobSettings.checked({key: config.get(key) for key in JobSettings.model_fields})
        self.hardware = TrainerSettings.checked(config["trainer"], "trainer.").on_this_machine()
        self.data: DataModule = build(
            config["data"], DataModule, data_dir=self.settings.data_dir, fold=self.settings.fold
        )
        self.data.load()
        self.config: dict[str, Any] = config | {
            "fold": self.data.fold,
            "data_dir": str(self.data.data_dir.absolute()),
        }
        for group, key in (("data", "path"), ("model", "weights")):  # so that it resumes from anywhere
            if path := config[group].get(key):
                self.config[group] = config[group] | {key: str(Path(str(path)).expanduser().absolute())}
        self.model, self.inputs = self._build_model()
        self.recorder = EpochRecorder(self.data.samples.fingerprint, keep_best=self.data.fold is None)
        self.trainer = build_trainer(self.hardware, self.model, [Progress(), self.recorder])
        self.checkpoint = resumed.last_checkpoint if resumed and resumed.last_checkpoint.exists() else None
        if self.checkpoint:
            self._restore(self.checkpoint)
        elif self.settings.init_from:
            source = Path(self.settings.init_from).expanduser().absolute()
            self.config["init_from"] = str(source)
            lineage = warm_start(self.model, source, Exposure.of(self.config, self.data.samples.fingerprint))
            self.recorder.state["lineage"] = [exposure.model_dump() for exposure in lineage]
        else:
            self.model.load_pretrained(self.data.data_dir)
            if isinstance(self.model, TableClassifier):
                train = self.data.split.train
                self.model.initialise(self.inputs[train], torch.from_numpy(self.data.samples.labels[train]))

    def assist(self) -> None:
        """Share the steps of a job that another process writes."""
        if self.model.learns_by_gradient:
            self.recorder.run = RunWriter(Path())  # Lightning saves in the first process only
            self._fit()

    def train(self, run: RunWriter) -> dict[str, Any]:
        """Return the metrics."""
        run.write_config(self.config)
        self.recorder.run, self.trainer.logger = run, (logger := RunLogger(run.folder))
        preparation_seconds, device = self._fit(), self.trainer.strategy.root_device

        # From here on one process works, from the checkpoints, so each sample is scored once.
        if not run.last_checkpoint.exists():
            raise FerError(
                "The trainer stopped before one whole epoch. Remove the setting that cuts it short."
            )
        last = load_checkpoint(run.last_checkpoint)
        best = run.settle_best(last)
        self.model.load_state_dict(best["state_dict"])
        predictions = self._predict(device)
        metrics = self._describe(predictions, device) | {
            "train_seconds": preparation_seconds + EpochRecorder.state_in(last)["seconds"],
            "lineage": EpochRecorder.state_in(last).get("lineage", []),
            "epochs": last["history"][-1]["epoch"],
            "reported_epoch": best["history"][-1]["epoch"],
        }
        logger.log_result(self.config, metrics)
        run.finish(predictions, last["history"], metrics)
        return metrics

    def _fit(self) -> float:
        """Return the seconds that the inputs took to prepare. The checkpoints count the rest."""
        started, device = time.perf_counter(), self.trainer.strategy.root_device
        self.inputs = self.model.prepare_inputs(self.inputs, device, self.hardware.precision)
        seconds = time.perf_counter() - started
        model, count = self.model, len(self.data.split.train)
        self.data.serve(self.inputs, model.batch_size_for(count), self.settings.seed, model.passes_for(count))
        with one_thread() if self.model.takes == "features" else nullcontext():
            fit(self.trainer, self.model, self.data, self.checkpoint)
        return seconds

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
        torch.manual_seed(self.settings.seed)
        return build(model, Classifier, classes=list(samples.classes), **shape), torch.from_numpy(inputs)

    def _restore(self, path: Path) -> None:
        checkpoint = load_checkpoint(path)
        if EpochRecorder.state_in(checkpoint)["fingerprint"] != self.data.samples.fingerprint:
            raise FerError(f"The data is not what {path} was trained on. Restore it, or start a new run.")
        if (done := checkpoint["epoch"] + 1) > (self.trainer.max_epochs or done):
            raise FerError(f"{path} has already done {done} epochs. Set trainer.max_epochs to that or more.")
        self.model.load_state_dict(checkpoint["state_dict"])

    def _predict(self, device: torch.device) -> Predictions:
        samples, split = self.data.samples, self.data.split
        held_out = np.concatenate([split.val, split.test])
        return Predictions(
            classes=samples.classes,
            ids=samples.ids[held_out],
            splits=np.repeat(["val", "test"], [len(split.val), len(split.test)]),
            labels=samples.labels[held_out],
            probabilities=predict(self.model, self.inputs, device, held_out),
        )

    def _describe(self, predictions: Predictions, device: torch.device) -> dict[str, Any]:
        samples, split = self.data.samples, self.data.split
        metrics: dict[str, Any] = {
            "data": self.config["data"]["name"],
            "model": self.config["model"]["name"],
            "fold": self.data.fold,
            "seed": self.settings.seed,
        }
        for name in ("val", "test"):
            if len(part := predictions.only(name)):
                scores = score(part.probabilities, part.labels, part.classes)
                metrics |= {f"{name}_{key}": value for key, value in scores.items()}
        seen = samples.ids[split.test][seen_in_training(samples, split)].tolist()
        return metrics | {
            "test_accuracy_unseen": predictions.only("test").without(seen).accuracy,
            "classes": list(samples.classes),
            "samples": {name: len(positions) for name, positions in split._asdict().items()},
            "fingerprint": samples.fingerprint,
            "parameters": sum(parameter.numel() for parameter in self.model.parameters()),
            "hardware": describe_hardware(device)
            | {"precision": self.hardware.precision, "processes": self.trainer.world_size},
            "versions": {"python": platform.python_version()} | {n: metadata.version(n) for n in LIBRARIES},
            "seen_test_ids": seen,
        }
