"""The precision and the threads that a stretch of work computes with."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

HALF_TYPES = {"bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}


def autocast(device: torch.device, precision: str) -> torch.autocast:
    return torch.autocast(device.type, HALF_TYPES.get(precision), enabled=precision in HALF_TYPES)


@contextmanager
def one_thread() -> Iterator[None]:
    """For tensors so small that waking a second thread costs more than the work."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
