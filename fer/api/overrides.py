"""Users' settings, from a command line or from keywords, as overrides in Hydra's grammar."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString

from fer.errors import FerError

PATH_KEYS = ("data_dir", "output_dir", "data.path", "resume", "init_from", "teacher", "model.weights")


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def quote_paths(overrides: Sequence[str], sweep: bool = False) -> list[str]:
    """Hydra takes many paths only in quotes. In a sweep, a comma separates values."""
    quoted = []
    for override in overrides:
        key, _, value = override.partition("=")
        as_typed = value in ("", "null") or value[0] in "'\"" or (sweep and "," in value)
        as_typed = as_typed or (key_of(key) == "teacher" and value[0] + value[-1] == "[]")
        quoted.append(override if key_of(key) not in PATH_KEYS or as_typed else f"{key}={_written(value)}")
    return quoted


def from_keywords(settings: Mapping[str, Any]) -> Iterator[str]:
    """`trainer={"max_epochs": 3}` is `trainer.max_epochs=3`."""
    for key, value in settings.items():
        if isinstance(value, Mapping) and "." not in key:
            yield from from_keywords({f"{key}.{name}": part for name, part in value.items()})
        else:
            yield f"{key}={_written(value)}"


def _written(value: Any) -> str:
    match value:
        case None:
            return "null"
        case str() | os.PathLike():
            return QuotedString(os.fspath(value), Quote.single).with_quotes()
        case bool() | int() | float():
            return str(value)
        case list() | tuple() | range():
            return f"[{','.join(map(_written, value))}]"
        case Mapping():
            return f"{{{','.join(f'{key}:{_written(part)}' for key, part in value.items())}}}"
    if hasattr(value, "tolist"):  # NumPy's and pandas' numbers and columns
        return _written(value.tolist())
    raise FerError(
        f"A setting cannot be of the type {type(value).__name__}. Give text, a path, a number or a list."
    )
