"""What an evaluation finds for one group of runs."""

import shlex
from dataclasses import dataclass, field, replace
from typing import Any

from fer.ensemble.average import MOST_SUBSET_MEMBERS, average, subsets
from fer.ensemble.members import Ensemble, Members
from fer.errors import FerError
from fer.formatting import percent
from fer.memory import large_imports
from fer.runs.groups import Group
from fer.runs.summary import Summary, summarise


@dataclass
class GroupResult:
    group: Group
    summaries: list[Summary]
    ensembles: list[Ensemble] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def model_rows(self) -> list[dict[str, str]]:
        return [summary.row() for summary in self.summaries]

    def ensemble_rows(self) -> list[dict[str, str]]:
        rows = []
        for ensemble in self.ensembles:
            row = {
                "Members": " + ".join(ensemble.names),
                "Method": ensemble.method,
                "Weights": ", ".join(f"{weight:.3f}" for weight in ensemble.weights),
            }
            if self.group.has_validation:
                row["Val %"] = percent(*ensemble.accuracy("val"))
            row["Test %"] = percent(*ensemble.accuracy("test"))
            rows.append(row | {"Unseen test %": percent(*ensemble.unseen_accuracy())})
        return rows


def evaluate_group(group: Group, method: str, options: dict[str, Any], members_named: bool) -> GroupResult:
    """Members that the user named must all join. Otherwise those that cannot are left out, with a note."""
    result = GroupResult(group, summarise(group))
    if method == "none":
        return result
    if not members_named:
        for model in group.models:
            if missing := group.missing_folds(model):
                result.notes.append(
                    f"{model.name} lacks {missing}, so it joins no ensemble. Train it there too."
                )
        group = replace(group, models=[model for model in group.models if not group.missing_folds(model)])
    elif len(group.models) == 1:  # the user has named one model's runs, so its seeds are the members
        group = replace(group, models=group.models[0].by_seed())
    if len(group.models) < 2:
        result.notes.append(f"An ensemble needs two models. {_what_to_train(result.group)}")
        return result
    members = Members.join(group)
    if method == "weighted" and not group.has_validation and len(group.folds) < 2:
        result.notes.append(
            "Learning weights needs a validation set or a second fold, so this is the plain average. "
            "Train the members with -m fold=0,1,2,3,4."
        )
        method = "average"
    if method == "subsets" and len(group.models) > MOST_SUBSET_MEMBERS:
        result.notes.append(
            f"ensemble=subsets takes at most {MOST_SUBSET_MEMBERS} members, so this is the average of all. "
            "Choose some with members=[...]."
        )
        method = "average"
    ensembles = _build(members, method, options)
    result.ensembles = sorted(ensembles, key=lambda ensemble: -(ensemble.accuracy("val").mean or 0))
    return result


def _build(members: Members, method: str, options: dict[str, Any]) -> list[Ensemble]:
    if method == "average":
        return [average(members)]
    if method == "subsets":
        return subsets(members)
    if method == "weighted":
        with large_imports():
            from fer.ensemble.weighted import weighted  # imports PyTorch, which the others do without

        return [weighted(members, **options)]
    raise FerError(f"ensemble.method={method} is not valid. Use weighted, average, subsets or none.")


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
