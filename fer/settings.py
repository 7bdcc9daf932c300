"""Checked settings: a wrong value in a config becomes a short message before any work starts."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from fer.errors import FerError


class UnknownSettingError(FerError):
    """`known` holds the dotted keys that the user may have meant."""

    def __init__(self, key: str, known: Iterable[str] = ()) -> None:
        super().__init__(key, list(known))
        self.key, self.known = self.args

    def __str__(self) -> str:
        def likeness(known: str) -> tuple[float, float]:
            """Users get the last part nearly right, and leave out or mistake its group."""
            name, other = self.key.rpartition(".")[2].lower(), known.rpartition(".")[2]
            own = max(_ratio(name, other), 0.9 * (name in other.split("_") or name == _initials(other)))
            return max(own, 0.9 * (other == _initials(name))), _ratio(self.key, known)

        nearest = max((key for key in self.known if key != self.key), key=likeness, default=None)
        hint = f" The nearest one is {nearest}." if nearest else ""
        hint += " Lightning's other arguments take a +." * self.key.startswith("trainer.")
        hint += " Other data sets, such as data=folder, have other settings." * self.key.startswith("data.")
        return f"{self.key} is not a setting here.{hint} --help lists them."


def _ratio(one: str, other: str) -> float:
    return difflib.SequenceMatcher(None, one, other).ratio()


def _initials(name: str) -> str:
    return "".join(word[:1] for word in name.split("_")) if "_" in name else ""


@contextmanager
def suggesting(config: Mapping[str, Any]) -> Iterator[None]:
    """A part of the config knows only its own settings. Seek the nearest one in all of it."""
    try:
        yield
    except UnknownSettingError as error:
        raise UnknownSettingError(error.key, [*error.known, *flatten(config)]) from None


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Give each value under its dotted key."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        nested = isinstance(value, Mapping) and value
        flat |= flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @classmethod
    def checked(cls, values: dict[str, Any], prefix: str = "") -> Self:
        """`prefix` is what stands before these keys on the command line."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            key = prefix + ".".join(part for part in fault["loc"] if isinstance(part, str))
            if fault["type"] == "missing":
                raise FerError(f"{key} is missing. Give it a value in the config.") from None
            if fault["type"] == "extra_forbidden":
                raise UnknownSettingError(key, (prefix + name for name in cls.model_fields)) from None
            raise FerError(f"{key}={fault['input']} is not valid. {fault['msg']}.") from None
