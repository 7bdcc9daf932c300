"""Decodes a video frame by frame. Its frame count is never trusted, and times come from the frames."""

from collections.abc import Generator, Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from fer.errors import FerError
from fer.imaging.pictures import check_size
from fer.inference.frames import Frame

USUAL_RATE = 25  # frames a second, for a stream that states neither times nor a rate
DECODING_TIMES_ONLY = ("avi", "asf")  # FFmpeg's guess at their frames' times is out of order
MISSING_SECONDS = 1.0  # a video that ends this much before its stated length was cut short


def read_video(path: Path, every: int = 1) -> Generator[Frame]:
    if every < 1:
        raise FerError(f"every={every} is not valid. Give 1 or more.")
    with path.open("rb") as file:
        try:
            # A playlist can pose as a video. With no protocol allowed, it can open no file or address.
            with av.open(file, "r", container_options={"protocol_whitelist": "none"}) as container:
                yield from _decode(container, path, every)
        except (av.FFmpegError, OSError) as error:
            raise _damaged(path, error.strerror) from error


def _decode(container: InputContainer, path: Path, every: int) -> Iterator[Frame]:
    if not container.streams.video:
        raise _damaged(path, "it has no pictures")
    stream = container.streams.video[0]
    if stream.codec_context is None:
        raise _damaged(path, "its codec is unknown")
    check_size(path, stream.codec_context.width, stream.codec_context.height)
    step = 1 / float(stream.guessed_rate or stream.average_rate or USUAL_RATE)
    tick, start, time, end = float(stream.time_base or 0), None, -step, None
    sound_end = 0.0

    def frames() -> Iterator[av.VideoFrame]:
        nonlocal sound_end
        for packet in container.demux():
            if packet.stream is stream:
                yield from stream.decode(packet)
            elif packet.pts is not None and packet.time_base:
                sound_end = max(sound_end, float((packet.pts + (packet.duration or 0)) * packet.time_base))

    for number, frame in enumerate(frames()):
        stamp = frame.dts if container.format.name in DECODING_TIMES_ONLY else frame.pts
        if stamp is None:
            time += step
        else:
            clock = stamp * tick
            if start is None or clock - start < time:  # it starts again where recordings were joined
                start = clock - (time + step)
            time, end = clock - start, clock + ((frame.duration or 0) * tick or step)
        if number % every == 0:
            upright = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
            yield Frame(np.ascontiguousarray(upright), number, time)
    if time < 0:
        raise _damaged(path, "it has no frames")
    if end is None:
        return
    if stream.frames and stream.duration:
        stated = stream.duration * tick
    else:  # only the whole file's length is known, and its sound may outlast the pictures
        stated, end = (container.duration or 0) / av.time_base, max(end, sound_end)
    if stated - end > MISSING_SECONDS:
        raise _damaged(path, f"it ends after {end:.1f} of {stated:.1f} seconds")


def _damaged(path: Path, cause: object) -> FerError:
    return FerError(f"{path} is not a whole video ({cause}). Replace or delete it.")
