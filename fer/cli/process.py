"""Changes to the whole process, which a command may make and a library may not."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fer.memory import large_imports


def prepare_process() -> None:
    # A scheduler's SIGTERM stops work as Ctrl-C does. Lightning alone would exit with status 0.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # By default OpenMP's threads spin for milliseconds at each barrier. If another program takes a core,
    # that makes training a hundred times slower.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows code page lacks most letters of users' names
            stream.reconfigure(errors="backslashreplace")


@contextmanager
def quick_exit() -> Iterator[None]:
    """After a success, skip the two seconds that Python takes to free PyTorch's modules one by one.

    Only for work that closes its files, which users' own training code may not.
    """
    succeeded = False

    @atexit.register  # before any library's, so that it runs last
    def leave() -> None:
        if succeeded:
            os._exit(0)

    yield
    succeeded = True


@contextmanager
def lasting_imports() -> Iterator[None]:
    """Keep the modules out of every later search for garbage."""
    modules = len(sys.modules)
    with large_imports():
        yield
        if len(sys.modules) > modules:
            gc.freeze()
            atexit.register(gc.unfreeze)  # or triton, which PyTorch loads, reports its objects as leaked
