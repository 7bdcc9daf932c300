"""How work tells of its progress and its doubts. The caller decides whether and where they are shown."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing
from contextvars import ContextVar


class Bar:
    """A progress bar that shows nothing."""

    def advance(self, steps: int = 1) -> None: ...

    def describe(self, description: str) -> None: ...

    def close(self) -> None: ...


class Display:
    """Sends messages to the logger `fer`. A subclass must survive pickling, to reach spawned processes."""

    def note(self, message: str) -> None:
        logging.getLogger("fer").info(message)

    def warn(self, message: str) -> None:
        logging.getLogger("fer").warning(message)

    def bar(self, description: str, total: int, completed: int = 0) -> Bar:
        return Bar()


# Choose one for a stretch of work with `with DISPLAY.set(display):`.
DISPLAY: ContextVar[Display] = ContextVar("display", default=Display())  # noqa: B039 (it has no state)


def note(message: str) -> None:
    DISPLAY.get().note(message)


def warn(message: str) -> None:
    DISPLAY.get().warn(message)


def track[T](items: Iterable[T], description: str, total: int) -> Iterator[T]:
    with closing(DISPLAY.get().bar(description, total)) as bar:
        for item in items:
            yield item
            bar.advance()
