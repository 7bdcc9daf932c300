"""Song's shallow network: four convolutions with batch norm and dropout, then one dense layer."""

import itertools

from pydantic import Field, PositiveInt
from torch import nn

from fer.models.image import ImageClassifier, Normalise


def shallow_cnn(widths: list[int], dropout: float, input_size: int, classes: int) -> nn.Sequential:
    network = nn.Sequential(Normalise([127.5], [64.0]))
    for inputs, outputs in itertools.pairwise([1, *widths]):
        network.append(
            nn.Sequential(
                nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
                nn.BatchNorm2d(outputs),
                nn.MaxPool2d(2),
                nn.ReLU(inplace=True),  # commutes with the pool, and has a quarter of the work after it
                nn.Dropout(dropout),
            )
        )
    side = input_size >> len(widths)
    return network.extend([nn.Flatten(), nn.Linear(widths[-1] * side * side, classes)])


class ShallowCNN(ImageClassifier):
    class Settings(ImageClassifier.Settings):
        widths: list[PositiveInt] = Field(default=[64, 128, 256, 512], min_length=1, max_length=4)
        dropout: float = Field(default=0.25, ge=0, lt=1)

    settings: Settings

    def build_network(self) -> nn.Module:
        settings = self.settings
        return shallow_cnn(settings.widths, settings.dropout, settings.input_size, len(settings.classes))
