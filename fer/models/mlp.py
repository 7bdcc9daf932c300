"""Wang's perceptron: sigmoid hidden layers, with the whole training fold as one batch."""

import itertools
import math

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from fer.models.base import Batch, TableClassifier


class Standardise(nn.Module):
    """Lives in the network, so a checkpoint takes rows as the table has them."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("deviation", torch.ones(features))

    def fit(self, rows: Tensor) -> None:
        deviation, self.mean = torch.std_mean(rows, dim=0, correction=0)
        self.deviation = torch.where(deviation > 0, deviation, 1)

    def forward(self, rows: Tensor) -> Tensor:
        return (rows - self.mean) / self.deviation


class Perceptron(nn.Module):
    def __init__(self, features: int, hidden: list[int], classes: int) -> None:
        super().__init__()
        self.standardise = Standardise(features)
        self.layers = nn.Sequential()
        for inputs, outputs in itertools.pairwise([features, *hidden, classes]):
            self.layers.extend([nn.Linear(inputs, outputs), nn.Sigmoid()])
        del self.layers[-1]

    def forward(self, rows: Tensor) -> Tensor:
        return self.layers(self.standardise(rows))


class MLP(TableClassifier):
    """A Lightning epoch costs as much as a hundred of these steps, so each holds `steps_per_epoch`."""

    class Settings(TableClassifier.Settings):
        hidden: list[PositiveInt] = Field(default=[10])
        steps: PositiveInt = 10_000
        steps_per_epoch: PositiveInt = 500
        standardise: bool = True

    settings: Settings
    network: Perceptron

    def build_network(self) -> nn.Module:
        return Perceptron(self.settings.features, self.settings.hidden, len(self.settings.classes))

    def initialise(self, inputs: Tensor, labels: Tensor) -> None:
        if self.settings.standardise:
            self.network.standardise.fit(inputs)

    def epoch_limit(self) -> int:
        return math.ceil(self.settings.steps / self.settings.steps_per_epoch)

    def epochs_done(self) -> int:
        return min(self.settings.steps, (self.current_epoch + 1) * self.settings.steps_per_epoch)

    def on_train_batch_start(self, batch: Batch, batch_index: int) -> None:
        """Take all of the epoch's steps but the last, which is Lightning's and is measured."""
        super().on_train_batch_start(batch, batch_index)
        if self.trainer.num_training_batches > 1:  # a loader of small batches takes one step for each
            return
        rows, labels = self.network.standardise(batch[0]), batch[1]
        optimizer, layers = self.trainer.optimizers[0], self.network.layers
        for _ in range(self.epochs_done() - self.current_epoch * self.settings.steps_per_epoch - 1):
            optimizer.zero_grad()
            self.loss(layers(rows), labels).backward()
            if limit := self.trainer.gradient_clip_val:
                self.clip_gradients(optimizer, limit, self.trainer.gradient_clip_algorithm)
            optimizer.step()
