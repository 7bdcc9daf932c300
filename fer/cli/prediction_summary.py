"""What `fer predict` prints: a row for each face of a picture, and for each face followed in a video."""

from collections import Counter
from collections.abc import Sequence

from fer.cli.console import out, show_error, show_table
from fer.errors import describe
from fer.formatting import percent
from fer.inference.faces import Face
from fer.inference.prediction import Listener
from fer.inference.timeline import Timeline

PICTURES, VIDEOS = "Pictures", "Videos"
HEADINGS = {
    PICTURES: ("Source", "Face", "Box (x y w h)", "Expression", "%"),
    VIDEOS: ("Source", "Face", "Seconds", "Frames", "Expression", "Mean %"),
}


class PrintedSummary(Listener):
    """`limit` is the most rows to show in each, for when a file holds them all."""

    def __init__(self, limit: int | None) -> None:
        self._limit, self.faults = limit, 0
        self._rows: dict[str, list[dict[str, str]]] = {title: [] for title in HEADINGS}
        self._counts: Counter[str] = Counter()

    def fault(self, error: Exception) -> None:
        self.faults += 1
        show_error(describe(error))

    def picture(self, source: str, faces: Sequence[Face]) -> None:
        for face in faces:
            box, share = " ".join(map(str, face.box)), percent(face.probabilities[face.expression])
            self._add(PICTURES, source, face.number, box, face.expression, share)
        if not faces:
            self._add(PICTURES, source, "", "", "no face", "")

    def recording(self, source: str, timeline: Timeline, classes: Sequence[str]) -> None:
        for number, track in timeline.tracks.items():
            span, mean = f"{track.first:.2f}–{track.last:.2f}", track.mean
            self._add(
                VIDEOS,
                source,
                number,
                span,
                track.frames,
                classes[int(mean.argmax())],
                percent(mean.max()),
            )
        if not timeline.tracks:
            self._add(VIDEOS, source, "", f"0.00–{timeline.seconds:.2f}", timeline.frames, "no face", "")

    def show(self) -> None:
        for title, rows in self._rows.items():
            if rows:
                show_table(title, rows)
            if hidden := self._counts[title] - len(rows):
                out.print(f"… and {hidden} more.")

    def _add(self, title: str, *cells: object) -> None:
        self._counts[title] += 1
        if self._limit is None or self._counts[title] <= self._limit:
            self._rows[title].append(dict(zip(HEADINGS[title], map(str, cells), strict=True)))
