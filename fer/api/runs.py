"""Finished runs, as Python's callers see them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fer.runs.reader import Run


@dataclass(frozen=True)
class FinishedRun:
    folder: Path

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(Run.read(folder).folder)
