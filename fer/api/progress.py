"""Progress bars for Python's callers: in a notebook's cell, or on a terminal."""

import html
import sys
import time
from typing import Any

from fer.feedback import Bar, Display

SECONDS_BETWEEN_UPDATES = 0.5  # and before the first, so that quick work shows nothing


class PythonDisplay(Display):
    def bar(self, description: str, total: int, completed: int = 0) -> Bar:
        return (NotebookBar if _in_notebook() else TerminalBar)(description, total, completed)

    def note(self, message: str) -> None:
        super().note(message)
        if _in_notebook():  # where nobody has set up logging
            sys.modules["IPython"].display.display({"text/plain": message}, raw=True)


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class NotebookBar(Bar):
    """Plain HTML, which unlike a widget needs no extension."""

    def __init__(self, description: str, total: int, completed: int) -> None:
        self._description, self._total, self._completed = description, total, completed
        self._shown_at = time.monotonic()
        self._output: Any = None

    def advance(self, steps: int = 1) -> None:
        self._completed += steps
        if time.monotonic() - self._shown_at > SECONDS_BETWEEN_UPDATES:
            self._show()

    def describe(self, description: str) -> None:
        self._description = description

    def close(self) -> None:
        if self._output:
            self._show()

    def _show(self) -> None:
        from IPython.display import HTML, display

        bar = f'<progress value="{self._completed}" max="{self._total}"></progress>'
        content = HTML(f"{bar} {html.escape(self._description)}")
        if self._output:
            self._output.update(content)
        else:
            self._output = display(content, display_id=True)
        self._shown_at = time.monotonic()


class TerminalBar(Bar):
    def __init__(self, description: str, total: int, completed: int) -> None:
        from tqdm import tqdm

        # With `disable=None`, a log file or a pipe gets no bar.
        pace = {"delay": SECONDS_BETWEEN_UPDATES, "mininterval": SECONDS_BETWEEN_UPDATES}
        self._bar = tqdm(desc=description, total=total, initial=completed, leave=False, disable=None, **pace)

    def advance(self, steps: int = 1) -> None:
        self._bar.update(steps)

    def describe(self, description: str) -> None:
        self._bar.set_description(description, refresh=False)

    def close(self) -> None:
        self._bar.close()
