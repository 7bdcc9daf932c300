"""`fer export`: writes a run or an ensemble as one ONNX file, once it gives the same answers."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from fer.console import out, warn
from fer.errors import FerError
from fer.files import replacing


def export(
    folder: Path,
    output: Path,
    data_dir: Path | None,
    trust: Sequence[str],
    calibrate: bool,
    prior: float,
    half: bool,
) -> None:
    # Slow to import, and help needs none of them.
    from fer.data.sfew import SfewImages
    from fer.export.check import TOLERANCE, largest_difference
    from fer.export.graph import Voter, to_onnx
    from fer.export.members import class_favour, read_members, validation_temperature
    from fer.inference.boxes import CROP
    from fer.inference.model import Description, ExportedModel
    from fer.models.image import ImageClassifier
    from fer.runs.objects import load_data, load_model

    members, models = read_members(folder), []
    for run, _ in members:
        if not isinstance(model := load_model(run, trust), ImageClassifier):
            raise FerError(f"{run.folder} learnt from a table, not from pictures. Export an image model.")
        models.append(model)
    first = members[0].run
    try:
        data = load_data(first, data_dir, trust)
    except FerError as error:
        raise FerError(
            f"The file is checked on the run's data: if it has moved, give --data-dir. {error}"
        ) from error
    assert data.samples.images is not None
    _, channels, _, side = data.samples.images.shape

    classes = first.predictions.classes
    favour = class_favour(data, classes, prior)
    temperature = validation_temperature(folder, classes, favour) if calibrate else 1
    if temperature is None:
        warn("The probabilities stay uncalibrated: that takes a validation set with some mistakes in it.")
    description = Description(
        classes=[name.lower() for name in classes],
        size=side,
        grey=channels == 1,
        crop=None if isinstance(data, SfewImages) else CROP,
        temperature=temperature or 1,
        trained_on=first.metrics.data,
        crops_stay_whole=data.samples.given_as_crops,
    )
    voters = [Voter(model, m.weight, classes, side) for m, model in zip(members, models, strict=True)]
    content = to_onnx(voters, description, favour, half)
    difference, count = largest_difference(
        ExportedModel(content, output), members, models, data.samples, favour
    )
    if not difference <= TOLERANCE:
        cure = "Export without --half." if half else "If its files were changed, restore them or train again."
        raise FerError(
            f"The exported probabilities differ from those of {folder} by up to {difference:.3g}, so nothing "
            f"was written. {cure}"
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as file:
        file.write(content)
    out.print(f"Wrote {output}: {len(content) / 1e6:.1f} MB, temperature {description.temperature:.3f}.")
    out.print(f"On {count} held-out samples its probabilities are within {difference:.1e} of the run's.")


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
