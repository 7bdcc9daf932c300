"""A data set to test finished runs on, and one run's answers on it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from fer.classes import match_classes
from fer.data.datamodule import DataModule
from fer.data.samples import Samples
from fer.data.seen import describe_samples, met_before
from fer.errors import FerError
from fer.evaluation.at_hand import reframed
from fer.evaluation.transfer import place_of
from fer.imaging.framing import Framing
from fer.models.base import Classifier, TableClassifier
from fer.runs.exposure import Exposure
from fer.runs.groups import data_of
from fer.runs.joining import split_name
from fer.runs.lineage import trained_on
from fer.runs.predictions import Predictions
from fer.runs.reader import Run
from fer.training.building import build
from fer.training.hardware import device_for
from fer.training.scores import predict


class UnfitError(FerError):
    """This run cannot be scored on this data, though others may."""


class RunElsewhere(Run):
    """Its predictions and its table of samples are those of the other data."""

    @cached_property
    def samples(self) -> pd.DataFrame | None:
        return self.recovered


@dataclass(frozen=True, eq=False)
class Reading:
    samples: Samples
    rows: np.ndarray  # its test split, or all of it if it has none
    has_test_split: bool
    table: pd.DataFrame
    inputs: dict[tuple[int, bool], np.ndarray] = field(default_factory=dict)  # by size, and whether grey

    def pictures(self, size: int, grey: bool) -> np.ndarray:
        images = self.samples.images
        assert images is not None
        if (size, grey) not in self.inputs:
            self.inputs[size, grey] = np.stack([reframed(images[row], size, grey) for row in self.rows])
        return self.inputs[size, grey]


@dataclass(eq=False)
class OtherData:
    name: str
    config: dict[str, Any]
    data_dir: Path
    read: dict[Framing | None, Reading] = field(default_factory=dict)  # by how its faces were cut
    seen: dict[object, np.ndarray] = field(default_factory=dict)  # by what was trained on

    def is_data_of(self, run: Run) -> bool:
        return place_of(run.config["data"]) == place_of(self.config)

    def reading_for(self, run: Run) -> Reading:
        # Enlarging a picture later would not bring its detail back.
        like = Framing.stored(run.metrics.framing) if run.metrics.framing and "size" in self.config else None
        if like not in self.read:
            # With a fold, no splits are made for data that has none.
            config = self.config | ({"size": like.size} if like else {})
            data = build(config, DataModule, data_dir=self.data_dir, fold=0)
            data.only_scored = True
            data.framed_like = like
            data.source()  # names what is missing
            samples = data.read()
            test = np.zeros(len(samples), dtype=bool) if samples.splits is None else samples.splits == "test"
            rows = np.flatnonzero((test if test.any() else True) & samples.usable)
            self.read[like] = Reading(samples, rows, bool(test.any()), describe_samples(samples))
        return self.read[like]

    def was_trained_on_by(self, run: Run) -> bool:
        """Known from the runs' records. Copies under another name are found by their content."""
        test = self.reading_for(run)
        own = Exposure.of(
            {"data": self.config | {"path": place_of(self.config).path}, "fold": None},
            test.samples.fingerprint,
        )
        history = (*run.metrics.lineage, Exposure.of(run.config, run.metrics.fingerprint))
        return not test.has_test_split and any(earlier.shares_samples_with(own) for earlier in history)

    def classes_for(self, run: Run) -> dict[str, str]:
        """From the run's names to this data's, for the classes that both have."""
        known, test = run.predictions.classes, self.reading_for(run)
        matched = match_classes(known, test.samples.classes)
        if len(matched) < 2 or not test.table["label"].iloc[test.rows].isin(matched.values()).any():
            raise UnfitError(
                f"The runs on {data_of(run)} know {', '.join(known)}, and {self.name} has "
                f"{', '.join(test.samples.classes)}. At least two classes must have the same name: rename "
                "them."
            )
        return matched

    def score(self, run: Run, model: Classifier) -> Run:
        if run.samples is None:
            raise UnfitError(
                f"{run.folder} is of format 1, so its own data is needed: if it has moved, give data_dir=."
            )
        if model.takes == "features" and "size" in self.config:  # so pictures need not be read to find it out
            raise self._lacks_inputs(run, model)
        if self.was_trained_on_by(run):
            raise UnfitError(f"The runs on {data_of(run)} were trained on these samples of {self.name}.")
        test, classes = self.reading_for(run), self.classes_for(run)
        labels = pd.Index(classes.values()).get_indexer(test.table["label"].iloc[test.rows])
        kept = np.flatnonzero(labels >= 0)
        answers = predict(model, torch.from_numpy(self._inputs(run, model)), device_for(model), kept)
        answers = answers[:, list(map(model.settings.classes.index, classes))].astype(np.float64) + 1e-30
        ids = test.samples.ids[test.rows]
        predictions = Predictions(
            tuple(classes.values()),
            ids[kept],
            np.full(len(kept), "test"),
            labels[kept],
            answers / answers.sum(axis=1, keepdims=True),
        )
        # Runs that start from nothing and share a split have trained on the same samples.
        key = run if run.metrics.lineage else (run.metrics.fingerprint, run.metrics.fold, split_name(run))
        if key not in self.seen:
            self.seen[key] = met_before(test.samples, test.rows, trained_on(run))
        seen = {*ids[self.seen[key]].tolist(), *(run.metrics.seen_test_ids if self.is_data_of(run) else ())}
        metrics = {
            "data": f"{run.metrics.data}_on_{self.config['name']}",
            "fingerprint": test.samples.fingerprint,
            "fold": None,
            "samples": {"val": 0, "test": len(kept)},
            "seen_test_ids": sorted(seen),
        }
        return RunElsewhere(
            run.folder, run.config, run.metrics.model_copy(update=metrics), predictions, test.table
        )

    def _inputs(self, run: Run, model: Classifier) -> np.ndarray:
        test, framing = self.reading_for(run), run.metrics.framing
        if model.takes == "images" and test.samples.images is not None and framing:
            return test.pictures(framing["size"], framing["grey"])
        features = test.samples.features
        if (
            isinstance(model, TableClassifier)
            and features is not None
            and features.shape[1] == model.settings.features
        ):
            return features[test.rows]
        raise self._lacks_inputs(run, model)

    def _lacks_inputs(self, run: Run, model: Classifier) -> UnfitError:
        return UnfitError(
            f"A model that takes {model.takes} as {data_of(run)} has them cannot read {self.name}."
        )
