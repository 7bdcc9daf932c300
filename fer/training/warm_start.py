"""`init_from=`: starts a model from a finished run's weights."""

from pathlib import Path
from typing import Any

from torch import nn

from fer.errors import FerError
from fer.models.base import Classifier
from fer.runs import layout
from fer.runs.checkpoints import load_checkpoint
from fer.runs.reader import Run

# Data sets that hold the same samples in other forms.
SAME_SAMPLES = ({"sfew_pca", "sfew_images", "sfew_faces"}, {"fer2013", "ferplus"})


def warm_start(model: Classifier, folder: Path, config: dict[str, Any], fingerprint: str) -> None:
    """Copy every weight. The last layer's rows go by class name, and those of new classes stay fresh."""
    source = Run.read(folder)
    _refuse_leak(source, config, fingerprint)
    checkpoint = load_checkpoint(folder / layout.BEST)
    weights, own = checkpoint["state_dict"], model.state_dict()
    old_classes = checkpoint["hyper_parameters"]["classes"]
    heads = [name for name, layer in model.named_modules() if isinstance(layer, nn.Linear)]
    if not heads:
        raise FerError(f"model={config['model']['name']} is fitted in one step. Remove init_from=.")
    for key in (f"{heads[-1]}.weight", f"{heads[-1]}.bias"):
        if key in weights and weights[key].shape[1:] == own[key].shape[1:]:
            for row, name in enumerate(model.settings.classes):
                if name in old_classes:
                    own[key][row] = weights[key][old_classes.index(name)]
            weights[key] = own[key]
    try:
        model.load_state_dict(weights)
    except RuntimeError as error:
        raise FerError(
            f"The weights in {folder} do not fit this network. "
            f"Use model={source.metrics.model}, with the sizes in its {layout.CONFIG}."
        ) from error


def _refuse_leak(source: Run, config: dict[str, Any], fingerprint: str) -> None:
    names = {source.metrics.data, config["data"]["name"]}
    same_path = config["data"].get("path") and config["data"]["path"] == source.config["data"].get("path")
    if not (same_path or source.metrics.fingerprint == fingerprint or any(map(names.issubset, SAME_SAMPLES))):
        return
    own, other = (
        (job["fold"], *(job["data"].get(key) for key in ("split", "split_seed", "validation")))
        for job in (config, source.config)
    )
    if own != other:
        raise FerError(
            f"{source.folder} was trained on samples that this run holds out. "
            "Start from a run with the same fold and split, or from one on other data."
        )
