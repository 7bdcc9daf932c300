"""`teacher=`: finished runs whose answers a new model learns beside the labels (Hinton et al., 2015)."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from fer.classes import match_classes
from fer.errors import FerError
from fer.models.image import ImageClassifier
from fer.runs.reader import Run
from fer.training.building import load_model


class Teachers:
    """Not a module, so that they stay out of the student's checkpoints and optimiser."""

    def __init__(
        self, runs: Sequence[tuple[Run, float]], classes: Sequence[str], trust: Sequence[str]
    ) -> None:
        self.members: list[tuple[ImageClassifier, Tensor]] = []
        self.device: torch.device | None = None
        for run, weight in runs:
            model = load_model(run, trust).requires_grad_(False)
            theirs = model.settings.classes
            shared = match_classes(classes, theirs)
            if not isinstance(model, ImageClassifier) or len(shared) < 2:
                raise FerError(
                    f"{run.folder} cannot teach {', '.join(classes)}. A teacher is an image model that knows "
                    "at least two of these classes."
                )
            columns = torch.zeros(len(theirs), len(classes))
            for ours, name in shared.items():
                columns[theirs.index(name), classes.index(ours)] = weight
            self.members.append((model, columns))

    @torch.no_grad()
    def __call__(self, images: Tensor, labels: Tensor, share: float) -> Tensor:
        """Blend the labels with the answers for these very images, as augmentation has changed them."""
        if self.device != images.device:
            self.device = images.device
            self.members = [(model.to(self.device), each.to(self.device)) for model, each in self.members]
        known = torch.stack([columns.any(dim=0) for _, columns in self.members]).any(dim=0)
        labels = labels if labels.ndim == 2 else F.one_hot(labels, len(known)).float()
        answers = torch.zeros_like(labels)
        for model, columns in self.members:
            theirs = model(images).float().softmax(dim=1)
            answers += (theirs[:, :, None] * columns).sum(dim=1)
        # A face of a class that no teacher knows keeps its label.
        taught = share * (labels * known).sum(dim=1, keepdim=True)
        return labels * (1 - share * known) + taught * answers / answers.sum(dim=1, keepdim=True).clamp(
            min=1e-12
        )
