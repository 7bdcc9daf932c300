"""Any timm backbone, fine-tuned whole at a chosen input size."""

from pathlib import Path
from typing import Any

import timm
from pydantic import Field
from torch import nn

from fer.errors import FerError
from fer.models.image import ImageClassifier, Normalise
from fer.models.transfer import pretrained


class Timm(ImageClassifier):
    class Settings(ImageClassifier.Settings):
        backbone: str
        pretrained: bool
        drop_path: float = Field(ge=0, lt=1)

    settings: Settings

    def build_network(self) -> nn.Module:
        name = self.settings.backbone
        try:
            config = timm.get_pretrained_cfg(name, allow_unregistered=False)
            backbone = timm.create_model(name, **self._options())
        except (RuntimeError, TypeError, AssertionError) as error:
            raise FerError(
                f"timm cannot build model.backbone={name} at {self.settings.input_size} pixels ({error}). "
                "`timm.list_pretrained()` lists its names."
            ) from error
        assert config is not None
        normalise = Normalise([255 * mean for mean in config.mean], [255 * std for std in config.std])
        return nn.Sequential(normalise, backbone)

    def load_pretrained(self, data_dir: Path) -> None:
        if self.settings.pretrained:
            weights = pretrained(self.settings.backbone, **self._options()).state_dict()
            self.network.get_submodule("1").load_state_dict(weights)

    def _options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"num_classes": len(self.settings.classes)}
        if self.settings.drop_path:
            options["drop_path_rate"] = self.settings.drop_path
        if timm.get_pretrained_cfg_value(self.settings.backbone, "fixed_input_size"):  # as transformers are
            options["img_size"] = self.settings.input_size
        return options
