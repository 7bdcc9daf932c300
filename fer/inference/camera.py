"""Reads a camera for as long as its frames are taken."""

import itertools
import time
from collections.abc import Generator

import cv2

from fer.errors import FerError
from fer.inference.frames import Frame


def read_camera(index: int, every: int = 1) -> Generator[Frame]:
    camera = cv2.VideoCapture(index)
    try:
        for number in itertools.count():
            works, bgr = camera.read()
            if not works:
                raise FerError(
                    f"Camera {index} gives no picture. Check that it is connected, that no other program "
                    "holds it, and that this one is allowed to use it."
                )
            if number == 0:
                start = time.monotonic()
            if number % every == 0:
                yield Frame(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), number, time.monotonic() - start)
    finally:
        camera.release()
