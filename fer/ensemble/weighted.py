"""Song's learned ensemble: a linear layer with one weight a member, trained with Nadam."""

from typing import Any

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from pytorch_lightning import LightningModule, Trainer
from torch import Tensor, nn
from torch.nn.utils import parametrize

from fer.ensemble.members import Ensemble, Members
from fer.models.arithmetic import one_thread
from fer.quiet import quiet_lightning
from fer.runs.groups import Fold
from fer.settings import Settings

SMALLEST_PROBABILITY = 1e-12  # so that a sample which every member rules out has a finite loss


class Fitting(Settings):
    epochs: PositiveInt = 50
    steps_per_epoch: PositiveInt = 10
    lr: PositiveFloat = 0.3
    seed: int = Field(default=0, ge=0)


class WeightedEnsemble(LightningModule):
    """Takes probabilities whose last axis is the member. Weights that sum to 1 keep them probabilities."""

    def __init__(self, members: int, **fitting: Any) -> None:
        super().__init__()
        self.save_hyperparameters(logger=False)
        self.fitting = Fitting.checked(fitting, "ensemble.")
        self.automatic_optimization = False
        self.layer = nn.Linear(members, 1, bias=False, dtype=torch.float64)
        nn.init.uniform_(self.layer.weight, -0.5, 0.5, torch.Generator().manual_seed(self.fitting.seed))
        parametrize.register_parametrization(self.layer, "weight", nn.Softmax(dim=1))

    def forward(self, probabilities: Tensor) -> Tensor:
        return self.layer(probabilities).squeeze(-1)

    def training_step(self, true_class_probabilities: Tensor) -> None:
        """One step an epoch would leave the weights far from their optimum, so each epoch takes several."""
        optimizer = self.trainer.optimizers[0]
        optimizer.param_groups[0]["lr"] = (
            self.fitting.lr * (1 - self.current_epoch / self.fitting.epochs) ** 2
        )
        for _ in range(self.fitting.steps_per_epoch):
            optimizer.zero_grad()
            self(true_class_probabilities).log().mean().neg().backward()
            optimizer.step()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        # A short memory keeps the steps large while a useless member's weight, and its gradient, near 0.
        return torch.optim.NAdam(self.parameters(), self.fitting.lr, betas=(0.9, 0.95))


@quiet_lightning()
def learn_weights(true_class_probabilities: np.ndarray, **fitting: Any) -> np.ndarray:
    """Minimise the mixture's negative log-likelihood, given an array of (sample, member)."""
    module = WeightedEnsemble(true_class_probabilities.shape[1], **fitting)
    trainer = Trainer(accelerator="cpu", devices=1, max_epochs=module.fitting.epochs, barebones=True)
    batch = torch.tensor(true_class_probabilities, dtype=torch.float64).clamp(min=SMALLEST_PROBABILITY)
    with one_thread():
        trainer.fit(module, torch.utils.data.DataLoader(batch[None], batch_size=None))  # type: ignore[arg-type]
    return module.layer.weight.detach().numpy()[0]


def weighted(members: Members, **fitting: Any) -> Ensemble:
    weights = {fold: learn_weights(_held_out(members, fold), **fitting) for fold in members.predictions}
    return Ensemble("weighted", members, weights)


def _held_out(members: Members, fold: Fold) -> np.ndarray:
    """What may set a fold's weights: its validation samples, or else the other folds' test samples."""
    sources = [[part.only("val") for part in members.predictions[fold]]]
    if not len(sources[0][0]):
        sources = [parts for other, parts in members.predictions.items() if other != fold]
    return np.vstack(
        [np.column_stack([p.probabilities[np.arange(len(p)), p.labels] for p in parts]) for parts in sources]
    )
