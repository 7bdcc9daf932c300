"""The settings of `conf/evaluate.yaml`."""

from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt, PositiveInt

from fer.settings import Settings


class ReportSettings(Settings):
    full: bool
    shipped: bool
    models: PositiveInt
    mistakes: NonNegativeInt
    gradcam_faces: NonNegativeInt
    layers: dict[str, str]


class EvaluationSettings(Settings):
    output_dir: str
    members: list[str]
    ensemble: dict[str, Any]
    data: dict[str, Any] | None = None  # another data set to test on
    test_on: list[str]
    data_dir: str | None
    trust: list[str]
    report: ReportSettings

    @property
    def folder(self) -> Path:
        return Path(self.output_dir).expanduser()
