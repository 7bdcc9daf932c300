"""Keeps decoded faces on disk between jobs, up to a size."""

import os
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np
from filelock import BaseFileLock, FileLock
from platformdirs import user_cache_path

from fer.errors import FerError
from fer.files import replacing

MOST_BYTES = 10 * 10**9
ABANDONED_SECONDS = 24 * 3600  # a partial file that has not grown for so long is a killed job's


def cached(key: str, size: int, write: Callable[[IO[bytes]], None]) -> np.ndarray:
    """Map the `size` bytes that are stored under `key`, after `write` has made them if need be."""
    folder = Path(os.environ.get("FER_CACHE_DIR") or user_cache_path("ferlab")).expanduser()
    path = folder / f"{key}.faces"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = _lock(path).acquire()  # of parallel jobs, one decodes and the rest wait
    except OSError as error:
        raise FerError(f"Cannot write in {folder}: {error.strerror}. Set FER_CACHE_DIR.") from error
    with lock:
        if not path.exists() or path.stat().st_size != size:
            _make_room(folder, size)
            with replacing(path) as file:
                write(file)
        with suppress(PermissionError):  # it is another user's
            path.touch()
        mapped = np.memmap(path, np.uint8, mode="r")  # a writable map may not exceed the memory
        # The system releases a lock when its job dies, so a mark that can be locked is out of date.
        mark = FileLock(path.with_suffix(f".{os.urandom(6).hex()}.use"), thread_local=False)
        mark.acquire()
        weakref.finalize(mapped, _release, mark)
        return np.asarray(mapped)


def _make_room(folder: Path, needed: int) -> None:
    """Delete the files that have gone unused longest, but none that a job is making or has mapped."""
    files = []
    for path in [*folder.glob("*.faces"), *folder.glob(".*.faces.*.partial")]:
        with suppress(OSError):  # another job was faster
            state = path.stat()
            if path.suffix == ".faces":
                files.append((state.st_mtime, state.st_size, path))
            elif time.time() - state.st_mtime > ABANDONED_SECONDS:
                path.unlink()
    excess = needed + sum(size for _, size, _ in files) - MOST_BYTES
    for _, size, path in sorted(files):
        if excess <= 0:
            break
        with suppress(OSError), _lock(path).acquire(blocking=False):  # a lock that is held raises one
            for mark in folder.glob(f"{path.stem}.*.use"):
                (stale := FileLock(mark)).acquire(blocking=False)
                _release(stale)
            path.unlink()
            excess -= size


def _lock(path: Path) -> BaseFileLock:
    return FileLock(path.with_suffix(".lock"))


def _release(mark: BaseFileLock) -> None:
    mark.release()
    with suppress(OSError):
        Path(mark.lock_file).unlink()
