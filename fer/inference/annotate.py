"""Draws boxes and expressions on pictures and video."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fer.files import replacing
from fer.inference.frames import Frame
from fer.inference.recogniser import Face

COLOURS = ("#ffd23f", "#5ce1e6", "#ff9ecb", "#9be564", "#ffa552", "#c3a6ff")
TICK = Fraction(1, 90_000)  # seconds

_font = functools.lru_cache(maxsize=64)(ImageFont.load_default)


def draw(picture: np.ndarray, faces: Sequence[Face]) -> Image.Image:
    image = Image.fromarray(picture)
    pen = ImageDraw.Draw(image)
    for face in faces:
        (x, y, width, height), colour = face.box, COLOURS[face.number % len(COLOURS)]
        size = max(11, width // 8)
        pen.rectangle((x, y, x + width, y + height), outline=colour, width=max(1, size // 7))
        label = f" {face.number} {face.expression} {face.probabilities[face.expression]:.0%} "
        length, line = pen.textlength(label, _font(size)), 1.3 * size
        left, top = max(0, min(x, image.width - length)), max(0, y - line)
        pen.rectangle((left, top, left + length, top + line), fill=colour)
        pen.text((left, top), label, fill="black", font=_font(size))
    return image


def write_picture(path: Path, picture: np.ndarray, faces: Sequence[Face]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        draw(picture, faces).save(file, "JPEG", quality=92)


@contextmanager
def video_writer(path: Path) -> Iterator[Callable[[Frame, Sequence[Face]], None]]:
    """Each frame keeps its own time, so skipped frames and a varying rate play at the true speed."""
    import av  # slow to import

    with ExitStack() as opened:
        container, stream, last_tick = None, None, -1

        def write(frame: Frame, faces: Sequence[Face]) -> None:
            nonlocal container, stream, last_tick
            if container is None or stream is None:  # only now is the size known
                path.parent.mkdir(parents=True, exist_ok=True)
                container = opened.enter_context(av.open(opened.enter_context(replacing(path)), "w", "mp4"))
                stream = container.add_stream("libx264", options={"preset": "veryfast", "bf": "0"})
                encoder = stream.codec_context
                encoder.height, encoder.width = (side + side % 2 for side in frame.picture.shape[:2])
                stream.time_base = encoder.time_base = TICK
            drawn = av.VideoFrame.from_ndarray(np.asarray(draw(frame.picture, faces)), format="rgb24")
            drawn.pts = last_tick = max(round((frame.time or 0) / TICK), last_tick + 1)
            drawn.time_base = TICK
            container.mux(stream.encode(drawn))

        yield write
        if container is not None and stream is not None:
            container.mux(stream.encode())
