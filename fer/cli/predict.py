"""`fer predict`: finds faces in pictures, videos and cameras, and names their expressions."""

import argparse
import math
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

import cv2

from fer.cli.console import out, show_error
from fer.cli.prediction_summary import Tables
from fer.errors import FerError, describe
from fer.feedback import warn
from fer.files import replacing
from fer.imaging.detector import MIN_SCORE
from fer.inference.job import Job
from fer.inference.recogniser import Recogniser
from fer.inference.rows import SUFFIXES, RowWriter
from fer.inference.sources import Source, find_sources, protect_inputs

ROWS_BESIDE_A_FILE = 20


def main(arguments: Sequence[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    faults: list[str] = []

    def report(error: Exception) -> None:
        faults.append(describe(error))
        show_error(faults[-1])

    sources = find_sources(options.inputs, report)
    if not sources:
        raise SystemExit(1)
    _prepare_outputs(options, sources)
    cv2.setNumThreads(1)  # each core already has a picture of its own
    warnings.filterwarnings("ignore", module="PIL")  # odd metadata, and a size limit below ours
    recogniser = Recogniser(
        options.model, detect=not options.no_detect, min_score=options.min_score, data_dir=options.data_dir
    )
    tables = Tables(recogniser.classes, ROWS_BESIDE_A_FILE if options.output else None)
    with replacing(options.output) if options.output else nullcontext() as file:
        timed = any(source.kind != "picture" for source in sources)
        rows = RowWriter(file, options.output.suffix, recogniser.classes, timed) if file else None
        job = Job(
            recogniser, rows, tables, report, options.annotate, options.plot, options.every, options.seconds
        )
        job.run(sources)
        if not job.frames_done:
            raise SystemExit(1)  # an earlier file of results stays as it was
    tables.show()
    for place in dict.fromkeys(filter(None, (options.output, options.annotate, options.plot))):
        out.print(f"Wrote {place}")
    if faults:
        raise FerError(f"{len(faults)} of the files failed, as named above. The rest are done.")


def _prepare_outputs(options: argparse.Namespace, sources: Sequence[Source]) -> None:
    """Refuse before the work starts whatever would fail after it."""
    recordings = [source for source in sources if source.kind != "picture"]
    if options.plot and not recordings:
        warn("--plot draws videos and cameras, and there are none among the inputs.")
        options.plot = None
    outputs = [options.output] if options.output else []
    outputs += [source.annotated(options.annotate) for source in sources if options.annotate]
    outputs += [source.plot(options.plot) for source in recordings if options.plot]
    protect_inputs(filter(None, [options.model, *(source.path for source in sources)]), outputs)
    if options.output and (options.output.suffix.lower() not in SUFFIXES or options.output.is_dir()):
        raise FerError(f"Cannot write {options.output}. Name a file that ends in {' or '.join(SUFFIXES)}.")
    for folder in filter(None, (options.output and options.output.parent, options.annotate, options.plot)):
        if folder.is_file():
            raise FerError(f"{folder} is a file. Name a folder to write in.")
        folder.mkdir(parents=True, exist_ok=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fer predict", description="Find faces and name their expressions.")
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="a picture, a video, a folder of them, or camera:0")
    add("--model", type=_path, metavar="FILE.onnx", help="from `fer export` (default: the shipped model)")
    add("--output", type=_path, metavar="FILE", help="write a row for each face, to a .csv or .jsonl file")
    add(
        "--annotate", type=_path, metavar="FOLDER", help="write pictures and videos with the answers drawn in"
    )
    add("--plot", type=_path, metavar="FOLDER", help="plot the expressions of each video's faces over time")
    add("--no-detect", action="store_true", help="take each whole picture as one face")
    add("--every", type=_positive(int), default=1, metavar="N", help="analyse one frame in N")
    add(
        "--seconds", type=_positive(float), default=math.inf, help="stop each video or camera after this long"
    )
    add(
        "--min-score",
        type=_positive(float, most=1),
        default=MIN_SCORE,
        help="the least detection score that counts as a face (default: %(default)s)",
    )
    add(
        "--data-dir", type=_path, help="where weights/ holds the detector (default: $FER_DATA_DIR, else data)"
    )
    return parser


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _positive(kind: Callable[[str], float], most: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < (value := kind(text)) <= most:
            raise argparse.ArgumentTypeError("give a number above 0" + f", up to {most}" * (most < math.inf))
        return value

    return number
