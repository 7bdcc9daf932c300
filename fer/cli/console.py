"""What the terminal shows: results on standard output, progress and faults on standard error."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich import box, progress
from rich.console import Console
from rich.table import Table

from fer.feedback import Bar, Display

SECONDS_BETWEEN_LOG_LINES = 15


class PlainConsole(Console):
    def __init__(self, **options: Any) -> None:
        # Users' names and paths hold brackets and colons, so nothing is read as markup.
        super().__init__(markup=False, emoji=False, highlight=False, **options)

    def on_broken_pipe(self) -> None:
        """The reader has all that it wants, as `head` does. The work goes on, and its files are written."""
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), self.file.fileno())


out = PlainConsole(soft_wrap=True)
err = PlainConsole(soft_wrap=True, stderr=True)


def show_error(message: str) -> None:
    err.print(f"Error: {message}", style="red")


def show_table(title: str, rows: Sequence[dict[str, str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0, 0, 1), show_edge=False)
    for position, heading in enumerate(rows[0]):
        figures = position > 0 and max(len(row[heading]) for row in rows) < 16
        table.add_column(heading, justify="right" if position else "left", overflow="fold", no_wrap=figures)
    for row in rows:
        table.add_row(*row.values())
    out.print(f"\n{title}", style="bold")
    # A log file has no width, so its rows stay whole.
    width = None if out.is_terminal else 1000
    PlainConsole(width=width).print(table)


class ProgressBar(Bar):
    """A bar on a terminal; in a log file, a line now and then."""

    def __init__(self, description: str, total: int, completed: int = 0) -> None:
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(bar_width=20),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=err,
            transient=True,
            refresh_per_second=2,
        )
        self._task = self._bar.add_task(description, total=total, completed=completed)
        self._last_line = time.monotonic()
        if err.is_terminal:
            self._bar.start()

    def advance(self, steps: int = 1) -> None:
        self._bar.advance(self._task, steps)
        if not err.is_terminal and time.monotonic() - self._last_line > SECONDS_BETWEEN_LOG_LINES:
            task = self._bar.tasks[0]
            err.print(f"{task.percentage:3.0f}% {task.description}")
            self._last_line = time.monotonic()

    def describe(self, description: str) -> None:
        self._bar.update(self._task, description=description)

    def close(self) -> None:
        if err.is_terminal:
            self._bar.stop()


class ConsoleDisplay(Display):
    def note(self, message: str) -> None:
        err.print(message)

    def warn(self, message: str) -> None:
        err.print(f"Warning: {message}", style="yellow")

    def bar(self, description: str, total: int, completed: int = 0) -> Bar:
        return ProgressBar(description, total, completed)
