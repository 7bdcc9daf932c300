"""The options with which `fer predict` and `fer serve` load a model."""

import argparse
import math
import warnings
from collections.abc import Callable
from pathlib import Path

from fer.imaging.detector import MIN_SCORE
from fer.inference.model import PROVIDERS
from fer.inference.recogniser import Recogniser


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the model").add_argument
    add("--model", type=path, metavar="FILE.onnx", help="from `fer export` (default: the shipped model)")
    add("--provider", choices=PROVIDERS, default="cpu", help="where the model runs (default: %(default)s)")
    add("--no-detect", action="store_true", help="take each whole picture as one face")
    add(
        "--min-score",
        type=positive(float, most=1),
        default=MIN_SCORE,
        help="the least detection score that counts as a face (default: %(default)s)",
    )
    add("--data-dir", type=path, help="where weights/ holds the detector (default: $FER_DATA_DIR, else data)")


def load_recogniser(options: argparse.Namespace, embeddings: bool = False) -> Recogniser:
    warnings.filterwarnings("ignore", module="PIL")  # odd metadata, and a size limit below ours
    return Recogniser(
        options.model,
        detect=not options.no_detect,
        min_score=options.min_score,
        data_dir=options.data_dir,
        provider=options.provider,
        embeddings=embeddings,
    )


def path(text: str) -> Path:
    return Path(text).expanduser()


def positive(kind: Callable[[str], float], most: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < (value := kind(text)) <= most:
            raise argparse.ArgumentTypeError("give a number above 0" + f", up to {most}" * (most < math.inf))
        return value

    return number
