"""Cross-entropy, with the usual answers to uneven classes and noisy labels."""

from typing import Literal

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor
from torch.nn import functional as F

from fer.classes import match_classes
from fer.errors import FerError
from fer.settings import Settings


class LossSettings(Settings):
    classes: list[str] = Field(min_length=2)
    label_smoothing: float = Field(default=0, ge=0, lt=1)
    balance: float = Field(default=0, ge=0, le=1)  # 1 answers as if all classes were equally common
    class_weights: Literal["balanced"] | dict[str, NonNegativeFloat] | list[NonNegativeFloat] | None = None
    focal_gamma: NonNegativeFloat | None = None

    @property
    def needs_counts(self) -> bool:
        return bool(self.balance) or self.class_weights == "balanced"

    def weigh_classes(self, counts: Tensor) -> Tensor | None:
        """One for each class, given its number of training samples."""
        given = self.class_weights
        if given is None:
            return None
        if given == "balanced":
            return counts.sum() / (len(counts) * counts.clamp(min=1))
        if isinstance(given, dict) and len(named := match_classes(self.classes, given)) == len(given):
            given = [given[named[name]] if name in named else 1 for name in self.classes]
        if isinstance(given, dict) or len(given) != len(self.classes) or not any(given):
            raise FerError(
                f"model.class_weights={given} does not fit the classes {', '.join(self.classes)}. "
                "Give balanced, a weight for each in that order, or weights by name, as in {happy:0.5}."
            )
        return torch.tensor(given, dtype=torch.float32)


def cross_entropy(logits: Tensor, labels: Tensor, settings: LossSettings, weights: Tensor | None) -> Tensor:
    """`labels` are classes' numbers, or a share for each class."""
    if weights is None and not settings.focal_gamma:
        return F.cross_entropy(logits, labels, label_smoothing=settings.label_smoothing)
    shares = labels if labels.ndim == 2 else F.one_hot(labels, logits.shape[1]).to(logits.dtype)
    logs = logits.log_softmax(dim=1)
    terms = -logs * (shares + settings.label_smoothing * (1 / logits.shape[1] - shares))
    if settings.focal_gamma:  # Lin et al., 2017. Without the floor, a gamma below 1 has no gradient at 0.
        terms = terms * (1 - logs.exp()).clamp(min=1e-6) ** settings.focal_gamma
    if weights is None:
        return terms.sum(dim=1).mean()
    return (terms * weights).sum() / (shares * weights).sum().clamp(min=1e-12)
