"""Carries a video's sound over to its annotated copy, in step with the pictures."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer

from fer.inference.frames import can_reopen
from fer.inference.video import Clock, films_in, open_video

RATE = 48_000
SLACK = RATE // 20  # samples by which the sound may drift before it is put right


def sound_tracks(content: Path | bytes, name: object) -> list[int]:
    if not can_reopen(content):
        return []
    with open_video(content, name) as container:
        return [stream.index for stream in container.streams.audio if stream.codec_context]


class SoundCopier:
    """Encodes one track again as AAC, since few players take a camera's own codec in an MP4 file."""

    def __init__(self, content: Path | bytes, name: object, track: int, copy: OutputContainer) -> None:
        self._copy, self._stream = copy, copy.add_stream("aac", rate=RATE, layout="stereo")
        self._stream.codec_context.options = {"aac_coder": "fast"}
        self._pieces, self._written = _pieces(content, name, track), 0

    def copy_until(self, seconds: float) -> None:
        while self._written < seconds * RATE and (piece := next(self._pieces, None)):
            start, samples = piece
            while start - self._written > SLACK:
                self._write(np.zeros((2, min(start - self._written, RATE)), np.float32))
            self._write(samples[:, self._written - start :] if self._written - start > SLACK else samples)

    def finish(self) -> None:
        self._copy.mux(self._stream.encode())

    def _write(self, samples: np.ndarray) -> None:
        if samples.size:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = RATE, self._written, Fraction(1, RATE)
            self._copy.mux(self._stream.encode(frame))
            self._written += frame.samples


def _pieces(content: Path | bytes, name: object, track: int) -> Iterator[tuple[int, np.ndarray]]:
    """Yield where each piece of sound starts, in samples, and its two channels."""
    with open_video(content, name) as container:
        clock, step, form = Clock(container, films_in(container)[0]), 0.0, None
        with suppress(av.FFmpegError):  # a damaged file is reported by the reader of its pictures
            for frame in _frames(container.demux(container.streams[track])):
                if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
                    resampler = av.AudioResampler("fltp", "stereo", RATE)
                start = round(clock.time(frame.time, step) * RATE)
                step, frame.pts = frame.samples / frame.sample_rate, None
                for piece in resampler.resample(frame):
                    if start + piece.samples > 0:
                        yield max(start, 0), piece.to_ndarray()[:, max(-start, 0) :]
                    start += piece.samples


def _frames(packets: Iterator[av.Packet]) -> Iterator[av.AudioFrame]:
    for packet in packets:
        with suppress(av.InvalidDataError):  # it becomes silence
            yield from packet.decode()
