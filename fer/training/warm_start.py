"""`init_from=`: starts a model from a finished run's weights."""

from pathlib import Path

from torch import nn

from fer.errors import FerError
from fer.models.base import Classifier
from fer.runs import layout
from fer.runs.checkpoints import load_checkpoint
from fer.runs.lineage import Exposure
from fer.runs.reader import Run


def warm_start(model: Classifier, folder: Path, exposure: Exposure) -> list[Exposure]:
    """Copy every weight. The last layer's rows go by class name, and those of new classes stay fresh.

    Return all that the weights have been trained on.
    """
    source = Run.read(folder)
    lineage = [*source.metrics.lineage, Exposure.of(source.config, source.metrics.fingerprint)]
    if any(earlier.leaks_into(exposure) for earlier in lineage):
        raise FerError(
            f"The weights in {folder} may have been trained on samples that this run holds out. "
            "Start from a run with the same data, fold and split, or from one on other data."
        )
    checkpoint = load_checkpoint(folder / layout.BEST)
    weights, own = checkpoint["state_dict"], model.state_dict()
    old_classes = checkpoint["hyper_parameters"]["classes"]
    heads = [name for name, layer in model.named_modules() if isinstance(layer, nn.Linear)]
    if not heads:
        raise FerError("This model is fitted in one step. Remove init_from=.")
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
    return lineage
