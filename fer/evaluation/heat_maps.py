"""Grad-CAM for every image model, on the same faces."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from fer.analysis.attention import MAP_SIDE, Attention, faces_all_get_right, overlap
from fer.analysis.gradcam import choose_layer, grad_cam, map_sides, rectify_before_pooling
from fer.errors import USER_ERRORS, FerError, describe
from fer.evaluation.at_hand import DataAtHand
from fer.evaluation.settings import ReportSettings
from fer.models.base import Classifier
from fer.runs.groups import Model
from fer.training.building import load_model


@dataclass
class HeatMaps:
    labels: list[str]  # each face's class
    attention: dict[str, Attention] = field(default_factory=dict)  # by a model's name
    # For two models, the overlap of their maps on the same face and on different faces.
    overlaps: dict[tuple[str, str], tuple[float | None, float | None]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, models: Sequence[Model], data: DataAtHand, settings: ReportSettings) -> HeatMaps:
        fold = max(models[0].folds, key=lambda fold: sum(fold in model.folds for model in models))
        runs = {model: model.runs_on(fold)[0] for model in models if fold in model.folds}
        tests = [model.tests[run] for model, run in runs.items()]
        rows = faces_all_get_right(tests, settings.gradcam_faces)
        found = cls([tests[0].classes[label] for label in tests[0].labels[rows]])
        found.notes += [f"{m.name} lacks fold {fold}, so it is left out." for m in models if m not in runs]
        if not len(rows):
            found.notes.append(
                "There is no test face that all of these models get right. Name fewer with members=."
            )
            return found
        for model, run in runs.items():
            try:
                classifier = load_model(run, data.trust)
            except (*USER_ERRORS, KeyError, RuntimeError) as error:
                cause = (
                    describe(error)
                    if isinstance(error, USER_ERRORS)
                    else f"{run.folder} has another's weights."
                )
                found.faults.append(f"{model.name} has no Grad-CAM. {cause}")
                continue
            layer = next((settings.layers[name] for name in model.aliases if name in settings.layers), None)
            faces = data.pictures(run, model.tests[run].ids[rows])
            assert faces is not None
            labels = torch.tensor(list(map(classifier.settings.classes.index, tests[0].classes)))[
                tests[0].labels[rows]
            ]
            if attention := _attend(classifier, model.name, layer, faces, labels):
                found.attention[model.name] = attention
            else:
                found.notes.append(
                    f"{model.name} has no layer that is laid out over the picture, so it has no maps."
                )
        for (first, one), (second, other) in itertools.combinations(found.attention.items(), 2):
            if np.array_equal(one.faces, other.faces):  # a frame's map says nothing of its cropped face's
                shifted = np.roll(other.areas, 1, axis=0)
                found.overlaps[first, second] = overlap(one.areas, other.areas), overlap(one.areas, shifted)
        return found


def _attend(
    model: Classifier, name: str, layer: str | None, faces: np.ndarray, labels: torch.Tensor
) -> Attention | None:
    network, pixels = model.requires_grad_(False).network, torch.from_numpy(faces)
    rectify_before_pooling(network)
    sides = map_sides(model, network, pixels)
    if layer is not None and sides.get(layer, 1) == 1:
        choices = ", ".join(one for one, side in sides.items() if side > 1)
        raise FerError(f"report.layers: {name} has no maps at {layer}. Choose from {choices}.")
    if not (layer := layer or choose_layer(model, network, pixels, sides)):
        return None
    return Attention(layer, sides[layer], faces, grad_cam(model, network, layer, pixels, labels, MAP_SIDE))
