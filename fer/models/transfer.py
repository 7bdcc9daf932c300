"""Song's transfer learning: pretrained convolutions, frozen by default, under a dense head."""

import hashlib
import itertools
from typing import Any, Self

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from fer.data.augment import resize
from fer.errors import FerError
from fer.feedback import track
from fer.memory import keeping_freed_memory
from fer.models.arithmetic import autocast
from fer.models.image import ImageClassifier, Normalise

IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_DEVIATION = (58.395, 57.12, 57.375)
PIXELS_AT_ONCE = 128 * 48 * 48

# A sweep's jobs share one process, so each backbone's features serve all of its folds and seeds.
_features: dict[str, Tensor] = {}


def pretrained(name: str, **options: Any) -> nn.Module:
    import timm  # slow to import

    try:
        return timm.create_model(name, pretrained=True, **options)
    except (OSError, RuntimeError) as error:
        raise FerError(
            f"Cannot get the pretrained weights of {name} ({str(error).splitlines()[0][:200]}). "
            "They come from huggingface.co: connect once, or copy its cache here and set HF_HOME."
        ) from error


class BackboneAndHead(nn.Module):
    def __init__(self, normalise: Normalise, backbone: nn.Module, head: nn.Module, frozen: bool) -> None:
        super().__init__()
        self.normalise, self.backbone, self.head, self.frozen = normalise, backbone, head, frozen
        self.backbone.requires_grad_(not frozen)
        self.train()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.backbone.train(mode and not self.frozen)  # or its batch norm would go on learning
        return self

    def features(self, pixels: Tensor) -> Tensor:
        return self.backbone(self.normalise(pixels)).mean(dim=(2, 3))

    def forward(self, pixels: Tensor) -> Tensor:
        return self.head(self.features(pixels))


class TransferClassifier(ImageClassifier):
    """Also takes the features that `prepare_inputs` computed, in place of pixels."""

    class Settings(ImageClassifier.Settings):
        input_size: int = Field(default=48, ge=32, le=1024)
        lr: PositiveFloat = 0.0001
        frozen: bool = True
        head: list[PositiveInt] = Field(default=[4096, 2048])
        dropout: float = Field(default=0.5, ge=0, lt=1)

    settings: Settings
    network: BackboneAndHead

    def with_head(self, normalise: Normalise, backbone: nn.Module, width: int) -> BackboneAndHead:
        widths, head = [width, *self.settings.head], nn.Sequential()
        for inputs, outputs in itertools.pairwise(widths):
            head.extend(
                [nn.Dropout(self.settings.dropout), nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
            )
        head.append(nn.Linear(widths[-1], len(self.settings.classes)))
        return BackboneAndHead(normalise, backbone, head, self.settings.frozen)

    def prepare_inputs(self, inputs: Tensor, device: torch.device, precision: str) -> Tensor:
        images, settings = super().prepare_inputs(inputs, device, precision), self.settings
        resized = min(settings.growth) < 1 or settings.test_crop < 1
        changed = settings.augment.changes_images or settings.test_flip or resized
        if not settings.frozen or changed or self.teachers:
            return images
        digest = hashlib.sha256(f"{settings.input_size} {device} {precision}".encode())
        for tensor in (*images.split(1024), *self.network.backbone.state_dict().values()):
            digest.update(tensor.contiguous().numpy().data)
        if (key := digest.hexdigest()) not in _features:
            _features[key] = self._compute_features(images, device, precision)
        return _features[key]

    def forward(self, inputs: Tensor) -> Tensor:
        return self.network.head(inputs) if inputs.ndim == 2 else super().forward(inputs)

    @torch.no_grad()
    def _compute_features(self, images: Tensor, device: torch.device, precision: str) -> Tensor:
        size = self.settings.input_size
        parts = images.split(max(8, PIXELS_AT_ONCE // size**2))
        self.to(device)
        with keeping_freed_memory(), autocast(device, precision):
            features = [
                self.network.features(resize(self.shrink(part.to(device)).float(), size)).float()
                for part in track(parts, "Computing the frozen features, once", len(parts))
            ]
        self.cpu()
        return torch.cat(features).cpu()
