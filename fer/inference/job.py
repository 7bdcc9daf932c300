"""Takes `fer predict` through its inputs. A broken one is reported, and the rest go on."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

from fer.cli.prediction_summary import Tables
from fer.errors import USER_ERRORS
from fer.feedback import note, track
from fer.imaging.pictures import read_picture
from fer.inference.annotate import video_writer, write_picture
from fer.inference.camera import read_camera
from fer.inference.frames import Frame
from fer.inference.recogniser import Face, Recogniser
from fer.inference.rows import RowWriter
from fer.inference.sources import Source
from fer.inference.timeline import Timeline
from fer.parallel import map_in_order

SECONDS_BETWEEN_NEWS = {"camera": 1.0, "video": 30.0}  # of the recording


@dataclass
class Job:
    recogniser: Recogniser
    rows: RowWriter | None
    tables: Tables
    report: Callable[[Exception], None]
    annotate: Path | None
    plot: Path | None
    every: int
    seconds: float
    frames_done: int = 0

    def run(self, sources: Sequence[Source]) -> None:
        for still, group in itertools.groupby(sources, lambda source: source.kind == "picture"):
            if still:
                self._pictures(list(group))
            else:
                for source in group:
                    try:
                        self._recording(source)
                    except USER_ERRORS as error:  # an output of its own; the rows so far are kept
                        self.report(error)

    def _pictures(self, sources: list[Source]) -> None:
        answers = track(map_in_order(self._picture, sources), "Predicting", len(sources))
        for source, answer in zip(sources, answers, strict=True):
            if isinstance(answer, Exception):
                self.report(answer)
            else:
                self._record(source, 0, None, answer)
                self.tables.add_picture(source.name, answer)

    def _picture(self, source: Source) -> list[Face] | Exception:
        try:
            picture = read_picture(source.path)
        except USER_ERRORS as error:
            return error
        faces = self.recogniser.faces_in(picture)
        if self.annotate:
            try:
                write_picture(source.annotated(self.annotate), picture, faces)
            except USER_ERRORS as error:
                self.report(error)
        return faces

    def _recording(self, source: Source) -> None:
        timeline, news_at = Timeline(), SECONDS_BETWEEN_NEWS[source.kind]
        with video_writer(source.annotated(self.annotate)) if self.annotate else nullcontext() as draw:
            for frame, faces in self.recogniser.follow(self._frames(source)):
                time = frame.time or 0
                self._record(source, frame.number, time, faces)
                timeline.add(time, faces)
                if draw:
                    draw(frame, faces)
                if time >= news_at:
                    news = ", ".join(f"face {face.number} {face.expression}" for face in faces)
                    note(f"{source.name} at {time:.0f} s: {news or 'no face'}")
                    news_at = time + SECONDS_BETWEEN_NEWS[source.kind]
        if timeline.frames:
            self.tables.add_video(source.name, timeline)
            if self.plot:
                from fer.inference.plot import write_plot  # slow to import

                write_plot(source.plot(self.plot), timeline, self.recogniser.classes)

    def _frames(self, source: Source) -> Iterator[Frame]:
        """Damage ends the frames, so that what came before it is still written."""
        from fer.inference.video import read_video  # slow to import

        live = source.kind == "camera"
        frames = read_camera(source.camera, self.every) if live else read_video(source.path, self.every)
        try:
            with closing(frames):
                yield from itertools.takewhile(lambda frame: (frame.time or 0) < self.seconds, frames)
        except USER_ERRORS as error:
            self.report(error)

    def _record(self, source: Source, frame: int, time: float | None, faces: Sequence[Face]) -> None:
        self.frames_done += 1
        if self.rows:
            self.rows.write(source.name, frame, time, faces)
