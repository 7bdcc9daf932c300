"""The shipped model on a group's test samples, which shows whether training helped."""

import itertools
from collections.abc import Callable
from concurrent.futures import Executor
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
from fer.runs.groups import Model
from fer.runs.reader import Run
from fer.runs.summary import Summary, spread_over
from fer.training.warm_start import shipped_samples

NAME = "shipped, as it comes"
FACES_AT_ONCE = 64


def score_shipped(comparison: Comparison, data: DataAtHand, pool: Executor) -> Callable[[], Comparison]:
    """Set the pool to work, and return what waits for it and adds the shipped model to the comparison.

    Only on real faces, of which it knows at least two classes. It joins no ranking, test or ensemble.
    """
    group = comparison.group
    whole = (model for model in group.models if not group.missing_folds(model))
    like = next((model for model in whole if _has_real_faces(model.runs[0], data)), None)
    if not like or not (samples := data.samples(like.runs[0])):
        return lambda: comparison
    network, classes = ExportedModel.read(SHIPPED), group.runs[0].predictions.classes
    about = network.description
    if len(matched := match_classes(classes, about.classes)) < 2:
        return lambda: comparison
    firsts = [like.runs_on(fold)[0] for fold in group.folds]
    rows = pd.Index(samples.ids).get_indexer(
        pd.Index(np.concatenate([like.tests[run].ids for run in firsts]))
    )
    seen = samples.ids[rows[met_before(samples, rows, shipped_samples())]].tolist()
    if 2 * len(seen) > len(rows):
        note = "The shipped model has no row, as it was trained on most of these test samples."
        return lambda: replace(comparison, notes=[*comparison.notes, note])
    assert samples.images is not None
    faces = (reframed(samples.images[row], about.size, about.grey) for row in rows)
    batches = itertools.batched(faces, FACES_AT_ONCE, strict=False)
    pending = [pool.submit(network.probabilities_of_many, np.stack(batch)) for batch in batches]

    def finished() -> Comparison:
        own = np.concatenate(
            [one.result() for one in track(pending, "Scoring the shipped model", len(pending))]
        )
        known = np.zeros((len(own), len(classes)))
        for ours, theirs in matched.items():
            known[:, classes.index(ours)] = own[:, about.classes.index(theirs)] + 1e-30
        ends = np.cumsum([len(like.tests[run]) for run in firsts])
        runs = [
            replace(
                run,
                metrics=run.metrics.model_copy(update={"seen_test_ids": seen, "seed": 0}),
                predictions=replace(like.tests[run], probabilities=part / part.sum(axis=1, keepdims=True)),
            )
            for run, part in zip(firsts, np.split(known, ends[:-1]), strict=True)
        ]
        notes = list(comparison.notes)
        if unknown := [name for name in classes if name not in matched]:
            notes.append(
                f"The shipped model does not know {listed(unknown)}, so it gets those samples wrong."
            )
        standing = Standing.of(Summary.of(Model(NAME, runs), spread_over(group)), group)
        return replace(comparison, shipped=standing, notes=notes)

    return finished


def _has_real_faces(run: Run, data: DataAtHand) -> bool:
    if run.metrics.data.endswith("synthetic") or not (samples := data.samples(run)):
        return False
    return samples.framing is not None and samples.framing.crop is not None  # not a table, nor whole scenes
