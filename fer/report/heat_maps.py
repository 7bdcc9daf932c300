"""Grad-CAM for every convolutional model, side by side."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from fer.analysis.attention import HOT, MAP_SIDE, Attention, faces_all_get_right, overlap
from fer.analysis.gradcam import (
    feature_maps,
    grad_cam,
    is_transformer,
    last_convolution,
    rectify_before_pooling,
)
from fer.analysis.held_out import one_run_a_fold
from fer.errors import USER_ERRORS, FerError, describe
from fer.models.base import Classifier
from fer.report.blocks import Block, Cell, Figure, Gallery, Missing, Section, Table, percentage
from fer.report.pictures import face, heated, png
from fer.report.sources import ReportSettings, Source
from fer.runs.groups import Model
from fer.training.building import load_model

TITLE = "Grad-CAM"
FACES_SHOWN = 7
COARSE = 4  # cells a side, up to which a map says little about where


def heat_maps(
    models: Sequence[Model], source: Source, settings: ReportSettings, trust: Sequence[str]
) -> Section:
    fold = max(models[0].folds, key=lambda fold: sum(fold in model.folds for model in models))
    runs = {model: one_run_a_fold(model)[fold] for model in models if fold in model.folds}
    notes: list[Block] = [f"{m.name} lacks fold {fold}, so it is left out." for m in models if m not in runs]
    like = runs[models[0]]
    tests = [replace(model, runs=[run]).predictions(fold, like).only("test") for model, run in runs.items()]
    ids = faces_all_get_right(tests, settings.gradcam_faces)
    images = source.images(ids)
    if images is None or not len(ids):
        none = "There is no test face that all of these models get right. Name fewer with members=."
        return Section(TITLE, [*notes, none])
    label_of = dict(zip(tests[0].ids, tests[0].labels.tolist(), strict=True))
    labels = [label_of[name] for name in ids]
    found = {}
    for model, run in runs.items():
        try:
            classifier = load_model(run, trust)
        except (*USER_ERRORS, KeyError, RuntimeError) as error:
            cause = (
                describe(error) if isinstance(error, USER_ERRORS) else f"{run.folder} has another's weights."
            )
            notes.append(Missing(f"{model.name} has no Grad-CAM. {cause}"))
            continue
        layer = settings.layers.get(model.name, settings.layers.get(run.metrics.model))
        if attention := _attend(classifier, model.name, layer, images, labels):
            found[model.name] = attention
        else:
            notes.append(f"{model.name} is not convolutional, so it has no maps.")
    if not found:
        return Section(TITLE, notes)
    lead = (
        f"For the true class, on {len(ids)} test faces that all of these models get right. Song claims that "
        "a shallow network draws on wide areas and the mouth, VGG-Face on small ones such as the eyes, "
        "and that they seldom overlap."
    )
    names = [tests[0].classes[label] for label in labels]
    return Section(TITLE, [lead, *_pictures(found, images, names), *_measures(found), *notes])


def _attend(
    model: Classifier, name: str, layer: str | None, images: np.ndarray, labels: list[int]
) -> Attention | None:
    if is_transformer(model.network):
        return None
    rectify_before_pooling(model.network)
    pixels = torch.from_numpy(images)
    shapes = feature_maps(model.requires_grad_(False), model.network, pixels)
    if layer is not None and layer not in shapes:
        raise FerError(f"report.layers: {name} has no maps at {layer}. Choose from {', '.join(shapes)}.")
    if not (layer := layer or last_convolution(model.network, shapes)):
        return None
    maps = grad_cam(model, model.network.get_submodule(layer), pixels, torch.tensor(labels), MAP_SIDE)
    return Attention(layer, (shapes[layer][1], shapes[layer][2]), maps)


def _pictures(found: dict[str, Attention], images: np.ndarray, labels: list[str]) -> list[Block]:
    shown = images[:FACES_SHOWN]
    rows = [[face(image) for image in shown]]
    rows += [list(map(heated, shown, attention.maps, strict=False)) for attention in found.values()]
    pictures = [(png(tile), label) for tile, label in zip(rows[0], labels, strict=False)]
    strips = [
        Figure(f"Grad-CAM of {name}", png(np.hstack(row)), "png")
        for name, row in zip(found, rows[1:], strict=True)
    ]
    return [Gallery("Faces", pictures, strip=True), *strips]


def _measures(found: dict[str, Attention]) -> list[Block]:
    widths: list[dict[str, Cell]] = [
        {
            "Model": name,
            "Layer": one.layer,
            "Cells": "×".join(map(str, one.cells)),
            "Width %": percentage(one.width, 1),
            "Lower half %": percentage(one.lower_half, 1),
            "Empty maps": one.empty,
        }
        for name, one in found.items()
    ]
    caption = (
        f"Width is the share of the picture above {HOT:.0%} of the map's peak. Lower half is the share of "
        "that area below the middle: the mouth's side, not the eyes'. Empty maps are left out."
    )
    blocks: list[Block] = [Table.of("Width of the maps", widths, caption)]
    if coarse := [name for name, one in found.items() if max(one.cells) <= COARSE]:
        blocks.append(
            f"The maps of {', '.join(coarse)} are only a few cells wide, so their shape owes more to "
            "enlargement than to the face. Choose an earlier layer with +report.layers.MODEL=LAYER."
        )
    overlaps: list[dict[str, Cell]] = [
        {
            "First": first,
            "Second": second,
            "Same face %": percentage(overlap(one.areas, other.areas), 1),
            "Different faces %": percentage(overlap(one.areas, np.roll(other.areas, 1, axis=0)), 1),
        }
        for (first, one), (second, other) in itertools.combinations(found.items(), 2)
    ]
    if overlaps:
        caption = "Intersection over union of those areas. Different faces show what overlaps by habit alone."
        blocks.append(Table.of("Overlap of the maps", overlaps, caption))
    return blocks
