"""A model's settings in words. Only what holds for all of its runs is said."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from fer.evaluation.results import differing
from fer.evaluation.wording import counted, listed
from fer.report.blocks import Statement
from fer.runs.groups import Model
from fer.runs.reader import Run

TIMM, SHIPPED = "fer.models.timm.Timm", "fer.models.shipped.Shipped"
ARCHITECTURES: dict[str, tuple[str, tuple[str, ...]]] = {
    "MLC": ("fits one Gaussian to each class by maximum likelihood", ()),
    "SVM": ("is a support vector machine with an RBF kernel", ("cortes1995",)),
    "MLP": ("is a multilayer perceptron", ()),
    "ResNetMini": ("is a small residual network", ("he2016",)),
    "FastCNN": ("is a small residual network", ("he2016",)),
    "ShallowCNN": ("is a plain convolutional network", ()),
    "VGG16ImageNet": ("is VGG16 pretrained on ImageNet", ("simonyan2015",)),
    "VGG16VGGFace": ("is VGG16 pretrained on VGG-Face", ("parkhi2015",)),
    "ResNet50ImageNet": ("is ResNet50 pretrained on ImageNet", ("he2016",)),
    "Shipped": ("starts from the model that ferlab ships, which was trained on FER+", ("barsoum2016",)),
    "Timm": ("is a network from the timm library", ("wightman2019",)),
}
SHAPES = {
    "backbone": "the backbone {}",
    "pretrained": "pretrained weights",
    "frozen": "a frozen backbone",
    "widths": "widths {}",
    "colour": "three colour channels",
    "hidden": "hidden layers of size {}",
    "head": "dense layers of size {}",
    "dropout": "dropout {}",
    "drop_path": "stochastic depth {}",
    "input_size": "inputs of {0}×{0} pixels",
    "c": "C = {}",
}
SCHEDULES = {
    "constant": "no schedule",
    "linear": "a linear warm-up and decay",
    "cosine": "a linear warm-up and cosine decay",
    "plateau": "a rate that halves when the loss stalls",
}
LOSSES = {
    "label_smoothing": ("label smoothing of {}", "szegedy2016"),
    "focal_gamma": ("a focal term with exponent {}", "lin2017"),
    "balance": ("logit adjustment of {}", "menon2021"),
    "class_weights": ("class weights", ""),
}
AUGMENTATIONS = {
    "flip": "mirroring",
    "rotate": "rotation by up to {} degrees",
    "scale": "scaling by up to {:.0%}",
    "shift": "shifts of up to {:.0%}",
    "stretch": "stretching by up to {:.0%}",
    "shear": "shear of up to {:.0%}",
    "erase": "erased rectangles",
    "blur": "blur",
    "light": "changes of light",
    "mixup": "mixup",
}


def setting_name(key: str) -> str:
    return key.removeprefix("model.").replace("_target_", "class").replace("data.name", "data")


def hardware_of(runs: Sequence[Run]) -> str:
    used = [run.metrics.hardware for run in runs]
    return listed(sorted({str(one.get("gpu") or f"a CPU ({one.get('processor')})") for one in used}))


def recipe(name: str, variants: Sequence[Model]) -> list[Statement]:
    """Of the variants of one `model=`."""
    settings = [model.settings for model in variants]
    apart = differing(settings)
    shared = _of_model({key: value for key, value in settings[0].items() if key not in apart})
    target = str(shared.get("_target_", ""))
    ours, unknown = (
        target.startswith("fer.models."),
        f"is of the class {target}" if target else "is of several classes",
    )
    kind, cites = ARCHITECTURES.get(target.rpartition(".")[2] * ours, (unknown, ()))
    shape = _phrases(SHAPES, shared)
    said = [Statement(f"The model {name} {kind}" + (f", with {listed(shape)}" if shape else ""), cites)]
    if source := shared.get("init_from"):
        said.append(Statement(f"It starts from the weights of the run {source}"))
    if teacher := shared.get("teacher"):
        teachers = [PurePath(one).name for one in ([teacher] if isinstance(teacher, str) else teacher)]
        said.append(Statement(f"It is distilled from {listed(teachers)}", ["hinton2015"]))
    if not all(model.deterministic for model in variants):
        said += _training(shared, variants, ours)
        seeds = sorted({tuple(sorted({run.config["seed"] for run in model.runs})) for model in variants})
        counts = sorted(set(map(len, seeds)))
        noun = "seeds" if counts[-1] > 1 else "seed"
        which = f"{listed(counts, 'or')} {noun}" if seeds[1:] else f"{noun} {listed(seeds[0])}"
        said.append(Statement(f"{'Each variant' if variants[1:] else 'It'} is trained with {which}"))
    if apart:
        said.append(Statement(f"Its {len(variants)} variants differ in {listed(map(setting_name, apart))}"))
    return said


def _of_model(settings: dict[str, Any]) -> dict[str, Any]:
    return {key.removeprefix("model."): value for key, value in settings.items()}


def _training(shared: dict[str, Any], variants: Sequence[Model], ours: bool) -> list[Statement]:
    epochs = sorted({run.metrics.epochs for model in variants for run in model.runs})
    sentence = f"Training takes {f'{epochs[0]:,} to ' * bool(epochs[1:])}{counted(epochs[-1], 'epoch')}"
    if size := shared.get("batch_size"):
        sentence += f" in batches of at most {size}"
    parts = [
        SCHEDULES.get(shared.get("schedule", "")),
        *_phrases({"weight_decay": "weight decay {}", "layer_decay": "layer-wise rate decay {}"}, shared),
    ]
    said = [Statement(sentence + (f", with {listed(own)}" if (own := list(filter(None, parts))) else ""))]
    optimisers = dict(_optimiser(_of_model(model.settings)) for model in variants)
    if len(optimisers) > 2:  # as in a search over the rate
        optimisers = dict([_optimiser(shared)])
    if all(optimisers):
        cites = list(dict.fromkeys(key for keys in optimisers.values() for key in keys))
        said.append(Statement(f"The optimiser is {', or '.join(optimisers)}", cites))
    # A user's class may have a loss of its own, which its settings do not show.
    if ours and (terms := _phrases({key: text for key, (text, _) in LOSSES.items()}, shared)):
        cites = [cite for key, (_, cite) in LOSSES.items() if cite and shared.get(key)]
        said.append(Statement(f"The loss is cross-entropy with {listed(terms)}", cites))
    # Some of timm's backbones take one size only, and so ignore `growth`.
    if len(set(shared.get("growth", ()))) > 1 and shared.get("_target_") != TIMM:
        said.append(Statement(f"Training pictures grow from {shared['growth'][0]:.0%} of the input size"))
    if changes := _phrases({f"augment.{key}": text for key, text in AUGMENTATIONS.items()}, shared):
        said.append(
            Statement(f"Augmentation includes {listed(changes)}", ["zhang2018"] * ("mixup" in changes))
        )
    views = ["two corner crops"] * (shared.get("test_crop", 1) < 1) + ["mirror images"] * shared.get(
        "test_flip", 0
    )
    return said + ([Statement(f"Answers are averaged with those for {listed(views)}")] if views else [])


def _optimiser(shared: dict[str, Any]) -> tuple[str, list[str]]:
    adam = ("AdamW", "loshchilov2019") if shared.get("weight_decay") else ("Adam", "kingma2015")
    rate = f" at a learning rate of {shared['lr']}" if "lr" in shared else ""
    match shared.get("optimizer"):
        case "adam":
            return adam[0] + rate, [adam[1]]
        case "muon":
            own = f" at a learning rate of {shared['muon.lr']}" if "muon.lr" in shared else ""
            text = f"Muon{own} for the convolutions and {adam[0]}{rate} for the rest"
            return text, ["jordan2024", adam[1]]
        case "sgd":
            return f"SGD{rate}" + "".join(_phrases({"momentum": " and momentum {}"}, shared)), []
    return "", []


def _phrases(texts: dict[str, str], shared: dict[str, Any]) -> list[str]:
    values = {key: shared[key] for key in texts if shared.get(key)}
    return [
        texts[key].format("–".join(map(str, one)) if isinstance(one, list) else one)
        for key, one in values.items()
    ]
