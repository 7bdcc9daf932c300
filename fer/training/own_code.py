"""Notices when the code of a user's model changes, which its name alone does not show."""

import ast
import hashlib
import inspect
import textwrap
from typing import Any

import torch

from fer.models.base import Classifier


def code_hash(model: type) -> str | None:
    """Of the methods and plain values of its classes from outside ferlab. Comments do not count."""
    own = [
        one
        for one in model.__mro__
        if one not in Classifier.__mro__ and not one.__module__.startswith("fer.")
    ]
    parts = [(name, _described(value)) for one in own for name, value in vars(one).items() if _counts(name)]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:6] if own else None


def trial_answer(model: Classifier) -> list[float]:
    """Its probabilities for one made-up input, which tell later whether the class still answers as it did."""
    side = getattr(model.settings, "input_size", None)
    shape = (1, 3, side, side) if side else (1, model.hparams["features"])
    inputs = torch.randint(256 if side else 2, shape, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        return (
            model.eval()
            .probabilities(inputs.to(model.device, torch.uint8 if side else torch.float32))[0]
            .tolist()
        )


def _counts(name: str) -> bool:
    return not name.startswith("__") or name == "__init__"


def _described(value: Any, depth: int = 2) -> object:
    """A function counts with the values and the functions beside it that it uses."""
    if inspect.isfunction(value) and depth:
        used = inspect.getclosurevars(value)
        near = {
            name: _described(one, depth - 1)
            for name, one in sorted({**used.globals, **used.nonlocals}.items())
            if getattr(one, "__module__", value.__module__) == value.__module__
        }
        try:
            return ast.dump(ast.parse(textwrap.dedent(inspect.getsource(value)))), near
        except OSError, SyntaxError:  # typed at a prompt that keeps no source
            return value.__code__.co_code, list(map(_described, value.__code__.co_consts)), near
    if isinstance(value, tuple | list):
        return list(map(_described, value))
    return value if isinstance(value, bool | int | float | str) else None
