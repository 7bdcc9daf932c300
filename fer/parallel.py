"""Work on all cores, with results in order and memory that does not grow with the input."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from fer.errors import USER_ERRORS

WORKERS = min(os.process_cpu_count() or 1, 8)  # each holds a decoded picture


@contextmanager
def background_pool() -> Iterator[ThreadPoolExecutor]:
    """An error or Ctrl-C does not wait for the work that is left."""
    pool = ThreadPoolExecutor(WORKERS)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def map_in_order[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Unlike a pool's own `map`, read only a few items ahead."""
    pending: deque[Future[Result]] = deque()
    fault = None
    with ThreadPoolExecutor(WORKERS) as pool:
        remaining = iter(items)
        while True:
            try:
                pending.append(pool.submit(work, next(remaining)))
            except StopIteration:
                break
            except USER_ERRORS as error:  # the frames before a video's damage still count
                fault = error
                break
            while pending and (len(pending) > 2 * WORKERS or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    if fault:
        raise fault
