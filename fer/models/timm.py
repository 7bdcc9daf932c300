"""Any timm backbone, fine-tuned whole at a chosen input size."""

from pathlib import Path
from typing import Any

import timm
import torch
from pydantic import Field, PositiveFloat
from torch import nn

from fer.errors import FerError
from fer.models.image import ImageClassifier, Normalise
from fer.models.transfer import pretrained


class Timm(ImageClassifier):
    class Settings(ImageClassifier.Settings):
        backbone: str = "resnet18"
        input_size: int = Field(default=112, ge=16, le=1024)
        lr: PositiveFloat | None = None  # type: ignore[assignment]
        pretrained: bool = True
        drop_path: float = Field(default=0, ge=0, lt=1)

    settings: Settings

    def build_network(self) -> nn.Module:
        name = self.settings.backbone
        try:
            config = timm.get_pretrained_cfg(name, allow_unregistered=False)
            backbone = timm.create_model(name, **self._options())
            if "img_size" in self._options():
                self.settings = self.settings.model_copy(update={"growth": [1.0]})
            for side in {self.size_at(share) for share in (min(self.settings.growth), 1)}:
                with torch.no_grad():  # many take only some sizes, and say so only when they run
                    backbone.eval()(torch.zeros(1, 3, side, side))
        except (RuntimeError, TypeError, AssertionError) as error:
            raise FerError(
                f"timm cannot build model.backbone={name} at {self.settings.input_size} pixels ({error}). "
                "`timm.list_pretrained()` lists its names. Some need another model.input_size, "
                "or model.growth=[1]."
            ) from error
        assert config is not None
        self._check_patches(backbone)
        for layer in backbone.modules():
            # On a CPU, a transformer trains 1.4 times as fast on a face's few patches without it.
            if hasattr(layer, "fused_attn") and not torch.cuda.is_available():
                layer.fused_attn = False  # type: ignore[assignment]
        if self.settings.lr is None:
            # Without batch norm, as in transformers and ConvNeXt, a high rate wipes out the pretraining.
            robust = any(isinstance(layer, nn.BatchNorm2d) for layer in backbone.modules())
            self.settings = self.settings.model_copy(update={"lr": 0.003 if robust else 0.0001})
        normalise = Normalise([255 * mean for mean in config.mean], [255 * std for std in config.std])
        return nn.Sequential(normalise, backbone).train()

    def load_pretrained(self, data_dir: Path) -> None:
        if self.settings.pretrained:
            weights = pretrained(self.settings.backbone, **self._options()).state_dict()
            self.network.get_submodule("1").load_state_dict(weights)

    def _check_patches(self, backbone: nn.Module) -> None:
        """A transformer drops, without a word, the pixels that fill no whole patch."""
        cut, size = dict(backbone.named_modules()).get("patch_embed.proj"), self.settings.input_size
        if isinstance(cut, nn.Conv2d) and cut.kernel_size == cut.stride and size % (patch := cut.stride[0]):
            raise FerError(
                f"model.backbone={self.settings.backbone} cuts patches of {patch} pixels, and would not see "
                f"all of {size}. Give a multiple, as in model.input_size={size + -size % patch}."
            )

    def _options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"num_classes": len(self.settings.classes)}
        if self.settings.drop_path:
            options["drop_path_rate"] = self.settings.drop_path
        if timm.get_pretrained_cfg_value(self.settings.backbone, "fixed_input_size"):  # as transformers are
            options["img_size"] = self.settings.input_size
        return options
