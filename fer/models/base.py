"""The steps, metrics and optimisers that every model shares."""

from pathlib import Path
from typing import Any, ClassVar, Literal

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from pytorch_lightning import LightningModule
from torch import Tensor, nn
from torch.nn import functional as F
from torchmetrics import MeanMetric

from fer.data.datamodule import derive_seed
from fer.memory import keep_freed_memory
from fer.models.optimizers import Optimization, Schedule

type Batch = tuple[Tensor, Tensor]
SMALLEST_BATCH = 16  # that `least_batches` leads to, as batch norm needs some
MOST_PASSES = 4  # that `least_samples` leads to


class Classifier(LightningModule):
    """A subclass declares its `Settings` and builds its network from them. Calling it gives logits."""

    takes: ClassVar[Literal["features", "images"]]
    learns_by_gradient: ClassVar[bool] = True

    class Settings(Optimization):
        classes: list[str]
        batch_size: PositiveInt | None = None  # none: all samples at once
        least_batches: PositiveInt = 1  # in an epoch; a small data set gets smaller batches
        least_samples: NonNegativeInt = 0  # in an epoch; a small data set is passed over several times
        label_smoothing: float = Field(default=0, ge=0, lt=1)
        balance: float = Field(default=0, ge=0, le=1)  # 1 answers as if all classes were equally common

    settings: Settings

    def __init__(self, **hyperparameters: Any) -> None:
        super().__init__()
        self.settings = self.Settings.checked(hyperparameters, "model.")
        # Plain values, so that checkpoints load with `weights_only=True`.
        self.save_hyperparameters(self.settings.model_dump(), logger=False)
        self.network = self.build_network()
        # Each row of an update is one sample's loss or hit, so uneven batches and processes weigh rightly.
        self.means = nn.ModuleDict(
            {
                f"{stage}_{name}": MeanMetric(nan_strategy="disable")
                for stage in ("train", "watched")
                for name in ("loss", "accuracy")
            }
        )
        self.history: list[dict[str, float]] = []
        self._validated = False
        self._schedule_state: dict[str, Any] | None = None

    def build_network(self) -> nn.Module:
        raise NotImplementedError

    def load_pretrained(self, data_dir: Path) -> None:
        """Load others' weights. Only a new run does, so a checkpoint opens with no download."""

    def prepare_inputs(self, inputs: Tensor, device: torch.device, precision: str) -> Tensor:
        """Do once, for every sample, the work that no epoch changes."""
        return inputs

    def batch_size_for(self, samples: int) -> int | None:
        if self.settings.batch_size is None:
            return None
        return min(self.settings.batch_size, max(SMALLEST_BATCH, samples // self.settings.least_batches))

    def passes_for(self, samples: int) -> int:
        """Over the training samples, in each epoch."""
        return min(max(round(self.settings.least_samples / samples), 1), MOST_PASSES)

    def epoch_limit(self) -> int | None:
        """The model's own limit, which applies beside `trainer.max_epochs`."""
        return None

    def forward(self, inputs: Tensor) -> Tensor:
        return self.network(inputs)

    def probabilities(self, inputs: Tensor) -> Tensor:
        """The model's answer, as `predictions.csv` holds it."""
        return self(inputs).float().softmax(dim=1)

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        if self.settings.balance:
            # Logit adjustment (Menon et al., 2021): given the priors, the network does not learn them.
            logits = logits.float() + self.settings.balance * self._log_counts
        return F.cross_entropy(logits.float(), labels, label_smoothing=self.settings.label_smoothing)

    def configure_optimizers(self) -> torch.optim.Optimizer | None:
        if not self.learns_by_gradient:
            return None
        # Lightning cannot clip the gradients of a fused optimiser.
        fused, bfloat16 = not self.trainer.gradient_clip_val, self.trainer.precision == "bf16-mixed"
        optimizer = self.settings.build_optimizer(self.network, fused, bfloat16)
        self.schedule = Schedule(optimizer, self.settings, self._schedule_state)
        return optimizer

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(derive_seed(self._data.seed, self.current_epoch, self.global_rank))

    def on_train_batch_start(self, batch: Batch, batch_index: int) -> None:
        if self.learns_by_gradient:
            epochs = self.current_epoch + (batch_index + 0.5) / self.trainer.num_training_batches
            self.schedule.set_progress(epochs / (self.trainer.max_epochs or 1))

    def training_step(self, batch: Batch, batch_index: int) -> Tensor | None:
        inputs, labels = batch
        logits = self(inputs)
        loss = self.loss(logits, labels)
        self._record("train", loss, logits, labels)
        return loss if self.learns_by_gradient else None

    def validation_step(self, batch: Batch, batch_index: int) -> None:
        inputs, labels = batch
        if len(labels):  # a process's share of a batch can be empty
            logits = self(inputs).float()
            self._record("watched", F.cross_entropy(logits, labels), logits, labels)

    def on_train_epoch_end(self) -> None:
        """Reading the metrics waits for the device, so it happens once an epoch."""
        row: dict[str, float] = {"epoch": self.epochs_done()}
        for key, mean in self.means.items():
            assert isinstance(mean, MeanMetric)
            stage, name = key.split("_")
            if stage == "train" or (self._data.watched and self._validated):
                row[f"{stage if stage == 'train' else self._data.watched}_{name}"] = mean.compute().item()
            mean.reset()
        self._validated = False
        self.history.append(row)
        if self.learns_by_gradient:
            # A test fold's loss is only ever shown.
            self.schedule.end_epoch(row.get("val_loss" if self._data.watched == "val" else "train_loss"))

    def on_fit_start(self) -> None:
        keep_freed_memory()
        labels = torch.from_numpy(self._data.samples.labels[self._data.split.train])
        self._log_counts = labels.bincount(minlength=len(self.settings.classes)).log1p().to(self.device)

    def on_validation_end(self) -> None:
        self._validated = True

    def epochs_done(self) -> int:
        """Passes over the training samples, counting the epoch that is ending."""
        return self.current_epoch + 1

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["history"] = self.history
        if self.learns_by_gradient:
            checkpoint["schedule"] = self.schedule.state_dict()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.history = checkpoint["history"]
        self._schedule_state = checkpoint.get("schedule")

    @property
    def _data(self) -> Any:
        return self.trainer.datamodule  # type: ignore[attr-defined]

    def _record(self, stage: str, loss: Tensor, logits: Tensor, labels: Tensor) -> None:
        labels = labels if labels.ndim == 1 else labels.argmax(dim=1)
        hits = (logits.detach().argmax(dim=1) == labels).float()
        self.means[f"{stage}_loss"].update(loss.detach().expand_as(hits))  # type: ignore[operator]
        self.means[f"{stage}_accuracy"].update(hits)  # type: ignore[operator]


class TableClassifier(Classifier):
    """Takes rows of numbers, unscaled."""

    takes = "features"

    class Settings(Classifier.Settings):
        features: PositiveInt

    settings: Settings

    def initialise(self, inputs: Tensor, labels: Tensor) -> None:
        """Fit whatever follows directly from the training rows, before the first step."""
