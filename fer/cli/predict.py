"""`fer predict`: finds faces in pictures, videos and cameras, and names their expressions."""

import argparse
import math
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from fer.api.prediction import run_prediction
from fer.cli.console import out
from fer.cli.prediction_summary import PrintedSummary
from fer.errors import FerError
from fer.imaging.detector import MIN_SCORE
from fer.inference.model import PROVIDERS
from fer.inference.outputs import Outputs
from fer.inference.prediction import Prediction
from fer.inference.recogniser import Recogniser
from fer.inference.smoothing import SMOOTH_SECONDS

ROWS_BESIDE_A_FILE = 20


def main(arguments: Sequence[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    warnings.filterwarnings("ignore", module="PIL")  # odd metadata, and a size limit below ours
    recogniser = Recogniser(
        options.model,
        detect=not options.no_detect,
        min_score=options.min_score,
        data_dir=options.data_dir,
        provider=options.provider,
        embeddings=options.embeddings,
    )
    outputs = Outputs(options.output, options.annotate, options.plot, options.summary)
    printed = PrintedSummary(ROWS_BESIDE_A_FILE if options.output else None)
    prediction = Prediction(recogniser, outputs, printed, options.every, options.seconds, options.smooth)
    run_prediction(prediction, options.inputs, options.model, options.window, options.intervals)
    printed.show()
    for place in outputs.places:
        out.print(f"Wrote {place}")
    if printed.faults:
        raise FerError(f"{printed.faults} of the files failed, as named above. The rest are done.")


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
    add("--summary", type=_path, metavar="FOLDER", help="write each video's people and episodes as tables")
    add("--window", type=_positive(float), metavar="SECONDS", help="also summarise each stretch this long")
    add("--intervals", type=_path, metavar="TABLE", help="also summarise each row's start to end")
    add(
        "--smooth",
        type=float,
        default=SMOOTH_SECONDS,
        metavar="SECONDS",
        help="average each face's probabilities over this long (default: %(default)s)",
    )
    add("--raw", action="store_const", const=0.0, dest="smooth", help="give each frame's own answer")
    add("--embeddings", action="store_true", help="add each face's embedding to its row")
    add("--provider", choices=PROVIDERS, default="cpu", help="where the model runs (default: %(default)s)")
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
