"""One job: from a config to a finished run folder."""

import platform
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import Field
from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger

from fer.data.datamodule import DataModule
from fer.data.splits import seen_in_training
from fer.errors import FerError
from fer.quiet import quiet_lightning
from fer.runs import layout
from fer.runs.checkpoints import load_checkpoint
from fer.runs.lineage import Exposure
from fer.runs.predictions import Predictions
from fer.runs.sample_table import write_samples
from fer.runs.writer import RunWriter
from fer.settings import Settings
from fer.training.building import build
from fer.training.callbacks import EpochRecorder
from fer.training.fitting import Fitting
from fer.training.hardware import describe_hardware
from fer.training.records import sample_table
from fer.training.scores import predict, score
from fer.training.warm_start import warm_start

LIBRARIES = ("ferlab", "torch", "pytorch-lightning", "timm", "numpy", "scikit-learn")


class JobSettings(Settings):
    seed: int = Field(ge=0, lt=2**32)
    fold: int | None
    data_dir: str
    output_dir: str
    init_from: str | None


class TrainingJob:
    """Creating a job checks its settings, data and weights, so a job that cannot work leaves no folder."""

    @quiet_lightning()
    def __init__(
        self,
        config: dict[str, Any],
        resumed: RunWriter | None = None,
        callbacks: Sequence[Callback] = (),
        loggers: Sequence[Logger] = (),
    ) -> None:
        self.settings = JobSettings.checked({key: config.get(key) for key in JobSettings.model_fields})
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
        self.fitting = Fitting(self.config, self.data, callbacks, loggers)
        self.model = self.fitting.model
        self.checkpoint = resumed.last_checkpoint if resumed and resumed.last_checkpoint.exists() else None
        if self.checkpoint:
            self._restore(self.checkpoint)
        elif self.settings.init_from:
            source = Path(self.settings.init_from).expanduser().absolute()
            self.config["init_from"] = str(source)
            lineage = warm_start(self.model, source, Exposure.of(self.config, self.data.samples.fingerprint))
            self.fitting.recorder.state["lineage"] = [exposure.model_dump() for exposure in lineage]
        else:
            self.fitting.start_fresh()

    def assist(self) -> None:
        """Share the steps of a job that another process writes."""
        if self.model.learns_by_gradient:
            self.fitting.fit(None, self.checkpoint)

    @quiet_lightning()
    def train(self, run: RunWriter) -> dict[str, Any]:
        """Return the metrics."""
        run.write_config(self.config)
        write_samples(run.folder / layout.SAMPLES, sample_table(self.data.samples, self.data.split))
        preparation_seconds, device = self.fitting.fit(run, self.checkpoint), self.fitting.device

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
        self.fitting.log_result(metrics)
        run.finish(predictions, last["history"], metrics)
        return metrics

    def _restore(self, path: Path) -> None:
        checkpoint = load_checkpoint(path)
        if EpochRecorder.state_in(checkpoint)["fingerprint"] != self.data.samples.fingerprint:
            raise FerError(f"The data is not what {path} was trained on. Restore it, or start a new run.")
        if (done := checkpoint["epoch"] + 1) > (self.fitting.trainer.max_epochs or done):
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
            probabilities=predict(self.model, self.fitting.inputs, device, held_out),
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
            | {"precision": self.fitting.hardware.precision, "processes": self.fitting.trainer.world_size},
            "versions": {"python": platform.python_version()} | {n: metadata.version(n) for n in LIBRARIES},
            "seen_test_ids": seen,
        }
