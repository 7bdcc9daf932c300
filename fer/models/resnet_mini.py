"""Wang's small residual network: a stem, four basic blocks and one linear layer."""

import itertools

from pydantic import Field, PositiveInt
from torch import Tensor, nn

from fer.models.image import ImageClassifier, Normalise


def convolution(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False), nn.BatchNorm2d(outputs)
    )


class BasicBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.residual = nn.Sequential(
            convolution(inputs, outputs, 3, stride),
            nn.ReLU(inplace=True),
            convolution(outputs, outputs, 3, 1),
        )
        self.stride = stride
        self.shortcut = nn.Identity() if stride == 1 else convolution(inputs, outputs, 1, 1)

    def forward(self, maps: Tensor) -> Tensor:
        # The same as a strided 1×1 convolution, which in bfloat16 on under 16 channels overruns a
        # buffer in oneDNN.
        return (self.residual(maps) + self.shortcut(maps[..., :: self.stride, :: self.stride])).relu_()


def resnet_mini(widths: list[int], classes: int) -> nn.Sequential:
    return nn.Sequential(
        Normalise([127.5] * 3, [64.0] * 3),
        convolution(3, widths[0], 7, 2),
        nn.MaxPool2d(3, 2, padding=1),
        nn.ReLU(inplace=True),  # commutes with the pool, and has a quarter of the work after it
        BasicBlock(widths[0], widths[0], 1),
        *(BasicBlock(inputs, outputs, 2) for inputs, outputs in itertools.pairwise(widths)),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(widths[-1], classes),
    )


class ResNetMini(ImageClassifier):
    class Settings(ImageClassifier.Settings):
        widths: list[PositiveInt] = Field(default=[16, 32, 64, 128], min_length=1)

    settings: Settings

    def build_network(self) -> nn.Module:
        return resnet_mini(self.settings.widths, len(self.settings.classes))
