"""The steps, metrics and optimisers that every model shares."""

from pathlib import Path
from typing import Any, ClassVar, Literal

import torch
from pydantic import NonNegativeInt, PositiveInt
from pytorch_lightning import LightningModule
from torch import Tensor, nn
from torch.nn import functional as F
from torchmetrics import MeanMetric

from fer.data.batches import Batches
from fer.files import usual_data_dir
from fer.models.losses import LossSettings, cross_entropy
from fer.models.optimizers import Optimization, Part, Schedule

type Batch = tuple[Tensor, Tensor]
SMALLEST_BATCH = 16  # that `least_batches` leads to, as batch norm needs some
MOST_PASSES = 4  # that `least_samples` leads to


class Means(nn.Module):
    """Each row of an update is one sample's loss or hit, so uneven batches and processes weigh rightly."""

    def __init__(self) -> None:
        super().__init__()
        self.loss, self.accuracy = MeanMetric(nan_strategy="disable"), MeanMetric(nan_strategy="disable")

    def update(self, loss: Tensor, logits: Tensor, labels: Tensor) -> None:
        labels = labels if labels.ndim == 1 else labels.argmax(dim=1)
        hits = (logits.detach().argmax(dim=1) == labels).float()
        self.loss.update(loss.detach().expand_as(hits))
        self.accuracy.update(hits)

    def take(self, split: str) -> dict[str, float]:
        """Reading waits for the device, so it happens once an epoch."""
        scores = {}
        for name, mean in (("loss", self.loss), ("accuracy", self.accuracy)):
            scores[f"{split}_{name}"] = mean.compute().item()
            mean.reset()
        return scores


class Classifier(LightningModule):
    """A subclass declares its `Settings` and builds its network from them. Calling it gives logits."""

    takes: ClassVar[Literal["features", "images"]]
    learns_by_gradient: ClassVar[bool] = True
    chosen_by: ClassVar[str] = "val_accuracy"  # or val_loss: what picks the epoch that a run reports

    class Settings(LossSettings, Optimization):
        batch_size: PositiveInt | None = None  # none: all samples at once
        least_batches: PositiveInt = 1  # in an epoch; a small data set gets smaller batches
        least_samples: NonNegativeInt = 0  # in an epoch; a small data set is passed over several times

    settings: Settings
    class_counts: Tensor
    class_weights: Tensor | None

    def __init__(self, **hyperparameters: Any) -> None:
        super().__init__()
        self.settings = self.Settings.checked(hyperparameters, "model.")
        # Plain values, so that checkpoints load with `weights_only=True`.
        self.save_hyperparameters(self.settings.model_dump(), logger=False)
        self.network = self.build_network()
        self.register_buffer("class_counts", torch.ones(len(self.settings.classes)), persistent=False)
        self.register_buffer(
            "class_weights", self.settings.weigh_classes(self.class_counts), persistent=False
        )
        self.training_means, self.held_out_means = Means(), Means()
        self.history: list[dict[str, float]] = []
        self.watched = "val"  # or "test", for a test fold, whose scores no callback may see
        self.started = False  # whether it has its first weights: pretrained, fitted or trained
        self.network.register_load_state_dict_post_hook(_mark_loaded)
        self._starting = False
        self._held_out_scores: dict[str, float] = {}
        self._schedule_state: dict[str, Any] | None = None

    def build_network(self) -> nn.Module:
        raise NotImplementedError

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """What training lowers. Override it for a loss of your own, and return one number.

        `labels` holds classes' numbers or, under mixup and soft labels, a share for each class.
        """
        if self.settings.balance:
            # Logit adjustment (Menon et al., 2021): given the priors, the network does not learn them.
            logits = logits + self.settings.balance * self.class_counts.log1p()
        return cross_entropy(logits, labels, self.settings, self.class_weights)

    def targets(self, inputs: Tensor, labels: Tensor) -> Tensor:
        """What the loss gets as its labels."""
        return labels

    def load_pretrained(self, data_dir: Path) -> None:
        """Load others' weights. Only a new run does, so a checkpoint opens with no download."""

    def initialise(self, inputs: Tensor, labels: Tensor) -> None:
        """Fit whatever follows directly from the training samples, before the first step."""

    @property
    def initialises(self) -> bool:
        return type(self).initialise is not Classifier.initialise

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

    def epochs_done(self) -> int:
        """Passes over the training samples, counting the epoch that is ending."""
        return self.current_epoch + 1

    def forward(self, inputs: Tensor) -> Tensor:
        return self.network(inputs)

    def probabilities(self, inputs: Tensor) -> Tensor:
        """The model's answer, as `predictions.csv` holds it."""
        return self(inputs).float().softmax(dim=1)

    def setup(self, stage: str) -> None:
        """For a Trainer of the user's own. A job of ours has started the model already."""
        self._starting = stage == "fit" and not (self.started or hasattr(self.network, "was_loaded"))
        if self._starting:
            self.load_pretrained(usual_data_dir())

    def parts(self) -> list[Part]:
        """Every parameter, with its share of the learning rate."""
        return list(map(Part, self.parameters()))

    def configure_optimizers(self) -> Any:
        if not self.learns_by_gradient:
            return None
        # Lightning cannot clip the gradients of a fused optimiser, and float16 would scale only Adam's.
        precision = self.trainer.precision
        scaled = precision == "16-mixed" and self.settings.optimizer == "muon"
        fused = not (self.trainer.gradient_clip_val or scaled)
        optimizer = self.settings.build_optimizer(self.parts(), fused, bfloat16=precision == "bf16-mixed")
        self.schedule = Schedule(optimizer, self.settings, self._schedule_state)
        self._set_rate(0)
        return optimizer

    def on_train_start(self) -> None:
        loader: Any = self.trainer.train_dataloader
        if self._starting and self.initialises:
            self.initialise(*(torch.cat(parts).to(self.device) for parts in zip(*loader, strict=True)))
        self.started, self._starting = True, False
        if self.settings.needs_counts:
            if isinstance(loader, Batches):
                labels = loader.labels[loader.positions.unique()]
            else:
                labels = torch.cat([batch[1] for batch in loader])
            labels = labels if labels.ndim == 1 else labels.argmax(dim=1)
            self.class_counts.copy_(labels.cpu().bincount(minlength=len(self.class_counts)))
            if self.settings.class_weights == "balanced":
                self.class_weights = self.settings.weigh_classes(self.class_counts)

    def on_train_batch_start(self, batch: Batch, batch_index: int) -> None:
        self._set_rate(self.current_epoch + (batch_index + 0.5) / self.trainer.num_training_batches)

    def training_step(self, batch: Batch, batch_index: int) -> Tensor | None:
        inputs, labels = batch
        logits = self(inputs).float()
        loss = self.loss(logits, self.targets(inputs, labels))
        self.training_means.update(loss, logits, labels)
        return loss if self.learns_by_gradient else None

    def validation_step(self, batch: Batch, batch_index: int, dataloader_idx: int = 0) -> None:
        """Plain cross-entropy, so that models with different losses can be compared."""
        inputs, labels = batch
        if len(labels):  # a process's share of a batch can be empty
            logits = self(inputs).float()
            self.held_out_means.update(F.cross_entropy(logits, labels), logits, labels)

    test_step = validation_step

    def predict_step(self, batch: Batch | Tensor, batch_index: int, dataloader_idx: int = 0) -> Tensor:
        return self.probabilities(batch if isinstance(batch, Tensor) else batch[0])

    def on_validation_epoch_end(self) -> None:
        scores = self.held_out_means.take(self.watched)
        if self.trainer.state.fn == "fit" and not self.trainer.sanity_checking:
            self._held_out_scores = scores
        if self.watched == "val":
            self._log(scores)

    def on_test_epoch_end(self) -> None:
        self._log(self.held_out_means.take("test"))

    def on_train_epoch_end(self) -> None:
        self._log(scores := self.training_means.take("train"))
        self.history.append(row := {"epoch": self.epochs_done()} | scores | self._held_out_scores)
        self._held_out_scores = {}
        if hasattr(self, "schedule"):
            validates = self.watched == "val" and any(self.trainer.num_val_batches)
            self.schedule.end_epoch(row.get("val_loss" if validates else "train_loss"))

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["history"] = self.history
        if hasattr(self, "schedule"):
            checkpoint["schedule"] = self.schedule.state_dict()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.history, self._starting = checkpoint["history"], False
        self._schedule_state = checkpoint.get("schedule")

    def _log(self, scores: dict[str, float]) -> None:
        self.log_dict(scores, prog_bar=True, sync_dist=self.trainer.world_size > 1)

    def _set_rate(self, epochs: float) -> None:
        """A subclass with its own `configure_optimizers` has no schedule of ours."""
        most_epochs, most_steps = self.trainer.max_epochs or -1, self.trainer.max_steps
        if hasattr(self, "schedule") and max(most_epochs, most_steps) > 0:
            by_steps = (self.global_step + 0.5) / most_steps if most_steps > 0 else 0
            self.schedule.set_progress(max(epochs / most_epochs, by_steps))


def _mark_loaded(network: Any, _: object) -> None:
    network.was_loaded = True


class TableClassifier(Classifier):
    """Takes rows of numbers, unscaled."""

    takes = "features"

    class Settings(Classifier.Settings):
        features: PositiveInt

    settings: Settings

    def validation_step(self, batch: Batch, batch_index: int, dataloader_idx: int = 0) -> None:
        if self.trainer.sanity_checking and self._starting:  # which comes before it has been fitted
            self.held_out_means.update(torch.zeros((), device=self.device), *batch)
        else:
            super().validation_step(batch, batch_index)
