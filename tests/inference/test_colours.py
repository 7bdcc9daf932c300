"""The expressions' colours, as colour-blind people see them."""

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from fer.inference.colours import COLOURS, colours_of

# Machado, Oliveira and Fernandes (2009), at full severity. Each acts on linear RGB.
SIGHTS = {
    "usual": np.eye(3),
    "protanopia": [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
    "deuteranopia": [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    "tritanopia": [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
}


@pytest.mark.parametrize("sight", SIGHTS)
def test_each_pair_stays_apart(sight):
    stored = np.array([list(bytes.fromhex(colour[1:])) for colour in COLOURS.values()]) / 255
    linear = np.where(stored <= 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)
    seen = (linear @ np.transpose(SIGHTS[sight])).clip(0, 1).astype(np.float32)
    assert pdist(cv2.cvtColor(seen[None], cv2.COLOR_LRGB2Lab)[0]).min() > 25


def test_a_synonym_keeps_its_colour_and_other_classes_get_their_own():
    colours = colours_of(["bored", "anger", "Happiness", "joy", "pain"])
    assert (colours["anger"], colours["Happiness"]) == (COLOURS["angry"], COLOURS["happy"])
    assert len(set(colours.values())) == 5
