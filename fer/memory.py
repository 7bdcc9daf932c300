"""Two habits of the runtime that slow training down, and their cures."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """glibc gives large tensors back to the system at once, and then pays a fault for each page to
    get them again. That is half of a step on large images."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 2**29)
        mallopt(M_TRIM_THRESHOLD, 2**30)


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
