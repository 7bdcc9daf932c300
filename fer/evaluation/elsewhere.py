"""Compares finished runs on data sets that they were not trained on, with classes matched by name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from fer.ensemble.members import Ensemble, Members
from fer.errors import USER_ERRORS, describe
from fer.evaluation.at_hand import DataAtHand
from fer.evaluation.ensembling import build_ensembles
from fer.evaluation.other_data import OtherData, UnfitError
from fer.evaluation.results import Comparison
from fer.evaluation.settings import EvaluationSettings
from fer.evaluation.transfer import Transfer, Trial, name_places, place_of
from fer.files import usual_data_dir
from fer.runs.groups import Group, Model
from fer.runs.reader import Run
from fer.training.building import load_model


@dataclass
class Scored:
    runs: dict[Run, Run] = field(default_factory=dict)  # from a run as it was trained
    faults: dict[str, None] = field(default_factory=dict)


def score_elsewhere(
    groups: Sequence[Group], configs: Sequence[dict[str, Any]], settings: EvaluationSettings, data: DataAtHand
) -> Transfer:
    """Open each checkpoint once. With `data=`, the last config is that data's, which gets ensembles too."""
    runs = [run for group in groups for run in group.runs]
    names = name_places(map(place_of, [*(run.config["data"] for run in runs), *configs]))
    targets = []
    for config in configs:
        stored = (run.config["data_dir"] for run in runs if run.config["data"] is config)
        folder = settings.data_dir or next((one for one in stored if Path(one).exists()), usual_data_dir())
        targets.append(OtherData(names[place_of(config)], config, Path(folder)))
    found = Transfer(names, [target.name for target in targets])
    for group in groups:
        scored: dict[OtherData, Scored] = defaultdict(Scored)
        for run in group.runs:
            if not (others := [one for one in targets if not _has_answers(run, one, settings)]):
                continue
            try:
                model = load_model(run, settings.trust)
            except USER_ERRORS as error:
                found.skipped.append(f"Skipped a run. {describe(error)}")
                continue
            for target in others:
                try:
                    scored[target].runs[run] = target.score(run, model)
                except UnfitError as error:
                    scored[target].faults[str(error)] = None
        for target, own in scored.items():
            found.left_out += [fault for fault in own.faults if fault not in found.left_out]
            if own.runs:
                asked = bool(settings.data) and target is targets[-1]
                found.trials.append(_trial(group, target, own.runs, settings if asked else None))
        found.homes.append(group)
    data.found |= {own.samples.fingerprint: own.samples for one in targets for own in one.read.values()}
    return found


def _has_answers(run: Run, target: OtherData, settings: EvaluationSettings) -> bool:
    """Whether the run's own predictions are its test on that data. `data=` asks to predict anew."""
    if settings.data is target.config or not target.is_data_of(run):
        return False
    return run.metrics.fold is None or not target.reading_for(run).has_test_split


def _trial(
    group: Group, target: OtherData, scored: dict[Run, Run], settings: EvaluationSettings | None
) -> Trial:
    """Ensembles keep the weights that they learnt at home, so these labels decide nothing."""

    def moved(model: Model) -> Model:
        """Here every fold sits the same test, so folds count as seeds do."""
        runs = enumerate(scored[run] for run in model.runs)
        return Model(
            model.name,
            [replace(run, metrics=run.metrics.model_copy(update={"seed": at})) for at, run in runs],
        )

    models = (Model(model.name, [run for run in model.runs if run in scored]) for model in group.models)
    home = Group(group.title, [model for model in models if model.runs])
    away = Group(f"Trained on {group.title}; tested on {target.name}", list(map(moved, home.models)))
    ensembles = [
        Ensemble(
            one.method,
            Members.join(away, list(map(moved, one.members.models))),
            {None: np.array([one.weights])},
        )
        for one in (build_ensembles(home, settings.ensemble, bool(settings.members))[0] if settings else ())
    ]
    test, matched = target.reading_for(home.runs[0]), target.classes_for(home.runs[0])
    counts = test.table["label"].iloc[test.rows].value_counts()
    which = "the data's test split" if test.has_test_split else "the data has no test split"
    notes = [f"Scored {away.test_samples:,} samples: {which}."]
    if renamed := [f"{theirs} as {ours}" for ours, theirs in matched.items() if ours != theirs]:
        notes.append(f"The runs know {', '.join(renamed)}.")
    if unknown := [
        f"{name} ({count:,})" for name, count in counts.sort_index().items() if name not in matched.values()
    ]:
        notes.append(f"The runs do not know these classes, whose samples are left out: {', '.join(unknown)}.")
    if absent := [name for name in home.runs[0].predictions.classes if name not in matched]:
        notes.append(
            f"The data lacks these classes, so they are removed from the answers: {', '.join(absent)}."
        )
    if home.folds != [None]:
        notes.append("Every fold's run sits this same test, so a model's folds count as its seeds.")
    return Trial(group, Comparison(away, ensembles, notes, home, target.name), asked=settings is not None)
