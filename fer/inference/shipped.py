"""The model inside the wheel, as a start for training."""

import json
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent
NETWORK = "voters.0.model.network."


def shipped_weights() -> tuple[dict[str, np.ndarray], list[str]]:
    """Its network's tensors by name, and its classes. An export keeps the names of the checkpoint."""
    import onnx  # prediction does without it

    model = onnx.load(FOLDER / "shipped.onnx")
    weights = {
        tensor.name.removeprefix(NETWORK).removesuffix(".half"): onnx.numpy_helper.to_array(tensor).copy()
        for tensor in model.graph.initializer
        if tensor.name.startswith(NETWORK)
    }
    return weights, json.loads(model.metadata_props[0].value)["classes"]


def shipped_signatures() -> list[str]:
    """Those of FER-2013's training faces, so that a copy of one counts as seen under any name."""
    return [row.tobytes().hex() for row in np.load(FOLDER / "shipped_faces.npy")]
