"""Takes a prediction through its inputs. A broken one is reported, and the rest go on."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path

import cv2

from fer.errors import USER_ERRORS, FerError
from fer.feedback import note, track
from fer.files import replacing
from fer.imaging.pictures import Channels
from fer.inference.annotate import video_writer, write_picture
from fer.inference.camera import read_camera
from fer.inference.faces import Face
from fer.inference.frames import Frame
from fer.inference.inputs import Input
from fer.inference.outputs import Outputs
from fer.inference.recogniser import Recogniser
from fer.inference.rows import Row, RowWriter, columns, rows_of
from fer.inference.smoothing import SMOOTH_SECONDS
from fer.inference.summaries import Summaries, VideoSummary
from fer.inference.summary_files import write_summaries
from fer.inference.timeline import Timeline
from fer.parallel import map_in_order

LONGEST_SMOOTHING = 10  # seconds; half as much video waits in memory
SECONDS_BETWEEN_NEWS = {"camera": 1.0, "video": 30.0, "animation": 30.0}  # of the recording


class Listener:
    """Hears of the results as they come. The command prints them, and Python keeps them."""

    def fault(self, error: Exception) -> None: ...

    def row(self, row: Row) -> None: ...

    def picture(self, source: str, faces: Sequence[Face]) -> None: ...

    def recording(self, source: str, timeline: Timeline, classes: Sequence[str]) -> None: ...


class NoResultsError(FerError):
    """Every input failed, and the listener has heard why."""


@dataclass
class Prediction:
    recogniser: Recogniser
    outputs: Outputs
    listener: Listener
    every: int = 1
    seconds: float = math.inf
    smooth: float = SMOOTH_SECONDS
    channels: Channels = "rgb"
    summaries: Summaries | None = None
    _summarised: dict[str, Path] = field(default_factory=dict, init=False)  # each video's stem
    _writer: RowWriter | None = field(default=None, init=False)
    _frames_done: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.every, Integral) or self.every < 1:
            raise FerError(f"every={self.every!r} is not valid. Give a whole number above 0.")
        if not isinstance(self.seconds, Real) or not self.seconds > 0:
            raise FerError(f"seconds={self.seconds!r} is not valid. Give a number above 0.")
        if (
            not isinstance(self.smooth, Real)
            or not 0 <= self.smooth <= LONGEST_SMOOTHING
            or self.smooth is True
        ):
            raise FerError(
                f"smooth={self.smooth!r} is not valid. Give seconds from 0 to {LONGEST_SMOOTHING}."
            )
        if self.channels not in ("rgb", "bgr"):
            raise FerError(f'channels={self.channels!r} is not valid. Give "rgb" or "bgr".')

    def headings(self, timed: bool) -> list[str]:
        return columns(self.recogniser.classes, timed, self.recogniser.embedding_size)

    def run(self, inputs: Iterable[Input]) -> None:
        """To write a file of rows, `inputs` must be a list."""
        with ExitStack() as opened:
            opened.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)  # each core already has a picture of its own
            if path := self.outputs.rows:
                headings = self.headings(timed=any(source.kind != "picture" for source in inputs))
                self._writer = RowWriter(opened.enter_context(replacing(path)), path.suffix, headings)
            for still, group in itertools.groupby(inputs, lambda source: source.kind == "picture"):
                if still:
                    self._pictures(list(group) if isinstance(inputs, list) else group)  # noqa: B031 (once)
                else:
                    self._recordings(group)
            if not self._frames_done:  # an earlier file of results stays as it was
                raise NoResultsError("No input could be read.")
        if self.summaries and self.outputs.summaries and self._summarised:
            write_summaries(self.outputs.summaries, self.summaries.tables, self._summarised)

    def _pictures(self, sources: Iterable[Input]) -> None:
        answers = map_in_order(self._picture, sources)
        if isinstance(sources, list):
            answers = track(answers, "Predicting", len(sources))
        for source, faces, fault in answers:
            if faces is not None:
                self._record(source, source.page or 0, None, faces)
                self.listener.picture(source.name, faces)
            if fault:
                self.listener.fault(fault)

    def _picture(self, source: Input) -> tuple[Input, list[Face] | None, Exception | None]:
        faces = None
        try:
            picture = source.picture(self.channels)
            faces = self.recogniser.faces_in(picture)
            if path := self.outputs.annotated_copy(source):
                write_picture(path, picture, faces)
        except USER_ERRORS as error:
            return source, faces, error
        return source, faces, None

    def _recordings(self, sources: Iterable[Input]) -> None:
        for source in sources:
            try:
                self._recording(source)
            except USER_ERRORS as error:  # an output of its own; the rows so far are kept
                self.listener.fault(error)

    def _recording(self, source: Input) -> None:
        timeline, news_at = Timeline(plotted=bool(self.outputs.plots)), SECONDS_BETWEEN_NEWS[source.kind]
        copy = self.outputs.annotated_copy(source)
        sound = source.file if source.kind == "video" else None
        writer = video_writer(copy, sound, source.name, self.seconds) if copy else nullcontext()
        summary = VideoSummary(self.summaries, source.name) if self.summaries else None
        answers = self.recogniser.follow(self._frames(source), smooth=self.smooth, keep_pictures=bool(copy))
        with writer as draw, _until_interrupted(source):
            for frame, faces in answers:
                time = frame.time or 0
                rows = self._record(source, frame.number, time, faces)
                if summary:
                    summary.add(rows[0]["time"], rows)
                timeline.add(time, faces)
                if draw:
                    draw(frame, faces)
                if time >= news_at:
                    news = ", ".join(f"face {face.number} {face.expression}" for face in faces)
                    note(f"{source.name} at {time:.0f} s: {news or 'no face'}")
                    news_at = time + SECONDS_BETWEEN_NEWS[source.kind]
        if timeline.frames:
            if summary:
                summary.finish()
                self._summarised[source.name] = source.stem
            self.listener.recording(source.name, timeline, self.recogniser.classes)
            if path := self.outputs.plot(source):
                from fer.inference.plot import write_plot  # slow to import

                write_plot(path, timeline, self.recogniser.classes)

    def _frames(self, source: Input) -> Iterator[Frame]:
        """Damage ends the frames, so that what came before it is still written."""
        from fer.inference.video import read_video  # slow to import

        frames = (
            read_video(source.file, self.every, source.name)
            if source.file
            else read_camera(source.camera, self.every)
        )
        try:
            with closing(frames), _until_interrupted(source):
                yield from itertools.takewhile(lambda frame: (frame.time or 0) < self.seconds, frames)
        except USER_ERRORS as error:
            self.listener.fault(error)

    def _record(self, source: Input, frame: int, time: float | None, faces: Sequence[Face]) -> list[Row]:
        self._frames_done += 1
        for row in (rows := rows_of(source.name, frame, time, faces)):
            self.listener.row(row)
            if self._writer:
                self._writer.write(row)
        return rows


def _until_interrupted(source: Input) -> suppress:
    """Ctrl-C is how a camera's recording ends, so its results are still written."""
    return suppress(*[KeyboardInterrupt] if source.kind == "camera" else [])
