"""Checked settings: a wrong value in a config becomes a short message before any work starts."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from fer.errors import FerError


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
                raise FerError(
                    f"{key} is not a setting here. Remove it, or the experiment= that sets it."
                ) from None
            raise FerError(f"{key}={fault['input']} is not valid. {fault['msg']}.") from None
