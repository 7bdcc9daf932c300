"""The ensembles of a group: the ones that were asked for, and every subset for comparison."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fer.analysis.diversity import Gain, rank_correlation
from fer.ensemble.average import MOST_SUBSET_MEMBERS, average, subsets
from fer.ensemble.members import Ensemble, Members
from fer.errors import FerError
from fer.memory import large_imports
from fer.runs.fitting_plan import fitting_plans
from fer.runs.groups import Group, Model

METHODS = ("weighted", "average", "subsets", "none")


def build_ensembles(group: Group, settings: dict[str, Any], named: bool) -> tuple[list[Ensemble], list[str]]:
    """Return them best on validation first, with notes. Members that the user has `named` must all join."""
    options, models, notes = dict(settings), group.models, []
    if (method := options.pop("method")) not in METHODS:
        raise FerError(f"ensemble.method={method} is not valid. Use one of {', '.join(METHODS)}.")
    if method == "none":
        return [], []
    if not named:
        lacking = {model: folds for model in models if (folds := group.missing_folds(model))}
        notes += [f"{model.name} lacks {folds}, so it joins no ensemble." for model, folds in lacking.items()]
        models = [model for model in models if model not in lacking]
    if len(models) == 1 and not models[0].deterministic:  # then its seeds are the members
        models = [seed for seed in models[0].by_seed() if named or not group.missing_folds(seed)]
    if len(models) < 2:
        return [], [*notes, f"An ensemble needs two models or two seeds. {_what_to_train(group)}"]
    members = Members.join(group, models)
    if method == "weighted":
        if learned := _learned(group, members, options):
            return [learned], notes
        notes.append("There are no validation samples to learn weights on, so this is the plain average.")
    elif method == "subsets":
        if len(models) <= MOST_SUBSET_MEMBERS:
            return sorted(subsets(members), key=_worse_on_validation), notes
        notes.append(
            f"ensemble=subsets takes at most {MOST_SUBSET_MEMBERS} members, so this is the average of all. "
            "Choose some with members=[...]."
        )
    return [average(members)], notes


@dataclass(frozen=True)
class EnsembleSurvey:
    learned: Ensemble | None
    gains: list[Gain]  # of those with all members, then of the subsets, the best on validation first
    averages: list[Gain]  # of every subset of the first MOST_SUBSET_MEMBERS members
    correlations: dict[str, float | None]  # of disagreement with the gain on the `mean` and `best` member

    @classmethod
    def of(cls, group: Group, asked: Sequence[Ensemble], preferred: Sequence[Model]) -> EnsembleSurvey:
        """`preferred` orders the models, for when there are too many to take every subset."""
        widest = max(asked, key=lambda ensemble: len(ensemble.names))
        members = widest.members
        learned = widest if widest.method == "weighted" else _learned(group, members, {})
        whole = [learned] if learned else []
        if len(members.models) > MOST_SUBSET_MEMBERS:
            whole.append(average(members))
            ranked = [model for model in preferred if model in members.models] or members.models
            members = members.subset(list(map(members.models.index, ranked[:MOST_SUBSET_MEMBERS])))
        first, *others = averages = list(map(Gain.of, subsets(members)))
        others.sort(key=lambda gain: _worse_on_validation(gain.ensemble))
        disagreements = [gain.disagreement for gain in averages]
        correlations = {
            member: rank_correlation(disagreements, [gain.over[member] for gain in averages])
            for member in first.over
        }
        return cls(learned, [*map(Gain.of, whole), first, *others], averages, correlations)


def _worse_on_validation(ensemble: Ensemble) -> float:
    return -(ensemble.scores["val_accuracy"] or 0)


def _learned(group: Group, members: Members, options: dict[str, Any]) -> Ensemble | None:
    if not (plans := fitting_plans(group)):
        return None
    with large_imports():
        from fer.ensemble.weighted import weighted  # imports PyTorch, which the averages do without

    return weighted(members, plans, **options)


def _what_to_train(group: Group) -> str:
    config, trained = group.runs[0].config, {run.metrics.model for run in group.runs}
    choices = ("mlc", "mlp") if trained & {"mlc", "mlp", "svm"} else ("shallow_cnn", "resnet_mini")
    model = next((name for name in choices if name not in trained), "MODEL")
    usual = {"path": None, "split": "random", "split_seed": 0, "validation": False}
    data = {key: value for key, value in config["data"].items() if key not in ("name", "_target_")}
    settings = {f"data.{key}": value for key, value in data.items() if usual.get(key) != value}
    if config.get("output_dir") != "outputs":
        settings["output_dir"] = group.runs[0].folder.parent
    words = [
        f"model={model}",
        f"data={group.runs[0].metrics.data}",
        *(f"{k}={v}" for k, v in settings.items()),
    ]
    if group.folds != [None]:
        words = ["-m", *words, f"fold={','.join(map(str, group.folds))}"]
    return f"Train another on the same data, as in: fer train {shlex.join(words)}"
