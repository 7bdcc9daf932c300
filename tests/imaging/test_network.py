"""Our decoding of YuNet's outputs, against OpenCV's."""

import numpy as np

from fer.imaging.network import Network
from fer.imaging.network_of_format_1 import NetworkOfFormat1
from fer.imaging.pictures import read_picture
from fer.imaging.scaling import scale


def test_boxes_and_scores_are_opencvs_at_any_size(real_data):
    ours, theirs = Network(real_data, 0.3), NetworkOfFormat1(real_data, 0.3)
    for side, path in zip(
        range(230, 700, 43), sorted((real_data / "sfew/images/Happy").iterdir()), strict=False
    ):
        picture = scale(read_picture(path), side)
        found, expected = ([(*face.box, face.score) for face in one.look(picture)] for one in (ours, theirs))
        assert expected
        np.testing.assert_allclose(found, expected, atol=0.01)
