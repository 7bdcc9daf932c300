"""Reads a camera until it is told to stop."""

import itertools
import signal
import threading
import time
from collections.abc import Generator

import cv2

from fer.errors import FerError
from fer.inference.frames import Frame


def read_camera(index: int, every: int = 1) -> Generator[Frame]:
    """Ctrl-C is how a recording ends, so it ends the frames and all results are still written."""
    camera, stop = cv2.VideoCapture(index), threading.Event()
    handlers = {name: signal.signal(name, lambda *_: stop.set()) for name in (signal.SIGINT, signal.SIGTERM)}
    try:
        for number in itertools.count():
            works, bgr = camera.read()
            if stop.is_set():
                return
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
        for name, handler in handlers.items():
            signal.signal(name, handler)
