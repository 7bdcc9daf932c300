"""The shipped model on a group's test samples, which shows whether training helped."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fer.analysis.scores import Standing
from fer.classes import match_classes
from fer.data.seen import met_before
from fer.evaluation.at_hand import DataAtHand, reframed
from fer.evaluation.results import Comparison
from fer.evaluation.wording import listed
from fer.feedback import track
from fer.inference.model import SHIPPED, ExportedModel
from fer.parallel import map_in_order
from fer.runs.groups import Model
from fer.runs.reader import Run
from fer.runs.summary import Summary, spread_over
from fer.training.warm_start import shipped_samples

NAME = "shipped, untrained"


def with_shipped(comparison: Comparison, data: DataAtHand) -> Comparison:
    """Only on real faces, of which it knows at least two classes. It joins no ranking, test or ensemble."""
    group = comparison.group
    whole = (model for model in group.models if not group.missing_folds(model))
    like = next((model for model in whole if _has_real_faces(model.runs[0], data)), None)
    if not like or not (samples := data.samples(like.runs[0])):
        return comparison
    network, classes = ExportedModel.read(SHIPPED), group.runs[0].predictions.classes
    about = network.description
    if len(matched := match_classes(classes, about.classes)) < 2:
        return comparison
    firsts = [like.runs_on(fold)[0] for fold in group.folds]
    rows = pd.Index(samples.ids).get_indexer(
        pd.Index(np.concatenate([like.tests[run].ids for run in firsts]))
    )
    seen = samples.ids[rows[met_before(samples, rows, shipped_samples())]].tolist()
    if 2 * len(seen) > len(rows):
        note = "The shipped model has no row, as it was trained on most of these test samples."
        return replace(comparison, notes=[*comparison.notes, note])

    def answer(image: np.ndarray) -> np.ndarray:
        own = network.probabilities(reframed(image, about.size, about.grey))
        known = np.array(
            [own[about.classes.index(matched[name])] + 1e-30 if name in matched else 0 for name in classes]
        )
        return known / known.sum()

    runs = []
    for run in firsts:
        faces = data.pictures(run, like.tests[run].ids)
        assert faces is not None
        answers = np.array(list(track(map_in_order(answer, faces), "Scoring the shipped model", len(faces))))
        metrics = run.metrics.model_copy(update={"seen_test_ids": seen, "seed": 0})
        runs.append(
            replace(run, metrics=metrics, predictions=replace(like.tests[run], probabilities=answers))
        )
    unknown = [name for name in classes if name not in matched]
    notes = (
        [f"The shipped model does not know {listed(unknown)}, so it gets those samples wrong."]
        if unknown
        else []
    )
    standing = Standing.of(Summary.of(Model(NAME, runs), spread_over(group)), group)
    return replace(comparison, shipped=standing, notes=[*comparison.notes, *notes])


def _has_real_faces(run: Run, data: DataAtHand) -> bool:
    if run.metrics.data.endswith("synthetic") or not (samples := data.samples(run)):
        return False
    return samples.framing is not None and samples.framing.crop is not None  # not a table, nor whole scenes
