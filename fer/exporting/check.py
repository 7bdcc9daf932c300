"""Compares an exported file with what its runs predicted, before the file is kept."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch

from fer.analysis.calibration import apply_temperature
from fer.data.samples import Samples
from fer.exporting.members import Member
from fer.inference.model import ExportedModel
from fer.models.arithmetic import HALF_TYPES
from fer.models.image import ImageClassifier
from fer.training.scores import predict

SAMPLES = 128
TOLERANCE = 0.005  # a GPU's arithmetic, or a pixel that rounds the other way, moves a probability this far


def largest_difference(
    exported: ExportedModel,
    members: Sequence[Member],
    models: Sequence[ImageClassifier],
    samples: Samples,
    favour: np.ndarray,
) -> tuple[float, int]:
    """Return it, and the number of held-out samples that were compared."""
    assert samples.images is not None
    first = members[0].run.predictions
    ids = first.ids[:: -(-len(first) // SAMPLES)]
    images = samples.images[pd.Index(samples.ids).get_indexer(pd.Index(ids))]
    expected = np.zeros((len(ids), len(first.classes)))
    for (run, weight), model in zip(members, models, strict=True):
        stored, cpu = run.predictions, torch.device("cpu")
        rows = pd.Index(stored.ids).get_indexer(pd.Index(ids))
        # Frozen features that were computed in half precision leave coarser answers than the file gives.
        coarse = run.config["model"].get("frozen") and run.metrics.hardware.get("precision") in HALF_TYPES
        if (rows >= 0).all() and not coarse:
            answers = stored.probabilities[rows]
        else:  # the checkpoint answers, as it does for a member from another fold
            answers = predict(model, model.prepare_inputs(torch.from_numpy(images), cpu, "32-true"), cpu)
        expected += weight * answers[:, [stored.classes.index(name) for name in first.classes]]
    found = np.array([exported.probabilities(image) for image in images])
    expected = apply_temperature(expected * favour, exported.description.temperature)
    return float(np.abs(found - expected).max()), len(ids)
