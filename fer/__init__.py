"""Facial expression recognition: train, compare and ensemble classifiers, and run them on photos."""

import importlib
from typing import TYPE_CHECKING, Any

from fer.errors import FerError

if TYPE_CHECKING:
    from fer.api.evaluation import evaluate
    from fer.api.exporting import export
    from fer.api.prediction import predict
    from fer.api.runs import list_runs
    from fer.api.summaries import summarise
    from fer.api.training import train

__all__ = ["FerError", "evaluate", "export", "list_runs", "predict", "summarise", "train"]

# Each is imported when it is first used, so that prediction needs none of training's libraries.
_MODULES = {
    "evaluate": "evaluation",
    "export": "exporting",
    "list_runs": "runs",
    "predict": "prediction",
    "summarise": "summaries",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'fer' has no attribute '{name}'")
    return getattr(importlib.import_module(f"fer.api.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
