"""Generated cartoon faces, for the demo and the tests. Ten numbers describe each, and draw it."""

import numpy as np
from pydantic import Field

from fer.data.datamodule import DataModule
from fer.data.fer2013 import CLASSES, SIDE
from fer.data.samples import SPLITS, Samples

# For each class: the mouth's curve and opening, the eyes' opening, the brows' slant and height.
EXPRESSIONS = np.array(
    [
        [-0.3, 0.0, 0.3, 1.0, 0.0],
        [-0.7, 0.4, 0.0, 0.4, 0.1],
        [-0.3, 0.6, 0.9, -0.8, 0.7],
        [1.0, 0.4, 0.4, 0.0, 0.4],
        [-0.9, 0.0, 0.3, -0.9, 0.3],
        [0.0, 1.0, 1.0, 0.0, 1.0],
        [0.0, 0.0, 0.5, 0.0, 0.4],
    ]
)
EXPRESSION_SPREAD = 0.22  # wide enough that classes overlap, so that ensembles have mistakes to mend


def generate(count: int, seed: int = 0) -> Samples:
    random = np.random.default_rng(seed)
    labels = np.arange(count, dtype=np.int64) % len(CLASSES)
    expression = random.normal(EXPRESSIONS[labels], EXPRESSION_SPREAD)
    features = np.hstack([expression, random.uniform(-1, 1, (count, 5))]).astype(np.float32)
    pixels = _draw(features) + random.normal(0, 6, (count, SIDE, SIDE))
    return Samples(
        classes=CLASSES,
        ids=np.arange(count).astype(str),
        labels=labels,
        images=pixels.clip(0, 255).astype(np.uint8)[:, None],
        features=features,
        splits=np.array(SPLITS)[np.digitize(np.arange(count) / count, [0.6, 0.8])],
    )


def _draw(features: np.ndarray) -> np.ndarray:
    curve, gape, eyes, slant, brows, left, up, zoom, skin, backdrop = features.T[:, :, None, None]
    axis = np.linspace(-1, 1, SIDE, dtype=np.float32)
    x = (axis[None, :] + 0.08 * left) * (1 + 0.08 * zoom)
    y = (axis[:, None] + 0.08 * up) * (1 + 0.08 * zoom)
    from_eye = np.abs(x) - 0.33  # the face is symmetric

    def ellipse(across: np.ndarray, down: np.ndarray, width: float, height: np.ndarray | float) -> np.ndarray:
        return np.clip(4 * (1 - np.hypot(across / width, down / np.maximum(height, 0.03))) + 0.5, 0, 1)

    head = ellipse(x, y, 0.82, 0.95)
    ink = np.maximum.reduce(
        [
            ellipse(from_eye, y + 0.15, 0.13, 0.04 + 0.09 * eyes),
            ellipse(from_eye, y + 0.37 + 0.14 * brows + 0.5 * slant * from_eye, 0.2, 0.045),
            ellipse(x, y - 0.48 + 1.4 * curve * (x**2 - 0.05), 0.38, 0.05 + 0.13 * gape),
        ]
    )
    return (head * (190 + 35 * skin) + (1 - head) * (80 + 40 * backdrop)) * (1 - 0.85 * ink)


class Synthetic(DataModule):
    class Options(DataModule.Options):
        count: int = Field(default=1400, ge=35, le=100_000)

    options: Options

    def source(self) -> object:
        return self.options.count

    def read(self) -> Samples:
        return generate(self.options.count)
