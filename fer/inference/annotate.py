"""Draws boxes and expressions on pictures and video."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from fer.files import replacing
from fer.inference.colours import colours_of, ink_on
from fer.inference.faces import Face
from fer.inference.frames import Frame

TICK = Fraction(1, 90_000)  # seconds
BT709 = 1  # among the colour tags of ITU-T H.273

_font = functools.lru_cache(maxsize=64)(ImageFont.load_default)


def draw(picture: np.ndarray, faces: Sequence[Face]) -> Image.Image:
    image = Image.fromarray(picture)
    pen = ImageDraw.Draw(image)
    for face in faces:
        (x, y, width, height), colour = face.box, colours_of(list(face.probabilities))[face.expression]
        size = max(11, width // 8)
        pen.rectangle((x, y, x + width, y + height), outline=colour, width=max(1, size // 7))
        share, doubted = face.probabilities[face.expression], "?" if face.doubt else ""
        label = f" {face.number} {face.expression}{doubted} {share:.0%} "
        length, line = pen.textlength(label, _font(size)), 1.3 * size
        left, top = max(0, min(x, image.width - length)), max(0, y - line)
        pen.rectangle((left, top, left + length, top + line), fill=colour)
        pen.text((left, top), label, fill=ink_on(colour), font=_font(size))
    return image


def write_picture(path: Path, picture: np.ndarray, faces: Sequence[Face]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        draw(picture, faces).save(file, "JPEG", quality=92)


@contextmanager
def video_writer(
    path: Path, original: Path | bytes | None, name: str, seconds: float
) -> Iterator[Callable[[Frame, Sequence[Face]], None]]:
    """Each frame keeps its own time, so skipped frames and a varying rate play at the true speed.

    The copy gets the sound of `original`, up to `seconds`.
    """
    import av  # slow to import

    from fer.inference.sound import SoundCopier, sound_tracks

    with ExitStack() as opened:
        container, stream, last_tick = None, None, -1
        sounds: list[SoundCopier] = []
        converter = av.video.reformatter.VideoReformatter()

        def write(frame: Frame, faces: Sequence[Face]) -> None:
            nonlocal container, stream, last_tick
            image = draw(frame.picture, faces)
            size = (image.width + image.width % 2, image.height + image.height % 2)
            if container is None or stream is None:  # only now is the size known
                path.parent.mkdir(parents=True, exist_ok=True)
                container = opened.enter_context(av.open(opened.enter_context(replacing(path)), "w", "mp4"))
                stream = container.add_stream("libx264", options={"preset": "veryfast", "bf": "0"})
                encoder = stream.codec_context
                encoder.width, encoder.height = size
                encoder.colorspace = encoder.color_primaries = encoder.color_trc = BT709
                stream.time_base = encoder.time_base = TICK
                for track in sound_tracks(original, name) if original else ():
                    sounds.append(SoundCopier(original or b"", name, track, container))
            if size != (size := (stream.codec_context.width, stream.codec_context.height)):
                image = ImageOps.pad(image, size)  # the resolution has changed, and perhaps the shape
            drawn = av.VideoFrame.from_ndarray(np.asarray(image), format="rgb24")
            drawn = converter.reformat(
                drawn, *size, "yuv420p", None, "itu709", dst_color_range="MPEG", threads=1
            )
            drawn.pts = last_tick = max(round((frame.time or 0) / TICK), last_tick + 1)
            drawn.time_base = TICK
            container.mux(stream.encode(drawn))
            for sound in sounds:
                sound.copy_until(frame.time or 0)

        yield write
        if container is not None and stream is not None:
            container.mux(stream.encode())
            for sound in sounds:
                sound.copy_until(seconds)
                sound.finish()
