"""What the terminal shows: results on standard output, progress and faults on standard error."""

import time
from collections.abc import Sequence

from rich import box, progress
from rich.console import Console
from rich.table import Table

from fer.feedback import Bar, Display

SECONDS_BETWEEN_LOG_LINES = 15

# Users' names and paths hold brackets and colons, so nothing is read as markup.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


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
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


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
