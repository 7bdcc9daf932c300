"""From a video's rows to results: for each person, each episode, each window and each interval."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from fer.errors import FerError
from fer.feedback import warn
from fer.inference.rows import Row

BRIDGED_SECONDS = 0.25  # a face that is missed for no longer stays in its episode
SHORTEST_WINDOW = 0.1
OVERRUN_SECONDS = 1  # an interval that outlasts its video by less was only rounded up
INSTANT = 1e-5  # rows give times to a microsecond, so a shorter overlap is only rounding


class Interval(NamedTuple):
    name: str
    start: float
    end: float
    video: str = ""  # as the user named it; empty for every video

    def is_of(self, source: str) -> bool:
        """A table may name a video by its path, by the path's end, and with or without its suffix."""
        wanted, path = (
            "/" + name.replace("\\", "/").casefold().removeprefix("./") for name in (self.video, source)
        )
        if wanted.startswith("//") or ":/" in wanted:  # a whole path, where the input may be a relative one
            return wanted.endswith("/" + path.lstrip("/"))
        return not self.video or path.endswith(wanted) or path.rpartition(".")[0].endswith(wanted)


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[Any]]


@dataclass
class _Episode:
    start: float
    end: float
    expression: int
    sums: np.ndarray


class Summaries:
    """Gathers the tables of all videos. It keeps sums, and no frame.

    Each sum is of seconds: in view, in doubt, with each expression, and weighted by each probability.
    """

    def __init__(
        self, classes: Sequence[str], window: float | None = None, intervals: Sequence[Interval] | None = None
    ) -> None:
        if window is not None and not (isinstance(window, Real) and SHORTEST_WINDOW <= window < math.inf):
            raise FerError(f"A window of {window!r} is not valid. Give {SHORTEST_WINDOW} seconds or more.")
        self.classes, self.window, self.intervals = list(classes), window, intervals or ()
        shares = [f"{kind}_{name}" for kind in ("share", "p") for name in classes]
        figures = ["seconds", "expression", "doubtful", *shares]
        headings = {
            "people": ["face", "start", "end", *figures],
            "episodes": ["face", "start", "end", "seconds", "expression", "probability", "doubtful"],
            "windows": ["start", "end", "face", *figures] if window else None,
            "intervals": ["interval", "start", "end", "face", *figures] if intervals else None,
        }
        self.tables = {name: Table(["source", *rest], []) for name, rest in headings.items() if rest}

    def check_intervals(self, sources: Sequence[str]) -> None:
        named = {interval.video: interval for interval in self.intervals}
        if unknown := [name for name, interval in named.items() if not any(map(interval.is_of, sources))]:
            message = f"The intervals name videos that are not among the inputs: {', '.join(unknown[:5])}."
            if len(unknown) == len(named):
                raise FerError(message)
            warn(message)


class VideoSummary:
    """A frame lasts until the next analysed one, so it is counted when that comes."""

    def __init__(self, summaries: Summaries, source: str) -> None:
        self._all, self._source, self._classes = summaries, source, summaries.classes
        self._intervals = [interval for interval in summaries.intervals if interval.is_of(source)]
        self._bounds = np.array([interval[1:3] for interval in self._intervals]).reshape(-1, 2).T
        self._episodes: dict[int, list[_Episode]] = defaultdict(list)
        self._by_window: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
        self._by_interval: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
        self._rows: Sequence[Row] = ()
        self._frames, self._first, self._time, self._step = 0, 0.0, 0.0, 0.0

    def add(self, time: float, rows: Sequence[Row]) -> None:
        if self._frames:
            self._step = time - self._time
            self._count(self._time, time)
        else:
            self._first = time
        self._frames, self._time, self._rows = self._frames + 1, time, rows

    def finish(self, length: float | None = None) -> None:
        """Unless told its length, the last frame lasts as the one before it, and at most the average."""
        usual = (self._time - self._first) / max(self._frames - 1, 1)
        self._count(self._time, end := self._time + (length or min(self._step, usual) or 1 / 25))
        for name, cells in self._results(end):
            rounded = [round(float(cell), 6) if isinstance(cell, float) else cell for cell in cells]
            table = self._all.tables[name]
            table.rows.append([self._source, *rounded, *[None] * (len(table.headings) - len(cells) - 1)])
        if late := [one for one in self._intervals if one.start >= end or one.end > end + OVERRUN_SECONDS]:
            warn(
                f"{self._source} ends at {end:.1f} s, before the end of {len(late)} of its intervals. "
                f"The first of them runs from {late[0].start:g} to {late[0].end:g} s."
            )

    def _count(self, start: float, end: float) -> None:
        spans = []
        if window := self._all.window:
            for at in range(int(start / window), int(end / window) + 1):
                spans.append((self._by_window[at], min(end, (at + 1) * window) - max(start, at * window)))
        if self._intervals:
            overlaps = np.minimum(self._bounds[1], end) - np.maximum(self._bounds[0], start)
            spans += [(self._by_interval[at], overlaps[at]) for at in np.flatnonzero(overlaps > 0).tolist()]
        for row in self._rows:
            if row.get("face") is None:
                continue
            face, expression = int(row["face"]), self._classes.index(row["expression"])
            shown = [name == row["expression"] for name in self._classes]
            rates = np.array(
                [1, bool(row.get("doubt")), *shown, *(row[f"p_{name}"] for name in self._classes)], float
            )
            episodes = self._episodes[face]
            if (
                not episodes
                or episodes[-1].expression != expression
                or start - episodes[-1].end > BRIDGED_SECONDS
            ):
                episodes.append(_Episode(start, end, expression, 0 * rates))
            episodes[-1].end = end
            episodes[-1].sums += rates * max(end - start, 1e-9)  # two frames may share a time
            for sums, seconds in spans:
                if seconds > INSTANT:
                    sums[face] = sums.get(face, 0) + rates * seconds

    def _results(self, end: float) -> Iterator[tuple[str, list[Any]]]:
        for face, episodes in sorted(self._episodes.items()):
            whole = np.sum([episode.sums for episode in episodes], axis=0)
            yield "people", [face, episodes[0].start, episodes[-1].end, *self._figures(whole)]
            for one in episodes:
                seconds, expression, doubtful, *shares = self._figures(one.sums)
                probability = shares[len(self._classes) + one.expression]
                yield "episodes", [face, one.start, one.end, seconds, expression, probability, doubtful]
        if not self._episodes:
            yield "people", [None, None, None, 0.0]
        if window := self._all.window:
            last = math.ceil((end - INSTANT) / window) - 1
            if self._time + INSTANT < last * window > end - window / 2:  # only the last frame's tail is in it
                last -= 1
                for face, sums in self._by_window[last + 1].items():
                    self._by_window[last][face] = self._by_window[last].get(face, 0) + sums
            for at in range(last + 1):
                for cells in self._each_face(self._by_window[at]):
                    yield (
                        "windows",
                        [float(at * window), float(end if at == last else (at + 1) * window), *cells],
                    )
        for at, interval in enumerate(self._intervals):
            for cells in self._each_face(self._by_interval[at]):
                yield "intervals", [*interval[:3], *cells]

    def _each_face(self, sums: dict[int, np.ndarray]) -> list[list[Any]]:
        return [[face, *self._figures(sums[face])] for face in sorted(sums)] or [[None, 0.0]]

    def _figures(self, sums: np.ndarray) -> list[Any]:
        longest = self._classes[int(sums[2 : 2 + len(self._classes)].argmax())]
        return [sums[0], longest, *(sums[1:] / sums[0])]
