"""`init_from=`: starts a model from a finished run's weights."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from torch import nn

from fer.classes import match_classes
from fer.errors import FerError
from fer.inference.shipped import shipped_signatures
from fer.models.base import Classifier
from fer.runs import layout
from fer.runs.checkpoints import load_checkpoint
from fer.runs.exposure import Exposure
from fer.runs.lineage import all_samples
from fer.runs.reader import Run
from fer.runs.sample_table import COLUMNS
from fer.training.building import with_samples


def ancestry(
    sources: Sequence[Run], shipped: bool, exposure: Exposure, data_dir: Path
) -> tuple[list[Exposure], pd.DataFrame]:
    """The jobs behind those runs' weights, and the shipped model's if it is among them, and their samples."""
    lineage, tables = ([SHIPPED], [shipped_samples()]) if shipped else ([], [])
    for source in (with_samples(run, data_dir) for run in sources):
        own = Exposure.of(source.config, source.metrics.fingerprint)
        lineage += [*source.metrics.lineage, own.model_copy(update={"recorded": source.samples is not None})]
        if any(not earlier.recorded and earlier.leaks_into(exposure) for earlier in lineage):
            raise FerError(
                f"The weights in {source.folder} may have been trained on samples that this run holds out: "
                "they are from before run folders listed their samples, and their data has changed or gone. "
                "Put it back as it was, or train that run again."
            )
        tables.append(all_samples(source))
    return lineage, pd.concat(tables, ignore_index=True)


SHIPPED = Exposure(data="ferplus", fingerprint="shipped", path=None, fold=None, split=[], recorded=True)


def shipped_samples() -> pd.DataFrame:
    return pd.DataFrame(dict.fromkeys(COLUMNS, "") | {"split": "train", "signature": shipped_signatures()})


def warm_start(model: Classifier, folder: Path) -> None:
    """Copy every weight. The last layer's rows go by class name, and those of new classes stay fresh."""
    checkpoint = load_checkpoint(folder / layout.BEST)
    weights, own = checkpoint["state_dict"], model.state_dict()
    old_classes: Sequence[str] = checkpoint["hyper_parameters"]["classes"]
    heads = [name for name, layer in model.network.named_modules() if isinstance(layer, nn.Linear)]
    if not model.learns_by_gradient:
        raise FerError("This model is fitted in one step. Remove init_from=.")
    for key in (f"network.{head}.{part}" for head in heads[-1:] for part in ("weight", "bias")):
        if key in weights and key in own and weights[key].shape[1:] == own[key].shape[1:]:
            for name, old_name in match_classes(model.settings.classes, old_classes).items():
                own[key][model.settings.classes.index(name)] = weights[key][old_classes.index(old_name)]
            weights[key] = own[key]
    try:  # what a subclass adds beside the network may be new
        model.load_state_dict({key: own[key] for key in own if not key.startswith("network.")} | weights)
    except RuntimeError as error:
        raise FerError(
            f"The weights in {folder} do not fit this network. "
            f"Use model={Run.read(folder).metrics.model}, with the sizes in its {layout.CONFIG}."
        ) from error
