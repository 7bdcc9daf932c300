"""One picture of a file, a video or a camera."""

import io
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np


class Frame(NamedTuple):
    picture: np.ndarray  # upright RGB bytes
    number: int = 0  # counted from 0, skipped frames included
    time: float | None = None  # seconds since the video's start; none for a still picture


def open_bytes(content: Path | bytes) -> IO[bytes]:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def can_reopen(content: Path | bytes) -> bool:
    """A pipe can be read only once."""
    return isinstance(content, bytes) or content.is_file()
