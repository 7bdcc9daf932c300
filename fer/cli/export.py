"""`fer export`: writes a run or an ensemble as one ONNX file."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from fer.api.exporting import export
from fer.cli.console import out


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="fer export", description="Write one ONNX file for `fer predict`.")
    add = parser.add_argument
    add("folder", type=Path, metavar="RUN_FOLDER", help="a run, or an ensemble's folder in an evaluation")
    add("--output", type=Path, required=True, metavar="FILE.onnx")
    add("--data-dir", type=Path, help="for a run of ferlab 0.1: where its data lies now")
    add("--no-calibration", action="store_true", help="keep the run's own probabilities")
    add("--prior", type=float, default=0, metavar="X", help="from 0 to 1: how much to favour common classes")
    add("--half", action="store_true", help="store the weights in float16, which halves the file")
    add("--trust", action="append", default=[], metavar="CLASS", help="a class from outside ferlab to import")
    options = parser.parse_args(arguments)
    path = export(
        options.folder,
        options.output,
        calibrate=not options.no_calibration,
        prior=options.prior,
        half=options.half,
        trust=options.trust,
        data_dir=options.data_dir,
    )
    out.print(f"Wrote {path}: {path.stat().st_size / 1e6:.1f} MB.")
