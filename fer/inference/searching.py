"""Finds a video's faces without searching every frame whole, which would take half of all the time."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from fer.inference.faces import Face
from fer.inference.frames import Frame
from fer.parallel import map_in_order

SECONDS_BETWEEN_SEARCHES = 0.125
MOST_BETWEEN = 7  # frames, which wait in memory for the next search

type Finder = Callable[[Frame, Sequence[Face]], list[Face]]


def searched(frames: Iterable[Frame], find: Finder) -> Iterator[tuple[Frame, list[Face]]]:
    """`find` looks only near the faces that it is given, and with none it searches the whole frame."""

    def search(job: tuple[Frame, bool]) -> tuple[Frame, list[Face] | None]:
        return job[0], find(job[0], ()) if job[1] else None

    def fill(job: tuple[Frame, list[Face], bool]) -> tuple[Frame, list[Face]]:
        frame, faces, done = job
        return frame, faces if done else find(frame, faces)

    return map_in_order(fill, _with_guides(map_in_order(search, _marked(frames))))


def _marked(frames: Iterable[Frame]) -> Iterator[tuple[Frame, bool]]:
    last, passed = -math.inf, 0
    for frame in frames:
        due = (frame.time or 0) - last >= SECONDS_BETWEEN_SEARCHES or passed == MOST_BETWEEN
        last, passed = (frame.time or 0, 0) if due else (last, passed + 1)
        yield frame, due


def _with_guides(
    answers: Iterable[tuple[Frame, list[Face] | None]],
) -> Iterator[tuple[Frame, list[Face], bool]]:
    """The frames between two searches get no guide if a face has come, gone or changed its size."""
    before: list[Face] = []
    between: list[Frame] = []
    for frame, faces in answers:
        if faces is None:
            between.append(frame)
            continue
        yield from ((one, before if _alike(before, faces) else [], False) for one in between)
        before, between = faces, []
        yield frame, faces, True
    yield from ((one, [], False) for one in between)


def _alike(before: Sequence[Face], after: Sequence[Face]) -> bool:
    pairs = zip(before, after, strict=False)
    return len(before) == len(after) and all(math.isclose(a.box[2], b.box[2], rel_tol=0.08) for a, b in pairs)
