"""Numbers the people of one video, by where their faces are and how they look. It recognises nobody."""

import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from fer.inference.appearance import least_distance, sketch
from fer.inference.faces import Face
from fer.inference.frames import Frame

MEMORY_SECONDS = 10.0  # a face that is away for longer comes back under a new number
TRIAL_SECONDS = 0.5  # a newcomer has this long to prove to be someone who was lost
GLITCH_SECONDS = 0.25  # a stranger who stands in someone's place for less is that someone, badly seen
CLEAR_SCORE = 0.85  # below this detection score a face may be turned away, or boxed badly
TOUCHING = 1.2  # in face sizes: so near, one face can hide part of another
PASSING, PASSING_SPEED = 2.0, 1.0  # face sizes, and sizes a second: hair and shoulders hide a passer sooner
LOOKS, SECONDS_BETWEEN_LOOKS = 20, 0.4  # what is remembered of each person
REACH = 1.5  # in face sizes: how far one may move between two analysed frames, and in a second's absence
PLACE_WEIGHT = 0.4  # of a face size's distance, against a distance between sketches
# The most by which two sketches of one person may differ:
ALIKE = 0.72  # with nothing else to speak for them
RETURNED = 0.85  # back in a place that nobody else has taken
MOVED = 1.25  # from one analysed frame to the next, for the liveliest of faces
BLURRED = 1.4  # out of focus, in the same place
HALF_HIDDEN = 2.2  # next to another face


class Sighting(NamedTuple):
    time: float
    place: complex  # the centre, in shares of the picture's height, which a new resolution leaves alone
    size: float
    look: np.ndarray
    score: float
    blurred: bool

    def touches(self, other: Sighting, reach: float = TOUCHING) -> bool:
        return abs(self.place - other.place) < reach * max(self.size, other.size)


@dataclass(eq=False)
class Person:
    first: float
    last: Sighting
    looks: deque[Sighting] = field(default_factory=lambda: deque(maxlen=LOOKS))
    lately: deque[Sighting] = field(default_factory=lambda: deque(maxlen=6))  # the last few frames
    in_view: bool = True
    speed: complex = 0
    liveliness: float = 0.45  # how much the look has lately changed from frame to frame; at first, a guess
    successor: Person | None = None  # the first newcomer in this place since this one was last seen
    predecessor: Person | None = None  # who was in this place just before this one came
    cover: Person | None = None  # behind whom this one went out of view
    same_as: Person | None = None
    number: int | None = None

    @property
    def brief(self) -> bool:
        return self.last.time - self.first < GLITCH_SECONDS

    def see(self, now: Sighting) -> None:
        if self.looks and (seconds := now.time - self.last.time) > 0:
            self.speed += ((now.place - self.last.place) / seconds - self.speed) * min(seconds / 0.2, 1)
        if self.looks and self.in_view:
            self.liveliness = max(self.unlike(now), 0.8 * self.liveliness)
        if not self.looks or now.time - self.looks[-1].time >= SECONDS_BETWEEN_LOOKS:
            self.looks.append(now)
        self.lately.append(now)
        self.last, self.successor, self.cover = now, None, None

    def unlike(self, now: Sighting) -> float:
        return least_distance([seen.look for seen in (*self.lately, *self.looks)], now.look)

    def distance(self, now: Sighting) -> float:
        """In face sizes, from where this person was or was heading."""
        heading = self.last.place + self.speed * min(now.time - self.last.time, 1)
        small, large = sorted((now.size, self.last.size))
        stopped, moving = abs(now.place - self.last.place), abs(now.place - heading)
        return min(stopped + small / 2, moving) / small + math.log(large / small)

    def passes(self, other: Person) -> bool:
        fast = abs(self.speed - other.speed) > PASSING_SPEED * self.last.size
        return fast and other.in_view and self.last.touches(other.last, PASSING)

    def cost(self, now: Sighting, crowded: bool = False, newcomer: Person | None = None) -> float:
        """How badly a face fits this person. Infinite if it is someone else's."""
        seconds, distance = now.time - self.last.time, self.distance(now)
        unlike, limit = self.unlike(now), ALIKE
        if crowded and (
            distance <= REACH / 2 if self.in_view else self.cover and self.cover.last.touches(now, PASSING)
        ):
            limit = HALF_HIDDEN
        elif (now.blurred or self.last.blurred) and distance <= REACH / 2 and not self.successor:
            limit = BLURRED
        elif self.in_view and distance <= REACH:
            limit = min(max(0.3 + 2 * self.liveliness, ALIKE), MOVED)
        elif distance <= REACH * (1 + min(seconds, 1)) and self.successor in (None, newcomer):
            limit = MOVED if seconds <= GLITCH_SECONDS else RETURNED
        return unlike + PLACE_WEIGHT * min(distance, 2 * REACH) if unlike <= limit else math.inf


class Tracker:
    def __init__(self) -> None:
        self._people: list[Person] = []

    def update(self, sightings: Sequence[Sighting], time: float) -> list[Person]:
        """Give each face its person. The best fits are matched first."""
        self._people = [one for one in self._people if one.in_view or time - one.last.time <= MEMORY_SECONDS]
        crowded = [any(now.touches(other) for other in sightings if other is not now) for now in sightings]
        passing = {one for one in self._people if any(map(one.passes, self._people))}
        pairs = [
            (one.cost(now, crowded[at] or one in passing), at, one)
            for at, now in enumerate(sightings)
            for one in self._people
        ]
        matched: dict[int, Person] = {}
        for cost, at, person in sorted(pairs, key=lambda pair: pair[0]):
            if cost < math.inf and at not in matched and person not in matched.values():
                matched[at] = person
        seen = [matched.get(at) or Person(time, now) for at, now in enumerate(sightings)]
        lost = [person for person in self._people if person not in seen]
        for person, now in zip(seen, sightings, strict=True):
            if not person.looks:
                _displace(person, lost)
            elif not person.in_view:
                _take_back(person, lost)
            person.see(now)
        for person in lost:
            if person.in_view:
                near = (
                    one
                    for one in seen
                    if one.first < time and (one.last.touches(person.last) or person.passes(one))
                )
                person.cover = next(near, None)
        for person in (*lost, *seen):
            person.in_view = person in seen
        seen = [_or_lost_one(person, lost) if person.number is None else person for person in seen]
        self._people = [person for person in dict.fromkeys((*seen, *lost)) if not person.same_as]
        return seen


def _displace(newcomer: Person, lost: Sequence[Person]) -> None:
    for person in sorted(lost, key=lambda person: person.last.time):
        if person.distance(newcomer.last) <= REACH:
            # One who was there a frame ago has already failed to fit, and gets no second, easier try.
            person.successor = person.successor or (person if person.in_view else newcomer)
            if newcomer.first - person.last.time <= GLITCH_SECONDS:
                newcomer.predecessor = person


def _take_back(returned: Person, lost: Sequence[Person]) -> None:
    """A newcomer who gives the place straight back was only a bad view of its owner."""
    for other in lost:
        if other.predecessor is returned and other.number is None:
            if returned.unlike(other.last) <= MOVED:
                other.same_as = returned
                returned.looks.append(other.last)
            elif other.brief:
                other.same_as = returned


def _or_lost_one(newcomer: Person, lost: Sequence[Person]) -> Person:
    """A face that comes into view, or turns round, looks like itself only a few frames later."""
    gone = [one for one in lost if one.last.time < newcomer.first and not one.same_as]
    costs = {one: one.cost(newcomer.last, newcomer=newcomer) for one in gone}
    if not costs or costs[best := min(costs, key=costs.__getitem__)] == math.inf:
        return newcomer
    best.see(newcomer.last)
    newcomer.same_as, best.in_view = best, True
    return best


def _really(person: Person) -> Person:
    """Follow a newcomer to whoever they proved to be."""
    while person.same_as:
        person = person.same_as
    if person.number is None and person.predecessor and person.brief and person.last.score < CLEAR_SCORE:
        person.predecessor = _really(person.predecessor)  # so that a run of such frames makes no chain
        return person.predecessor
    return person


def numbered(found: Iterable[tuple[Frame, list[Face]]]) -> Iterator[tuple[Frame, list[Face]]]:
    """Give each face its person's number, which is settled half a second late."""
    tracker, numbers = Tracker(), itertools.count()
    waiting: deque[tuple[Frame, list[Face], list[Person]]] = deque()

    def settle() -> tuple[Frame, list[Face]]:
        frame, faces, people = waiting.popleft()
        for at, seen in enumerate(people):
            person = _really(seen)
            people[at] = person = seen if person in people else person  # nobody is in a frame twice
            if person.number is None:
                person.number, person.predecessor = next(numbers), None
            faces[at] = replace(faces[at], number=person.number)
        return frame, faces

    for frame, faces in found:
        time, height = frame.time or 0, len(frame.picture)
        waiting.append(
            (frame, faces, tracker.update([_sighting(face, time, height) for face in faces], time))
        )
        while time - (waiting[0][0].time or 0) > TRIAL_SECONDS:
            yield settle()
    while waiting:
        yield settle()


def _sighting(face: Face, time: float, height: float) -> Sighting:
    assert face.pixels is not None
    x, y, across, down = face.box
    place, size = complex(x + across / 2, y + down / 2), math.sqrt(max(across * down, 1))
    look, blurred = sketch(face.pixels), "blurred" in face.flaws
    return Sighting(time, place / height, size / height, look, face.detection_score or 0, blurred)
