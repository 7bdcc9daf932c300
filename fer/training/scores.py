"""A trained model's probabilities, and their scores."""

import timeit
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from fer.errors import FerError
from fer.feedback import track
from fer.models.base import Classifier
from fer.runs.predictions import Predictions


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


def score(predictions: Predictions) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    for split in ("val", "test"):
        if len(part := predictions.only(split)):
            scores |= {
                f"{split}_accuracy": part.accuracy,
                f"{split}_uar": part.uar,
                f"{split}_macro_f1": part.macro_f1,
                f"{split}_recall": dict(zip(part.classes, part.recalls, strict=True)),
                f"{split}_confusion": part.confusion.tolist(),
            }
    return scores


@torch.no_grad()
def cost_of_one(model: Classifier, example: Tensor) -> dict[str, Any]:
    """The multiply-adds and the seconds that one sample's answer takes, with all of its views."""
    seconds = min(timeit.repeat(lambda: model.probabilities(example).cpu(), number=1, repeat=4))
    if not model.learns_by_gradient:  # the counter knows layers, and not a closed form's steps
        return {"predict_seconds": seconds}
    with FlopCounterMode(display=False) as counter:
        model.probabilities(example)
    return {"predict_seconds": seconds, "operations": counter.get_total_flops() // 2}
