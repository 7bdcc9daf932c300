"""YuNet under OpenCV. Runs of format 1 know their data by its exact pixels, which a box that is a
hundred-thousandth of a pixel away can change.
"""

import threading
from pathlib import Path

import cv2
import numpy as np

from fer.imaging import yunet
from fer.imaging.boxes import Box
from fer.imaging.network import Detection, Network


class NetworkOfFormat1(Network):
    def __init__(self, data_dir: Path | None, least_score: float) -> None:
        weights, no_config = np.frombuffer(yunet.load_weights(data_dir), np.uint8), np.empty(0, np.uint8)
        logging, self._in_use = cv2.utils.logging, threading.Lock()  # it keeps state between calls
        level = logging.setLogLevel(logging.LOG_LEVEL_ERROR)  # OpenCV 5 warns about a setting of its own
        try:
            self._network = cv2.FaceDetectorYN.create("onnx", weights, no_config, (320, 320), least_score)
        finally:
            logging.setLogLevel(level)

    def look(self, picture: np.ndarray) -> list[Detection]:
        """With no pose, as those faces were not levelled."""
        with self._in_use:
            self._network.setInputSize(picture.shape[1::-1])
            _, found = self._network.detect(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
        return [Detection(Box(*row[:4]), row[14], 0, 0) for row in ([] if found is None else found.tolist())]
