"""Two habits of the runtime that slow training down, and their cures."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """glibc gives large tensors back to the system at once, and then pays a fault for each page to
    get them again. That is half of a step on large images."""
    _set_thresholds(2**29)
    try:
        yield
    finally:
        _set_thresholds(2**25)  # where glibc's own rule ends up in a program with large arrays


def _set_thresholds(size: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, size)
        ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 2 * size)


@contextmanager
def large_imports() -> Iterator[None]:
    """Modules never become garbage, and searching them for it takes a third of PyTorch's import."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
