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

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.reduce = nn.Sequential(_convolution(inputs, outputs), nn.MaxPool2d(2), *_activation(outputs))
        self.refine = nn.Sequential(_convolution(outputs, outputs), *_activation(outputs))

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.reduce(maps)
        return maps + self.refine(maps)


def _convolution(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)


def _activation(width: int) -> list[nn.Module]:
    return [nn.BatchNorm2d(width), nn.ReLU(inplace=True)]


def fast_cnn(widths: list[int], classes: int, colour: bool = False) -> nn.Sequential:
    return nn.Sequential(
        StandardiseImages(colour),
        nn.Conv2d(3 if colour else 1, widths[0], 4, stride=2, padding=1, bias=False),
        *_activation(widths[0]),
        *(Stage(inputs, outputs) for inputs, outputs in itertools.pairwise(widths)),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(widths[-1], classes),
    )


class FastCNN(ImageClassifier):
    class Settings(ImageClassifier.Settings):
        widths: list[PositiveInt] = Field(default=[32, 64, 128, 256], min_length=2, max_length=4)
        colour: bool | None = None

    settings: Settings

    def build_network(self) -> nn.Module:
        own = self.settings
        return fast_cnn(own.widths, len(own.classes), bool(own.colour))
