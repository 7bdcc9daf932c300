"""The whole answer as one ONNX graph: from bytes to calibrated probabilities."""

import math
import warnings
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn
from torch.nn import functional as F

from fer.errors import FerError
from fer.inference.model import EMBEDDING, INPUT, METADATA_KEY, OUTPUT, Description
from fer.models.image import ImageClassifier
from fer.quiet import quiet_loggers

FEWEST_HALVED = 4096  # values in a tensor; smaller ones save little, and may be constants that must be exact


class Voter(nn.Module):
    """One run's weighted answer, from images of its data's size."""

    def __init__(self, model: ImageClassifier, weight: float, classes: Sequence[str], side: int) -> None:
        super().__init__()
        self.model, self.weight = model, weight
        self.columns = [model.settings.classes.index(name) for name in classes]
        # ONNX's smoothing differs from PyTorch's, so training's shrinking is written out as a matrix.
        self.shrinks = nn.ParameterList()
        for size in (model.settings.input_size, model.size):  # the second is less if it stopped while growing
            if size < side:
                identity = torch.eye(side)[None, None]
                self.shrinks.append(
                    F.interpolate(identity, (side, size), mode="bilinear", antialias=True)[0, 0]
                )
                side = size

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        for shrink in self.shrinks:
            pixels = (shrink.T @ (pixels @ shrink)).round()
        probabilities, embedding = self.model.answer(pixels)
        return self.weight * probabilities[:, self.columns], embedding


class Answer(nn.Module):
    favour: Tensor  # a factor for each class

    def __init__(self, voters: Sequence[Voter], temperature: float, favour: np.ndarray) -> None:
        super().__init__()
        self.voters, self.temperature = nn.ModuleList(voters), temperature
        self.register_buffer("favour", torch.tensor(favour, dtype=torch.float32))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        votes, embeddings = zip(*(voter(pixels.float()) for voter in self.voters), strict=True)
        logs = (torch.stack(votes).sum(dim=0) * self.favour).clamp(min=1e-12).log()
        return (logs / self.temperature).softmax(dim=1), torch.cat(embeddings, dim=1)


def to_onnx(voters: Sequence[Voter], description: Description, favour: np.ndarray, half: bool) -> bytes:
    example = torch.zeros(
        2, 1 if description.grey else 3, description.size, description.size, dtype=torch.uint8
    )
    try:
        with warnings.catch_warnings(action="ignore"), quiet_loggers("torch.onnx", "onnxscript", "onnx_ir"):
            program = torch.onnx.export(
                Answer(voters, description.temperature, favour).eval(),
                (example,),
                input_names=[INPUT],
                output_names=[OUTPUT, EMBEDDING],
                dynamic_shapes=({0: "faces"},),
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().splitlines()[0][:200]
        raise FerError(f"ONNX cannot express this network ({cause}). Export another model.") from error
    assert program is not None
    ClearMetadataAndDocStringPass()(program.model)  # each node holds a stack trace, with the user's paths
    program.model.metadata_props[METADATA_KEY] = description.to_json()
    model = program.model_proto
    if half:
        _store_in_half_precision(model.graph)
    return model.SerializeToString()


def _store_in_half_precision(graph: onnx.GraphProto) -> None:
    """The runtime turns the weights back as it loads them, so it computes as before."""
    for weights in graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and math.prod(weights.dims) > FEWEST_HALVED:
            name, values = weights.name, numpy_helper.to_array(weights).astype("float16")
            weights.CopyFrom(numpy_helper.from_array(values, f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
