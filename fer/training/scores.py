"""A trained model's probabilities, and their scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torchmetrics.functional.classification import (
    multiclass_confusion_matrix,
    multiclass_f1_score,
    multiclass_recall,
)

from fer.errors import FerError
from fer.feedback import track
from fer.models.base import Classifier


@torch.no_grad()
def predict(
    model: Classifier, inputs: Tensor, device: torch.device, rows: np.ndarray | None = None
) -> np.ndarray:
    """Predict in full precision, so that the checkpoint gives the same answers on any machine."""
    model.to(device).eval()
    # Rows are gathered a batch at a time, as the inputs may be mapped, and larger than memory.
    positions = torch.arange(len(inputs)) if rows is None else torch.from_numpy(rows)
    batches = positions.split(min(model.settings.batch_size or 64, 64))
    parts = [
        model.probabilities(inputs.index_select(0, batch).to(device))
        for batch in track(batches, "Predicting", len(batches))
    ]
    probabilities = torch.cat(parts).cpu().numpy()
    if not np.isfinite(probabilities).all():
        raise FerError("The trained model's output is NaN. Lower model.lr, or use trainer.precision=32.")
    return probabilities


def score(probabilities: np.ndarray, labels: np.ndarray, classes: Sequence[str]) -> dict[str, Any]:
    """A class with no samples has no recall. It counts in macro F1 only if it was predicted."""
    answers = (torch.tensor(probabilities.argmax(axis=1)), torch.tensor(labels), len(classes))
    confusion = multiclass_confusion_matrix(*answers)
    recalls = multiclass_recall(*answers, average=None).tolist()
    return {
        "accuracy": confusion.trace().item() / len(labels),
        "macro_f1": multiclass_f1_score(*answers).item(),
        "recall": {name: recalls[row] if confusion[row].any() else None for row, name in enumerate(classes)},
        "confusion": confusion.tolist(),
    }
