"""The baseline: scikit-learn's RBF support vector machine on standardised rows, kept as plain tensors."""

import itertools
from typing import Any, Literal

import torch
from pydantic import PositiveFloat
from torch import Tensor, nn

from fer.errors import FerError
from fer.models.base import TableClassifier
from fer.models.mlp import Standardise

TIE_BREAK = 1e-3  # of a vote: as in scikit-learn, the earlier class wins a tie


class PairwiseMachines(nn.Module):
    """One machine for each pair of classes. A class's logit is the number of its votes."""

    vectors: Tensor  # vector, feature
    coefficients: Tensor  # vector, pair
    intercepts: Tensor
    pairs: Tensor  # pair, its two classes
    gamma: Tensor

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.classes, self.standardise = classes, Standardise(features)
        for name in ("vectors", "coefficients", "intercepts", "pairs", "gamma"):
            self.register_buffer(name, torch.empty(0, dtype=torch.float64))
        self.register_load_state_dict_pre_hook(_take_stored_shapes)

    def fit(self, rows: Tensor, labels: Tensor, c: float, gamma: float | str) -> None:
        from sklearn.svm import SVC  # slow to import

        self.standardise.fit(rows)
        scaled = self.standardise(rows).double().numpy()
        if gamma == "scale":
            gamma = 1 / (scaled.shape[1] * (scaled.var() or 1))
        machine = SVC(C=c, gamma=gamma).fit(scaled, labels.numpy())
        # With two classes scikit-learn turns the signs round.
        sign = -1 if len(machine.classes_) == 2 else 1
        dual, owners = sign * torch.tensor(machine.dual_coef_), labels[machine.support_]
        present = machine.classes_.tolist()
        pairs = list(itertools.combinations(range(len(present)), 2))
        columns = [dual[j - 1] * (owners == present[i]) + dual[i] * (owners == present[j]) for i, j in pairs]
        self.vectors, self.coefficients = torch.tensor(machine.support_vectors_), torch.stack(columns, dim=1)
        self.intercepts = sign * torch.tensor(machine.intercept_)
        self.pairs = torch.tensor(present)[torch.tensor(pairs)]
        self.gamma = torch.tensor(gamma, dtype=torch.float64)

    def forward(self, rows: Tensor) -> Tensor:
        kernel = (-self.gamma * torch.cdist(self.standardise(rows).double(), self.vectors).square()).exp()
        decisions = kernel @ self.coefficients + self.intercepts
        winners = torch.where(decisions > 0, self.pairs[:, 0], self.pairs[:, 1])
        votes = nn.functional.one_hot(winners, self.classes).sum(dim=1)
        return votes - TIE_BREAK * torch.arange(self.classes, device=rows.device)


def _take_stored_shapes(module: nn.Module, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Only fitting tells how many support vectors there are."""
    for name, buffer in list(module.named_buffers(recurse=False)):
        if prefix + name in state:
            setattr(module, name, torch.empty_like(state[prefix + name], device=buffer.device))


class SVM(TableClassifier):
    learns_by_gradient = False

    class Settings(TableClassifier.Settings):
        c: PositiveFloat = 1
        gamma: PositiveFloat | Literal["scale"] = "scale"

    settings: Settings
    network: PairwiseMachines

    def build_network(self) -> nn.Module:
        return PairwiseMachines(self.settings.features, len(self.settings.classes))

    def initialise(self, inputs: Tensor, labels: Tensor) -> None:
        if len(labels.unique()) < 2:
            raise FerError("svm cannot fit training rows of a single class. Add rows of another.")
        self.network.fit(inputs, labels, self.settings.c, self.settings.gamma)
