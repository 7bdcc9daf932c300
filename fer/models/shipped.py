"""Starts from the model inside the wheel, and retrains as much of it as validation rewards."""

from pathlib import Path
from typing import Self

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from fer.classes import match_classes
from fer.inference.shipped import shipped_weights
from fer.models.fast_cnn import FastCNN

MOST_FOR_THE_HEAD = 4000  # faces; from more, the epochs learn as much
PULLS = (3, 1, 0.3, 0.1, 0.03, 0.01)  # of the penalty that holds the last layer to what it knew
FOLDS = 5


class Shipped(FastCNN):
    """First its last layer is fitted. Then the epochs free one part after another, from the last to the
    first, and the epoch with the lowest validation loss is kept.
    """

    chosen_by = "val_loss"  # among a few dozen faces, accuracy ties and jumps

    class Settings(FastCNN.Settings):
        widths: list[PositiveInt] = Field(default=[48, 96, 192, 352], min_length=4, max_length=4)
        lr: PositiveFloat = 0.0001

    def load_pretrained(self, data_dir: Path) -> None:
        weights, classes = shipped_weights()
        head, own = str(len(self.layers) - 1), self.network.state_dict()
        for name, values in weights.items():
            if not name.startswith(f"{head}."):
                own[name].copy_(torch.from_numpy(values))
                continue
            own[name].zero_()
            for ours, theirs in match_classes(self.settings.classes, classes).items():
                own[name][self.settings.classes.index(ours)] = torch.tensor(values[classes.index(theirs)])

    @property
    def layers(self) -> list[nn.Module]:
        return list(self.network.children())

    @torch.no_grad()
    def initialise(self, inputs: Tensor, labels: Tensor) -> None:
        """A logistic regression on its features, held to the old layer as firmly as folds say."""
        rows = torch.randperm(len(labels))[:MOST_FOR_THE_HEAD]
        inputs, labels, head = inputs[rows], labels[rows], self.layers[-1]
        assert isinstance(head, nn.Linear)
        self.eval()
        features = torch.cat([self.answer(part)[1] for part in inputs.split(64)])
        self.train()
        centre, spread = features.mean(dim=0), features.std(dim=0, correction=0).mean().clamp(min=1e-6)
        known, scaled = head(features), (features - centre) / spread
        folds = torch.arange(len(labels)) % FOLDS
        # A fit for each pull and each fold left out, and one for each pull on all faces.
        taken = (folds != torch.arange(FOLDS + 1)[:, None]).float()
        trust, weight, bias = _regress(known, scaled, labels, taken)
        logits = trust * known + scaled @ weight + bias
        left_out = logits[:, folds, torch.arange(len(labels))]
        best = int(torch.stack([F.cross_entropy(one, labels) for one in left_out]).argmin())
        trust, weight, bias = trust[best, -1, 0], weight[best, -1] / spread, bias[best, -1, 0]
        head.weight.mul_(trust).add_(weight.T)
        head.bias.mul_(trust).add_(bias - centre @ weight)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for layer in self.modules():
            if isinstance(layer, nn.BatchNorm2d):  # a few faces would spoil the statistics of thousands
                layer.eval()
        return self

    def on_train_epoch_start(self) -> None:
        """The first epoch trains the last layer alone. By half way, every layer trains."""
        super().on_train_epoch_start()
        share = 2 * self.current_epoch / max(self.trainer.max_epochs or 1, 1)
        self.free_from = (-3, -4, -5, -6, 0)[min(-int(-3 * share // 1), 4)]

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        for layer in self.layers[: self.free_from]:
            layer.zero_grad()


def _regress(known: Tensor, features: Tensor, labels: Tensor, taken: Tensor) -> list[Tensor]:
    """Fit logits = trust × known + features × weight + bias, for each pull and each row of `taken`."""
    shape, classes = (len(PULLS), len(taken)), known.shape[1]
    trust, weight = torch.ones(*shape, 1, 1), torch.zeros(*shape, features.shape[1], classes)
    parameters = [part.requires_grad_() for part in (trust, weight, torch.zeros(*shape, 1, classes))]
    pulls, truth = 100 * torch.tensor(PULLS)[:, None, None, None], F.one_hot(labels, classes)
    optimizer = torch.optim.LBFGS(parameters, max_iter=150, history_size=20, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        logs = (trust * known + features @ (weight / pulls.sqrt()) + parameters[2]).log_softmax(dim=-1)
        penalty = weight.square().sum() + (trust - 1).square().sum() + 0.01 * parameters[2].square().sum()
        total = (penalty / 2 - (logs * truth * taken[..., None]).sum()) / len(labels)
        total.backward()
        return total

    optimizer.step(loss)
    return [trust.detach(), weight.detach() / pulls.sqrt(), parameters[2].detach()]
