"""`fer export`: writes a run or an ensemble as one ONNX file."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from fer.errors import FerError
from fer.exporting.writer import export


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="fer export", description="Write one ONNX file for `fer predict`.")
    add = parser.add_argument
    add("folder", type=Path, metavar="RUN_FOLDER", help="a run, or an ensemble's folder in an evaluation")
    add("--output", type=Path, required=True, metavar="FILE.onnx")
    add("--data-dir", type=Path, help="where the run's data lies now, if it has moved")
    add("--no-calibration", action="store_true", help="keep the run's own probabilities")
    add("--prior", type=float, default=0, metavar="X", help="from 0 to 1: how much to favour common classes")
    add("--half", action="store_true", help="store the weights in float16, which halves the file")
    add("--trust", action="append", default=[], metavar="CLASS", help="a class from outside ferlab to import")
    options = parser.parse_args(arguments)
    if options.output.suffix.lower() != ".onnx":  # which also keeps it off the run's own files
        raise FerError(f"Cannot write {options.output}. Name a file that ends in .onnx.")
    if not 0 <= options.prior <= 1:
        raise FerError(f"--prior {options.prior} is not valid. Use 0 to 1.")
    folder, output = options.folder.expanduser(), options.output.expanduser()
    if blocker := next((parent for parent in output.parents if parent.is_file()), None):
        raise FerError(f"Cannot write {output}: {blocker} is a file. Name a folder to write in.")
    export(
        folder,
        output,
        options.data_dir,
        options.trust,
        not options.no_calibration,
        options.prior,
        options.half,
    )
