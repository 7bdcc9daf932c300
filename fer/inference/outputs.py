"""Where a prediction writes, and the checks that come before any work."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fer.errors import FerError
from fer.feedback import warn
from fer.inference.inputs import Input
from fer.inference.rows import SUFFIXES
from fer.inference.summary_files import CSV_FILES, WORKBOOK, subtitles_file


@dataclass
class Outputs:
    rows: Path | None = None
    annotated: Path | None = None
    plots: Path | None = None
    summaries: Path | None = None

    @property
    def places(self) -> list[Path]:
        return list(dict.fromkeys(filter(None, (self.rows, self.annotated, self.plots, self.summaries))))

    def annotated_copy(self, source: Input) -> Path | None:
        suffix = "jpg" if source.kind == "picture" else "mp4"
        return self.annotated and self.annotated / f"{source.stem}.annotated.{suffix}"

    def plot(self, source: Input) -> Path | None:
        return self.plots and self.plots / f"{source.stem}.expressions.png"

    def prepare(self, inputs: Sequence[Input], also_read: Iterable[Path | None]) -> None:
        """Refuse now whatever would fail after the work."""
        if (self.plots or self.summaries) and all(source.kind == "picture" for source in inputs):
            warn("Plots and summaries are made of videos and cameras, and there are none among the inputs.")
            self.plots = self.summaries = None
        if self.rows and self.rows.resolve() in map(Path.resolve, self._summary_tables()):
            raise FerError(f"{self.rows} is also one of the summaries' files. Give the rows another name.")
        # Compare the files themselves, since links and case can give one file many names.
        read = [*also_read, *(source.file for source in inputs)]
        taken = {_identity(path) for path in read if isinstance(path, Path) and path.exists()}
        for path in filter(None, self._files(inputs)):
            if path.exists() and _identity(path) in taken:
                raise FerError(f"{path} is an input, and would be overwritten. Choose another place for it.")
        if self.rows and (self.rows.suffix.lower() not in SUFFIXES or self.rows.is_dir()):
            raise FerError(f"Cannot write {self.rows}. Name a file that ends in {' or '.join(SUFFIXES)}.")
        for folder in filter(
            None, (self.rows and self.rows.parent, self.annotated, self.plots, self.summaries)
        ):
            if folder.is_file():
                raise FerError(f"{folder} is a file. Name a folder to write in.")
            folder.mkdir(parents=True, exist_ok=True)

    def _files(self, inputs: Sequence[Input]) -> Iterator[Path | None]:
        yield self.rows
        yield from self._summary_tables()
        for source in inputs:
            yield self.annotated_copy(source)
            if source.kind != "picture":
                yield self.plot(source)
                yield self.summaries and subtitles_file(self.summaries, source.stem)

    def _summary_tables(self) -> list[Path]:
        return [self.summaries / name for name in (*CSV_FILES.values(), WORKBOOK)] if self.summaries else []


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
