"""Decodes a video frame by frame. Its frame count is never trusted, and times come from the frames."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import av
from av.container import InputContainer
from av.stream import Disposition

from fer.errors import FerError
from fer.feedback import warn
from fer.imaging.pictures import check_size
from fer.inference.animation import is_animation, read_animation
from fer.inference.display import Player
from fer.inference.frames import Frame, can_reopen, open_bytes

USUAL_RATE = 25  # frames a second, for a stream that states neither times nor a rate
DECODING_TIMES_ONLY = ("avi", "asf")  # FFmpeg's guess at their frames' times is out of order
MISSING_SECONDS = 1.0  # a video that ends this much before its stated length was cut short
LATE_SECONDS = 0.25  # pictures that start this soon after the sound are only delayed by their codec
LEAP_SECONDS = 10.0  # in a broadcast stream, a longer step is a new recording's clock
DOUBTFUL_SCORE = 25  # FFmpeg's own limit, for its guess at a format
NOT_FILM = Disposition.attached_pic | Disposition.timed_thumbnails
PICTURE_CODECS = ("mjpeg", "png", "bmp", "webp")


class Clock:
    """Turns a stream's stamps into a player's seconds, which run on where recordings were joined."""

    def __init__(self, container: InputContainer, film: av.VideoStream) -> None:
        pictures = (film.start_time or 0) * float(film.time_base or 0)
        anything = (container.start_time or 0) / av.time_base
        self._start = anything if pictures - anything > LATE_SECONDS else pictures
        self._may_leap = bool(container.format.flags & av.format.Flags.ts_discont.value)
        self._time: float | None = None

    def start_at(self, stamp: float, always: bool) -> None:
        if always or stamp - self._start < LATE_SECONDS:
            self._start = stamp

    def time(self, stamp: float | None, step: float) -> float:
        """`step` is how long the frame before this one usually lasts."""
        expected = 0 if self._time is None else self._time + step
        if stamp is not None and self._time is not None:
            gone = stamp - self._start - self._time
            if gone < 0 or (self._may_leap and gone > LEAP_SECONDS):
                self._start = stamp - expected
        self._time = expected if stamp is None else stamp - self._start
        return self._time


@contextmanager
def open_video(content: Path | bytes, name: object) -> Iterator[InputContainer]:
    with open_bytes(content) as file:
        try:
            with _container(file) as container:
                yield container
        except (av.FFmpegError, OSError) as error:
            raise _damaged(name, error.strerror) from error


def is_video(file: IO[bytes]) -> bool:
    """Judge by the content, for a file whose name does not say so."""
    try:
        with _container(file) as container:
            sure = container.probe_score > DOUBTFUL_SCORE
            still = container.format.name.endswith(("_pipe", "image2", "tty"))  # a picture, or text
            return sure and not still and any(stream.frames != 1 for stream in films_in(container))
    except av.FFmpegError, OSError:
        return False


def films_in(container: InputContainer) -> list[av.VideoStream]:
    """The one that a player would show comes first. Cover art and thumbnails are none."""

    def merit(stream: av.VideoStream) -> tuple[bool, bool, bool, int]:
        codec, default = stream.codec_context, Disposition.default in stream.disposition
        return stream.frames != 1, codec.name not in PICTURE_CODECS, default, codec.width * codec.height

    films = [one for one in container.streams.video if one.codec_context and not one.disposition & NOT_FILM]
    return sorted(films, key=merit, reverse=True)


def read_video(content: Path | bytes, every: int = 1, name: object = None) -> Generator[Frame]:
    if every < 1:
        raise FerError(f"every={every} is not valid. Give 1 or more.")
    name = name or content
    if can_reopen(content) and is_animation(content):
        yield from read_animation(content, every, name)
    else:
        with open_video(content, name) as container:
            yield from _decode(container, name, every)


def _container(file: IO[bytes]) -> InputContainer:
    # A playlist can pose as a video. With no protocol allowed, it can open no file or address.
    return av.open(file, "r", container_options={"protocol_whitelist": "none"})


def _decode(container: InputContainer, name: object, every: int) -> Iterator[Frame]:
    if not (films := films_in(container)):
        raise _damaged(name, "it has no moving pictures in a known codec")
    stream = films[0]
    if any(one.frames != 1 and one.codec_context.name not in PICTURE_CODECS for one in films[1:]):
        warn(
            f"{name} has several video tracks. Only the one that players show is read (track {stream.index})."
        )
    check_size(name, stream.codec_context.width, stream.codec_context.height)
    player, clock, tick = Player(stream, name), Clock(container, stream), float(stream.time_base or 0)
    step = 1 / float(stream.guessed_rate or stream.average_rate or USUAL_RATE)
    by_decoding_time = container.format.name in DECODING_TIMES_ONLY
    time, end, sound_end, damaged_at = None, None, 0.0, None

    def frames() -> Iterator[av.VideoFrame]:
        nonlocal sound_end, damaged_at
        for packet in container.demux():
            if packet.stream is stream:
                try:
                    yield from stream.decode(packet)
                except av.InvalidDataError:  # no fault before the first frame: a capture starts anywhere
                    damaged_at = time if damaged_at is None else damaged_at
            elif packet.pts is not None and packet.time_base:
                sound_end = max(sound_end, float((packet.pts + (packet.duration or 0)) * packet.time_base))

    for number, frame in enumerate(frames()):
        stamp = frame.dts if by_decoding_time else frame.pts
        if stamp is not None:
            end = stamp * tick + ((frame.duration or 0) * tick or step)
            if number == 0:
                clock.start_at(stamp * tick, by_decoding_time)
        time = clock.time(None if stamp is None else stamp * tick, step)
        if number % every == 0:
            yield Frame(player.show(frame), number, time)
    if time is None:
        raise _damaged(name, "it has no frames")
    if damaged_at is not None:
        raise _damaged(name, f"it is damaged after {damaged_at:.1f} seconds")
    if end is None:
        return
    if stream.frames and stream.duration:
        stated = stream.duration * tick
    else:  # only the whole file's length is known, and its sound may outlast the pictures
        stated, end = (container.duration or 0) / av.time_base, max(end, sound_end)
    if stated - end > MISSING_SECONDS:
        raise _damaged(name, f"it ends after {end:.1f} of {stated:.1f} seconds")


def _damaged(name: object, cause: object) -> FerError:
    return FerError(f"{name} is not a whole video ({cause}). Replace or delete it.")
