"""Changes to the whole process, which a command may make and a library may not."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from fer.memory import large_imports


@contextmanager
def lasting_imports() -> Iterator[None]:
    """Keep the modules out of every later search for garbage."""
    modules = len(sys.modules)
    with large_imports():
        yield
        if len(sys.modules) > modules:
            gc.freeze()
            atexit.register(gc.unfreeze)  # or triton, which PyTorch loads, reports its objects as leaked
