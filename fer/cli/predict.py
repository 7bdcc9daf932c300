"""`fer predict`: finds faces in pictures, videos and cameras, and names their expressions."""

import argparse
import math
from collections.abc import Sequence

from fer.api.prediction import run_prediction
from fer.cli.console import out
from fer.cli.model_options import add_model_options, load_recogniser, path, positive
from fer.cli.prediction_summary import PrintedSummary
from fer.errors import FerError
from fer.inference.outputs import Outputs
from fer.inference.prediction import Prediction
from fer.inference.smoothing import SMOOTH_SECONDS

ROWS_BESIDE_A_FILE = 20


def main(arguments: Sequence[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    recogniser = load_recogniser(options, options.embeddings)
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
    add("--output", type=path, metavar="FILE", help="write a row for each face, to a .csv or .jsonl file")
    add("--embeddings", action="store_true", help="add each face's embedding to its row")
    add("--annotate", type=path, metavar="FOLDER", help="write copies with the answers drawn in")
    add_model_options(parser)

    add = parser.add_argument_group("videos and cameras").add_argument
    add("--summary", type=path, metavar="FOLDER", help="write tables of the people and their episodes")
    add("--window", type=positive(float), metavar="SECONDS", help="also sum up each stretch of this length")
    add("--intervals", type=path, metavar="TABLE", help="also sum up each row of a table of starts and ends")
    add("--plot", type=path, metavar="FOLDER", help="plot each person's expressions over time")
    add("--every", type=positive(int), default=1, metavar="N", help="analyse one frame in N")
    add("--seconds", type=positive(float), default=math.inf, help="stop after this long")
    add(
        "--smooth",
        type=float,
        default=SMOOTH_SECONDS,
        metavar="SECONDS",
        help="average each face's probabilities over this long (default: %(default)s)",
    )
    add("--raw", action="store_const", const=0.0, dest="smooth", help="give each frame's own answer")
    return parser
