"""One job: from a config to a finished run folder."""

import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from pytorch_lightning import Callback
from pytorch_lightning.loggers import Logger

from fer.data.datamodule import DataModule
from fer.data.splits import Split
from fer.errors import FerError
from fer.models.image import ImageClassifier
from fer.models.shipped import Shipped
from fer.quiet import quiet_lightning
from fer.runs import layout
from fer.runs.checkpoints import checksum, load_checkpoint
from fer.runs.exposure import Exposure
from fer.runs.predictions import Predictions
from fer.runs.reader import Run
from fer.runs.sample_table import read_samples, write_samples
from fer.runs.shares import read_shares
from fer.runs.writer import RunWriter
from fer.settings import Settings
from fer.training.building import build, matching_data, with_code
from fer.training.callbacks import EpochRecorder
from fer.training.fitting import Fitting
from fer.training.hardware import describe_hardware
from fer.training.holding_out import describe_data, leak_free_split
from fer.training.own_code import trial_answer
from fer.training.scores import cost_of_one, predict, score
from fer.training.teachers import Teachers
from fer.training.warm_start import ancestry, warm_start

LIBRARIES = ("ferlab", "torch", "pytorch-lightning", "timm", "numpy", "scikit-learn")


class JobSettings(Settings):
    seed: int = Field(ge=0, lt=2**32)
    fold: int | None
    data_dir: str
    output_dir: str
    init_from: str | None
    teacher: str | list[str] | None


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """The caller keeps its loggers, its warning filters and its random numbers."""
    with quiet_lightning(), torch.random.fork_rng(devices=[]):
        yield


class TrainingJob:
    """Creating a job checks its settings, data and weights, so a job that cannot work leaves no folder."""

    @_leaving_no_trace()
    def __init__(
        self,
        config: dict[str, Any],
        resumed: RunWriter | None = None,
        callbacks: Sequence[Callback] = (),
        loggers: Sequence[Logger] = (),
        trust: Sequence[str] = (),
    ) -> None:
        self.settings = JobSettings.checked({key: config.get(key) for key in JobSettings.model_fields})
        self.checkpoint = resumed.last_checkpoint if resumed and resumed.last_checkpoint.exists() else None
        stored = load_checkpoint(self.checkpoint) if self.checkpoint else None
        self.data = self._load_data(config["data"], stored)
        self.config: dict[str, Any] = config | {
            "fold": self.data.fold,
            "data_dir": str(self.data.data_dir.absolute()),
        }
        for group, key in (("data", "path"), ("model", "weights")):  # so that it resumes from anywhere
            if path := config[group].get(key):
                self.config[group] = config[group] | {key: str(Path(str(path)).expanduser().absolute())}
        if not resumed:
            self.config["model"] = with_code(self.config["model"])
        self.fitting = Fitting(self.config, self.data, callbacks, loggers)
        self.model = self.fitting.model
        self.inherited: pd.DataFrame | None = None
        teachers = self._find_teachers(trust)
        if resumed and stored:
            self._restore(resumed.folder, stored)
        else:
            self._start(teachers)
        self.fitting.plan_epochs()

    @_leaving_no_trace()
    def assist(self) -> None:
        """Share the steps of a job that another process writes."""
        if self.model.learns_by_gradient:
            self.fitting.fit(None, self.checkpoint)

    @_leaving_no_trace()
    def train(self, run: RunWriter) -> None:
        run.write_config(self.config)
        table, about_data = describe_data(self.data.samples, self.data.split, self.inherited)
        write_samples(run.folder / layout.SAMPLES, table)
        if self.inherited is not None:
            write_samples(run.folder / layout.INHERITED, self.inherited)
        preparation_seconds = self.fitting.fit(run, self.checkpoint)

        # From here on one process works, from the checkpoints, so each sample is scored once.
        if not run.last_checkpoint.exists():
            raise FerError(
                "The trainer stopped before one whole epoch. Remove the setting that cuts it short."
            )
        last = load_checkpoint(run.last_checkpoint)
        state = EpochRecorder.state_in(last)
        best = run.settle_best(last, chosen=state["best_accuracy"] >= 0)
        self.model.load_state_dict(best["state_dict"])
        self.model.on_load_checkpoint(best)
        predictions = self._predict()
        metrics = self._describe(predictions) | {
            "test_accuracy_unseen": predictions.only("test").without(about_data["seen_test_ids"]).accuracy,
            "train_seconds": preparation_seconds + state["seconds"],
            "lineage": state.get("lineage", []),
            "epochs": last["history"][-1]["epoch"],
            "reported_epoch": best["history"][-1]["epoch"],
            "checkpoint_sha256": checksum(run.best_checkpoint),
        }
        if "code" in self.config["model"]:
            metrics["trial_answer"] = trial_answer(self.model)
        self.fitting.log_result(metrics)
        run.finish(predictions, last["history"], metrics | about_data)

    def _load_data(self, config: dict[str, Any], checkpoint: dict[str, Any] | None) -> DataModule:
        data_dir, fold = self.settings.data_dir, self.settings.fold
        for key in config.keys() & {"batch_size", "seed", "fold", "data_dir"}:  # the job sets these
            raise FerError(f"data.{key} is not a setting here. Use {'model.' * (key == 'batch_size')}{key}=.")
        if not checkpoint:
            data = build(config, DataModule, data_dir=data_dir, fold=fold)
            data.load()
            return data
        fingerprint = EpochRecorder.state_in(checkpoint)["fingerprint"]
        if not (data := matching_data(config, fingerprint, data_dir, fold)):
            raise FerError(
                f"The data is not what {self.checkpoint} was trained on. Restore it, or start anew."
            )
        return data

    def _find_teachers(self, trust: Sequence[str]) -> list[Run]:
        if not (named := self.settings.teacher):
            if self.config["model"].get("teacher_share"):
                raise FerError("model.teacher_share does nothing without teacher=. Name a run, or remove it.")
            return []
        if not isinstance(self.model, ImageClassifier):
            raise FerError("Only an image model can learn from a teacher. Remove teacher=.")
        folders = [
            Path(one).expanduser().absolute() for one in ([named] if isinstance(named, str) else named)
        ]
        self.config["teacher"] = list(map(str, folders))
        shares = [share for folder in folders for share in read_shares(folder)]
        self.model.teachers = Teachers(shares, self.model.settings.classes, trust)
        return [run for run, _ in shares]

    def _start(self, teachers: list[Run]) -> None:
        """What a teacher was trained on reaches the student too, so it stays out of the test set."""
        sources = list(teachers)
        if self.settings.init_from:
            sources.append(Run.read(Path(self.settings.init_from).expanduser().absolute()))
            self.config["init_from"] = str(sources[-1].folder)
            warm_start(self.model, sources[-1].folder)
        shipped = isinstance(self.model, Shipped) and not self.settings.init_from
        if sources or shipped:
            exposure = Exposure.of(self.config, self.data.samples.fingerprint)
            lineage, self.inherited = ancestry(sources, shipped, exposure, self.data.data_dir)
            self.fitting.recorder.state["lineage"] = [exposure.model_dump() for exposure in lineage]
        self.data.split = leak_free_split(self.data, self.inherited)
        if not self.settings.init_from:
            self.fitting.start_fresh()

    def _restore(self, folder: Path, checkpoint: dict[str, Any]) -> None:
        if (done := checkpoint["epoch"] + 1) > (self.fitting.trainer.max_epochs or done):
            raise FerError(
                f"{folder} has already done {done} epochs. Set trainer.max_epochs to that or more."
            )
        self.model.load_state_dict(checkpoint["state_dict"])
        if (folder / layout.SAMPLES).exists():  # format 1 has none, and took the data's split as it was
            self.data.split = Split.named(read_samples(folder / layout.SAMPLES)["split"].to_numpy())
        if any(earlier.get("recorded") for earlier in EpochRecorder.state_in(checkpoint).get("lineage", [])):
            self.inherited = read_samples(folder / layout.INHERITED)

    def _predict(self) -> Predictions:
        samples, split = self.data.samples, self.data.split
        held_out = np.concatenate([split.val, split.test])
        return Predictions(
            classes=samples.classes,
            ids=samples.ids[held_out],
            splits=np.repeat(["val", "test"], [len(split.val), len(split.test)]),
            labels=samples.labels[held_out],
            probabilities=predict(self.model, self.fitting.inputs, self.fitting.device, held_out),
        )

    def _describe(self, predictions: Predictions) -> dict[str, Any]:
        samples, fitting = self.data.samples, self.fitting
        example = torch.tensor(getattr(samples, self.model.takes)[self.data.split.train[:1]])
        return {
            "data": self.config["data"]["name"],
            "model": self.config["model"]["name"],
            "fold": self.data.fold,
            "seed": self.settings.seed,
            **score(predictions),
            "classes": list(samples.classes),
            "samples": {name: len(positions) for name, positions in self.data.split._asdict().items()},
            "fingerprint": samples.fingerprint,
            "parameters": sum(parameter.numel() for parameter in self.model.parameters()),
            **cost_of_one(self.model, example.to(fitting.device)),
            "hardware": describe_hardware(fitting.device)
            | {"precision": fitting.hardware.precision, "processes": fitting.trainer.world_size},
            "versions": {"python": platform.python_version()} | {n: metadata.version(n) for n in LIBRARIES},
        }
