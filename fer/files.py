"""Writing that loses nothing: whole files or none, and folders that no other job has."""

import itertools
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from fer.errors import FerError


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` only once it is whole. Of two writers, the later wins."""
    # Each writer has a file of its own. `tempfile` would make one that only its owner can read.
    partial = path.with_name(f".{path.name[:40]}.{os.urandom(6).hex()}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise FerError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):  # it has been renamed, or was never made
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def slug(text: str) -> str:
    """Keep only what a shell and Hydra's grammar take unquoted."""
    return re.sub(r"[^A-Za-z0-9_.]+", "-", text).strip("-.")[:120]


def new_folder(parent: Path, name: str, *, dated: bool = True) -> Path:
    """Create a folder that did not exist. `mkdir` is atomic, so parallel jobs never share one."""
    stem = slug(f"{datetime.now():%Y%m%d-%H%M%S}_{name}" if dated else name)
    try:
        parent.mkdir(parents=True, exist_ok=True)
        attempts = itertools.count(2)
        folder = parent / stem
        while True:
            try:
                folder.mkdir()
                return folder
            except FileExistsError:
                folder = parent / f"{stem}_{next(attempts)}"
    except OSError as error:
        raise FerError(f"Cannot write in {parent}: {error.strerror}. Choose another output_dir=.") from error


def usual_data_dir() -> Path:
    return Path(os.environ.get("FER_DATA_DIR", "data"))
