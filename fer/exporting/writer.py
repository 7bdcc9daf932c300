"""Writes a run or an ensemble as one ONNX file, once it gives the same answers."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from fer.cli.console import out
from fer.errors import FerError
from fer.feedback import warn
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
    from fer.exporting.check import TOLERANCE, largest_difference
    from fer.exporting.graph import Voter, to_onnx
    from fer.exporting.members import class_favour, read_members, validation_temperature
    from fer.inference.model import Description, ExportedModel
    from fer.models.image import ImageClassifier
    from fer.training.building import load_data, load_model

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
    framing = data.samples.framing
    assert framing is not None

    classes = first.predictions.classes
    favour = class_favour(data, classes, prior)
    temperature = validation_temperature(folder, classes, favour) if calibrate else 1
    if temperature is None:
        warn("The probabilities stay uncalibrated: that takes a validation set with some mistakes in it.")
    description = Description(
        classes=[name.lower() for name in classes],
        temperature=temperature or 1,
        trained_on=first.metrics.data,
        **asdict(framing),
    )
    voters = [Voter(model, m.weight, classes, framing.size) for m, model in zip(members, models, strict=True)]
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
