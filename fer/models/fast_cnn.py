"""A small residual network, built to learn faces from scratch in minutes on a CPU."""

import itertools

from pydantic import Field, PositiveInt
from torch import Tensor, nn

from fer.models.image import ImageClassifier, to_grey

CONTRAST_FLOOR = 4  # grey levels; keeps a blank image from becoming noise


class StandardiseImages(nn.Module):
    def __init__(self, colour: bool) -> None:
        super().__init__()
        self.colour = colour

    def forward(self, pixels: Tensor) -> Tensor:
        pixels = pixels.expand(-1, 3, -1, -1) if self.colour else to_grey(pixels)
        centred = pixels - pixels.mean(dim=(1, 2, 3), keepdim=True)
        return centred / (centred.square().mean(dim=(1, 2, 3), keepdim=True).sqrt() + CONTRAST_FLOOR)


class Stage(nn.Module):
    """Halves the side, then refines."""

    def __init__(self, inputs: int, outputs: int, extra_layers: int) -> None:
        super().__init__()
        self.reduce = nn.Sequential(_convolution(inputs, outputs), nn.MaxPool2d(2), *_activation(outputs))
        self.refine = _refinement(outputs)
        self.further = nn.ModuleList(_refinement(outputs) for _ in range(extra_layers))

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.reduce(maps)
        for refine in (self.refine, *self.further):
            maps = maps + refine(maps)
        return maps


def _refinement(width: int) -> nn.Sequential:
    return nn.Sequential(_convolution(width, width), *_activation(width))


def _convolution(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)


def _activation(width: int) -> list[nn.Module]:
    return [nn.BatchNorm2d(width), nn.ReLU(inplace=True)]


def fast_cnn(widths: list[int], classes: int, extra_layers: int = 0, colour: bool = False) -> nn.Sequential:
    return nn.Sequential(
        StandardiseImages(colour),
        nn.Conv2d(3 if colour else 1, widths[0], 4, stride=2, padding=1, bias=False),
        *_activation(widths[0]),
        *(Stage(inputs, outputs, extra_layers) for inputs, outputs in itertools.pairwise(widths)),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(widths[-1], classes),
    )


class FastCNN(ImageClassifier):
    class Settings(ImageClassifier.Settings):
        widths: list[PositiveInt] = Field(default=[32, 64, 128, 256], min_length=2, max_length=4)
        extra_layers: int | None = Field(default=None, ge=0, le=8)  # in each stage
        colour: bool | None = None

    settings: Settings

    def build_network(self) -> nn.Module:
        own = self.settings
        return fast_cnn(own.widths, len(own.classes), own.extra_layers or 0, bool(own.colour))
