"""Song's learned ensemble: a linear layer with one weight a member, trained with Nadam."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from pytorch_lightning import LightningModule, Trainer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from fer.ensemble.members import Ensemble, Members
from fer.models.arithmetic import one_thread
from fer.quiet import quiet_lightning
from fer.runs.clusters import Fold
from fer.runs.fitting_plan import FittingPlan
from fer.settings import Settings

SMALLEST_PROBABILITY = 1e-12  # so that a sample which every member rules out has a finite loss


class Fitting(Settings):
    epochs: PositiveInt = 50
    steps_per_epoch: PositiveInt = 10
    lr: PositiveFloat = 0.3
    seed: int = Field(default=0, ge=0)


class WeightedEnsemble(LightningModule):
    """Learns several fits side by side. Weights that sum to 1 keep the members' mix a probability."""

    def __init__(self, fits: int, members: int, fitting: Fitting) -> None:
        super().__init__()
        self.fitting, self.automatic_optimization = fitting, False
        start = torch.empty(members, dtype=torch.float64)
        start.uniform_(-0.5, 0.5, generator=torch.Generator().manual_seed(fitting.seed))
        self.logits = nn.Parameter(start.repeat(fits, 1))

    def forward(self, probabilities: Tensor) -> Tensor:
        """From (fit, sample, member) to (fit, sample)."""
        return (probabilities @ self.logits.softmax(dim=1)[:, :, None]).squeeze(-1)

    def training_step(self, batch: list[Tensor]) -> None:
        """One step an epoch would leave the weights far from their optimum, so each epoch takes several."""
        true_class_probabilities, shares = batch
        optimizer = self.trainer.optimizers[0]
        optimizer.param_groups[0]["lr"] = (
            self.fitting.lr * (1 - self.current_epoch / self.fitting.epochs) ** 2
        )
        for _ in range(self.fitting.steps_per_epoch):
            optimizer.zero_grad()
            (shares * self(true_class_probabilities).log()).sum().neg().backward()
            optimizer.step()

    def configure_optimizers(self) -> torch.optim.Optimizer:
        # A short memory keeps the steps large while a useless member's weight, and its gradient, near 0.
        return torch.optim.NAdam(self.parameters(), self.fitting.lr, betas=(0.9, 0.95))


@quiet_lightning()
def learn_weights(problems: Sequence[np.ndarray], **fitting: Any) -> np.ndarray:
    """Minimise each mix's negative log-likelihood, given the true class's share as (sample, member)."""
    module = WeightedEnsemble(len(problems), problems[0].shape[1], Fitting.checked(fitting, "ensemble."))
    trainer = Trainer(accelerator="cpu", devices=1, max_epochs=module.fitting.epochs, barebones=True)
    rows = [torch.tensor(one, dtype=torch.float64).clamp(min=SMALLEST_PROBABILITY) for one in problems]
    shares = [one.new_full([len(one)], 1 / len(one)) for one in rows]  # the padding has none
    batch = [pad_sequence(rows, batch_first=True, padding_value=1), pad_sequence(shares, batch_first=True)]
    with one_thread():
        trainer.fit(module, torch.utils.data.DataLoader([batch], batch_size=None))  # type: ignore[arg-type]
    return module.logits.detach().softmax(dim=1).numpy()


def weighted(members: Members, plans: Mapping[Fold, FittingPlan], **fitting: Any) -> Ensemble:
    problems = []
    for fold, parts in members.predictions.items():
        true_class = np.column_stack(
            [part.probabilities[np.arange(len(part)), part.labels] for part in parts]
        )
        problems += [true_class[rows] for rows in plans[fold].sources]
    learned = iter(learn_weights(problems, **fitting))
    fits = {fold: np.array([next(learned) for _ in plans[fold].sources]) for fold in members.predictions}
    return Ensemble("weighted", members, fits, {fold: plan.owners for fold, plan in plans.items()})
