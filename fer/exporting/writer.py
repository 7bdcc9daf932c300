"""Writes a run or an ensemble as one ONNX file, once that gives the answers of its checkpoints."""

from collections.abc import Sequence
from dataclasses import asdict, astuple
from pathlib import Path

import numpy as np
import torch

from fer.analysis.calibration import apply_temperature, fit_temperature
from fer.data.synthetic import generate
from fer.errors import FerError
from fer.exporting.graph import Voter, to_onnx
from fer.exporting.members import Member
from fer.feedback import note, warn
from fer.files import replacing
from fer.imaging.framing import Framing
from fer.imaging.pictures import to_square
from fer.inference.model import Description, ExportedModel
from fer.runs import layout
from fer.runs.predictions import Predictions
from fer.runs.reader import Run
from fer.training.scores import predict

TRIAL_FACES = 42
TOLERANCE = 0.005  # a pixel that rounds the other way moves a probability this far


def write_model(
    folder: Path, members: Sequence[Member], output: Path, calibrate: bool, prior: float, half: bool
) -> None:
    first = members[0].run
    classes, framing = first.predictions.classes, _framing(members)
    favour = _class_counts(first) ** prior if prior else np.ones(len(classes))
    temperature = _validation_temperature(folder, classes, favour) if calibrate else 1
    if temperature is None:
        warn("The probabilities stay uncalibrated: that takes a validation set with some mistakes in it.")
    description = Description(
        classes=[name.lower() for name in classes],
        temperature=temperature or 1,
        trained_on=first.metrics.data,
        **asdict(framing),
    )
    voters = [Voter(member.model, member.weight, classes, description.size) for member in members]
    content = to_onnx(voters, description, favour, half)
    difference = _largest_difference(ExportedModel(content, output), members, classes, favour)
    if not difference <= TOLERANCE:
        cure = "Export without --half." if half else "ONNX does not compute this network as PyTorch does."
        raise FerError(
            f"The exported probabilities differ from those of {folder} by up to {difference:.3g}, so nothing "
            f"was written. {cure}"
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as file:
        file.write(content)
    note(f"Its temperature is {description.temperature:.3f}, and it is within {difference:.1e} of PyTorch.")


def _framing(members: Sequence[Member]) -> Framing:
    """One file takes one picture of each face, so its members must have been trained on the same."""
    first, *others = (member.run for member in members)
    framing = Framing.stored(first.metrics.framing or {})
    for other in others:
        # Whether to level is up to the first, as the published sets' pixels are the same either way.
        if astuple(Framing.stored(other.metrics.framing or {}))[:3] != astuple(framing)[:3]:
            raise FerError(
                f"{first.folder} and {other.folder} take different pictures of a face, so they cannot share "
                "one file. Make an ensemble of runs with the same data settings, with members=."
            )
    return framing


def _class_counts(run: Run) -> np.ndarray:
    """In training, as a share of the largest."""
    assert run.samples is not None
    labels = run.samples["label"][run.samples["split"] == "train"]
    counts = labels.value_counts().reindex(run.predictions.classes, fill_value=0).to_numpy() + 1
    return counts / counts.max()


def _validation_temperature(folder: Path, classes: Sequence[str], favour: np.ndarray) -> float | None:
    """With no mistake among the validation samples it would fall to zero, so there is none."""
    val = Predictions.read(folder / layout.PREDICTIONS).only("val")
    favoured = val.probabilities * favour[list(map(classes.index, val.classes))]
    return None if (favoured.argmax(axis=1) == val.labels).all() else fit_temperature(favoured, val.labels)


def _largest_difference(
    exported: ExportedModel, members: Sequence[Member], classes: Sequence[str], favour: np.ndarray
) -> float:
    """On drawn faces in many tints, so that an export needs none of the run's data."""
    about, faces = exported.description, generate(TRIAL_FACES).images
    assert faces is not None
    tints = np.random.default_rng(0).uniform(0.6, 1, (TRIAL_FACES, 1, 1, 3))
    pictures = (faces[:, 0, :, :, None] * tints).astype(np.uint8)
    images = np.stack([to_square(picture, about.size, about.grey) for picture in pictures])
    expected = np.zeros((TRIAL_FACES, len(classes)))
    for _, model, weight in members:
        answers = predict(model, torch.from_numpy(images), torch.device("cpu"))
        expected += weight * answers[:, [model.settings.classes.index(name) for name in classes]]
    found = np.array([exported.probabilities(image) for image in images])
    return float(np.abs(found - apply_temperature(expected * favour, about.temperature)).max())
