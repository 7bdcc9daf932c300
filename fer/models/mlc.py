"""Wang's maximum likelihood classifier: one Gaussian a class, with full covariance and equal priors."""

import math

import torch
from torch import Tensor, nn

from fer.errors import FerError
from fer.models.base import TableClassifier


class Gaussians(nn.Module):
    """Gives each class's log-likelihood."""

    means: Tensor
    factors: Tensor  # the Cholesky factor of each covariance
    log_priors: Tensor

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.register_buffer("means", torch.zeros(classes, features, dtype=torch.float64))
        self.register_buffer("factors", torch.eye(features, dtype=torch.float64).repeat(classes, 1, 1))
        self.register_buffer("log_priors", torch.full((classes,), -math.inf, dtype=torch.float64))

    def fit_class(self, label: int, rows: Tensor) -> bool:
        """Return whether the rows have a covariance that can be inverted."""
        if len(rows) <= rows.shape[1]:
            return False
        self.factors[label], failed = torch.linalg.cholesky_ex(rows.double().T.cov())
        self.means[label], self.log_priors[label] = rows.double().mean(dim=0), 0
        return not failed

    def forward(self, rows: Tensor) -> Tensor:
        offsets = rows.double().T - self.means[:, :, None]
        distances = torch.linalg.solve_triangular(self.factors, offsets, upper=False).square().sum(dim=1).T
        half_log_determinants = self.factors.diagonal(dim1=1, dim2=2).log().sum(dim=1)
        return self.log_priors - half_log_determinants - (distances + rows.shape[1] * math.log(math.tau)) / 2


class MLC(TableClassifier):
    learns_by_gradient = False
    network: Gaussians

    def build_network(self) -> nn.Module:
        return Gaussians(self.settings.features, len(self.settings.classes))

    def initialise(self, inputs: Tensor, labels: Tensor) -> None:
        for label in labels.unique().tolist():
            rows = inputs[labels == label]
            if not self.network.fit_class(label, rows):
                raise FerError(
                    f"mlc cannot fit a Gaussian to the {len(rows)} training rows of class "
                    f"{self.settings.classes[label]}. It needs over {rows.shape[1]} rows a class, "
                    "and no column that is constant or follows from the others."
                )
