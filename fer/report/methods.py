"""The methods paragraphs: data, splits, recipes, seeds, statistics and versions, as the runs record them."""

from fer.data.splits import FOLDS
from fer.evaluation.results import Comparison
from fer.evaluation.verdict import what_counts_as_seen
from fer.evaluation.wording import counted, listed
from fer.report.blocks import Prose, Section, Statement
from fer.report.ensembles import fitted_on
from fer.report.recipes import SHIPPED, hardware_of, recipe
from fer.runs.groups import Group, data_of

DATA = {
    "fer2013": ("FER-2013", ["goodfellow2013"]),
    "ferplus": ("FER-2013 with the labels of FER+", ["goodfellow2013", "barsoum2016"]),
    "rafdb": ("RAF-DB", ["li2017"]),
    "affectnet": ("AffectNet", ["mollahosseini2019"]),
    "sfew_pca": ("SFEW's table of principal components", ["dhall2011"]),
    "sfew_images": ("SFEW's whole frames", ["dhall2011"]),
    "sfew_faces": ("the faces that YuNet finds in SFEW's frames", ["dhall2011", "wu2023"]),
    "synthetic": ("generated faces", []),
}
WITH_OWN_SPLITS = ("fer2013", "ferplus", "rafdb", "affectnet", "synthetic")
LIBRARIES = {"ferlab": "ferlab", "python": "Python", "torch": "PyTorch", "pytorch-lightning": "Lightning"}


def methods(comparison: Comparison, heat_maps: bool) -> Section:
    group = comparison.home or comparison.group
    data = [*_data(group), *_splits(group)]
    if comparison.home:
        name, cites = data_called(comparison.tested_on)
        data.append(
            Statement(
                f"The trained models are tested on {comparison.group.test_samples:,} samples of {name}", cites
            )
        )
    recipes = [recipe(name, variants) for name, variants in group.families.items()]
    if len(set(map(data_of, group.runs))) > 1:
        for said, variants in zip(recipes, group.families.values(), strict=True):
            forms = dict.fromkeys(data_called(data_of(model.runs[0]))[0] for model in variants)
            said.insert(1, Statement(f"It reads {listed(forms, 'or')}"))
    grad_cam = [Statement("Heat maps are drawn by Grad-CAM", ["selvaraju2017"])] * heat_maps
    closing = [*_scoring(comparison, group), *grad_cam, _software(group)]
    return Section("Methods", [Prose("Methods", [data, *recipes, closing])])


def data_called(name: str) -> tuple[str, list[str]]:
    return DATA.get(name, (f"the {name}" if name.startswith("folder ") else name, []))


def _data(group: Group) -> list[Statement]:
    names, cites = zip(*map(data_called, dict.fromkeys(map(data_of, group.runs))), strict=True)
    classes = group.runs[0].predictions.classes
    sentence = f"We use {listed(names)}, with {len(classes)} classes: {listed(classes)}"
    return [Statement(sentence, list(dict.fromkeys(key for own in cites for key in own)))]


def _splits(group: Group) -> list[Statement]:
    run = group.runs[0]

    def size(split: str) -> str:
        counts = sorted({own.metrics.samples[split] for own in group.runs})
        return f"{counts[0]:,} to " * bool(counts[1:]) + f"{counts[-1]:,}"

    if group.folds == [None]:
        sets = [
            f"{size('train')} training",
            *[f"{size('val')} validation"] * group.has_validation,
            f"{group.test_samples:,} test",
        ]
        said = [f"The split has {listed(sets)} samples"]
        if run.metrics.data in ("rafdb", "affectnet") and group.has_validation:
            said.append("The validation samples are taken out of the published training set")
    else:
        data = run.config["data"]
        kind = (
            "random folds"
            if data.get("split") == "random"
            else f"folds that keep each {data.get('split')} whole"
        )
        where = " of the training split" * (run.metrics.data in WITH_OWN_SPLITS)
        tested = (
            "all of them"
            if len(group.folds) == FOLDS
            else f"fold{'s' * bool(group.folds[1:])} {listed(group.folds)}"
        )
        said = [
            f"We cross-validate on {FOLDS} stratified {kind}{where} (split seed "
            f"{data.get('split_seed', 0)}), "
            f"and test on {tested}: {group.test_samples:,} samples",
            f"Each run trains on {size('train')} samples"
            + f" and validates on {size('val')}" * group.has_validation,
        ]
    return list(map(Statement, said))


def _scoring(comparison: Comparison, trained: Group) -> list[Statement]:
    said, group = [], comparison.group
    if not all(model.deterministic for model in group.models):
        said.append(Statement(f"Networks are scored at {_chosen_epoch(trained)}"))
    said.append(Statement("We report accuracy and the unweighted average recall (UAR)"))
    if any(one.seen for one in comparison.standings):
        said.append(
            Statement(
                f"Unseen accuracy leaves out the test samples with {what_counts_as_seen(group)} in training"
            )
        )
    unit = group.clusters.unit
    by_unit = f", with each {unit} as a unit" if unit else ""
    said.append(Statement(f"Intervals are Wilson's{by_unit}", ["wilson1927"]))
    seeded = [one.p_seeds is not None for one in comparison.differences]
    if any(seeded):
        text = (
            f"Models with several {comparison.repeats} are compared by Welch's t-test, on the variance "
            f"between {comparison.repeats} plus that between test samples"
        )
        said.append(Statement(text, ["welch1947"]))
    if not all(seeded):
        text = f"{'Other models' if any(seeded) else 'Models'} are compared by McNemar's exact test{by_unit}"
        said.append(Statement(text, ["mcnemar1947"]))
    if seeded[1:]:
        said.append(Statement("Holm's method corrects for the number of pairs", ["holm1979"]))
    if comparison.ensembles and comparison.ensembles[0].method == "weighted":
        said.append(Statement(f"The weighted ensemble's weights minimise the log loss {fitted_on(trained)}"))
    return said


def _chosen_epoch(group: Group) -> str:
    if not group.has_validation or group.folds != [None]:  # under folds, validation picks no epoch
        return "the last epoch"
    networks = [model for model in group.models if not model.deterministic]
    by_loss = [model.settings.get("model._target_") == SHIPPED for model in networks]
    best = "lowest validation loss" if all(by_loss) else "best validation accuracy"
    if any(by_loss) and not all(by_loss):
        best += " (or the lowest loss, if they start from the shipped model)"
    trainers = (run.config["trainer"] for model in networks for run in model.runs)
    gaps = sorted({one.get("check_val_every_n_epoch") or 1 for one in trainers})
    return f"the epoch with the {best}" + f", checked every {listed(gaps, 'or')} epochs" * (gaps[-1] > 1)


def _software(group: Group) -> Statement:
    names = (
        LIBRARIES | {"timm": "timm"}
        if any("model.backbone" in m.settings for m in group.models)
        else LIBRARIES
    )
    versions = {
        shown: sorted({run.metrics.versions[key] for run in group.runs if key in run.metrics.versions})
        for key, shown in names.items()
    }
    software = listed(f"{name} {listed(own, 'or')}" for name, own in versions.items() if own)
    runs = counted(len(group.runs), "run") if group.runs[1:] else "run"
    text = f"The {runs} used {software}, on {hardware_of(group.runs)}"
    return Statement(text, ["paszke2019"])
