"""Any timm backbone, fine-tuned whole at a chosen input size."""

from pathlib import Path
from typing import Any

import timm
import torch
from pydantic import Field, PositiveFloat
from timm.data import IMAGENET_DEFAULT_MEAN as MEAN
from timm.data import IMAGENET_DEFAULT_STD as DEVIATION
from timm.optim import param_groups_layer_decay
from torch import nn

from fer.errors import FerError
from fer.models.image import ImageClassifier, Normalise
from fer.models.optimizers import Part
from fer.models.transfer import pretrained
from fer.models.weights import read_weights

HUB = ("hf-hub:", "hf_hub:")


def _describe_hub_model(name: str) -> dict[str, Any]:
    try:
        config, architecture, options = timm.models.load_model_config_from_hf(name.partition(":")[2])
    except (OSError, KeyError, ValueError) as error:
        raise FerError(
            f"Cannot get model.backbone={name} from huggingface.co ({str(error).splitlines()[0][:200]}). "
            "It must be a model in timm's format."
        ) from error
    scaling = {key: list(config.get(key, default)) for key, default in (("mean", MEAN), ("std", DEVIATION))}
    return {"name": architecture, "options": options} | scaling


class Timm(ImageClassifier):
    class Settings(ImageClassifier.Settings):
        backbone: str = "resnet18"
        input_size: int = Field(default=112, ge=16, le=1024)
        lr: PositiveFloat | None = None  # type: ignore[assignment]
        pretrained: bool = True
        weights: str | None = None
        hub_model: dict[str, Any] | None = None  # what an hf-hub: name stood for, so that it opens offline
        drop_path: float = Field(default=0, ge=0, lt=1)
        layer_decay: float | None = Field(default=None, gt=0, le=1)  # each layer's rate over the next one's

    settings: Settings
    _patch = 1

    def build_network(self) -> nn.Module:
        name = self.settings.backbone
        if name.startswith(HUB) and not self.settings.hub_model:
            self.settings.hub_model = self.hparams["hub_model"] = _describe_hub_model(name)
        try:
            config = timm.get_pretrained_cfg(self._architecture, allow_unregistered=False)
            backbone = timm.create_model(self._architecture, **self._options())
            if "img_size" in self._options() and "dynamic_img_size" not in self._options():
                self.settings = self.settings.model_copy(update={"growth": [1.0]})
            self._patch = self._patch_of(backbone)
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
        for layer in backbone.modules():
            # On a CPU, a transformer trains 1.4 times as fast on a face's few patches without it.
            if hasattr(layer, "fused_attn") and not torch.cuda.is_available():
                layer.fused_attn = False  # type: ignore[assignment]
        if self.settings.lr is None:
            # Without batch norm, as in transformers and ConvNeXt, a high rate wipes out the pretraining.
            robust = any(isinstance(layer, nn.BatchNorm2d) for layer in backbone.modules())
            self.settings = self.settings.model_copy(update={"lr": 0.003 if robust else 0.0001})
        scaling = self.settings.hub_model or config.to_dict()
        normalise = Normalise(*([255 * value for value in scaling[key]] for key in ("mean", "std")))
        return nn.Sequential(normalise, backbone).train()

    def size_at(self, share: float) -> int:
        """A whole number of a transformer's patches."""
        return max(round(super().size_at(share) / self._patch), 1) * self._patch

    def parts(self) -> list[Part]:
        backbone: Any = self.network.get_submodule("1")
        shares: dict[int, float] = {}
        if self.settings.layer_decay:
            for group in param_groups_layer_decay(backbone, layer_decay=self.settings.layer_decay):
                shares |= dict.fromkeys(map(id, group["params"]), group["lr_scale"])
        return [Part(parameter, shares.get(id(parameter), 1)) for parameter in self.parameters()]

    def load_pretrained(self, data_dir: Path) -> None:
        backbone = self.network.get_submodule("1")
        if self.settings.weights:
            backbone.load_state_dict(self._from_file(Path(self.settings.weights).expanduser()).state_dict())
        elif self.settings.pretrained:
            backbone.load_state_dict(pretrained(self.settings.backbone, **self._options()).state_dict())

    @property
    def _architecture(self) -> str:
        return (self.settings.hub_model or {}).get("name", self.settings.backbone)

    def _from_file(self, path: Path) -> nn.Module:
        """timm fits the weights to the input size. It would pass over missing ones without a word."""
        backbone: Any = self.network.get_submodule("1")
        head = tuple(name for name, layer in backbone.named_modules() if layer is backbone.get_classifier())
        needed = [
            key for key in backbone.state_dict() if not key.startswith(head) and "num_batches" not in key
        ]
        given = read_weights(path)
        # A whole model's file has the backbone under a name, such as `module.`.
        prefix = next((key.removesuffix(needed[0]) for key in given if key.endswith(needed[0])), "")
        fault = f"{path} does not hold the weights of model.backbone={self.settings.backbone}"
        if missing := [key for key in needed if prefix + key not in given]:
            raise FerError(f"{fault}: it lacks {len(missing)} of {len(needed)}, such as {missing[0]}.")
        weights = backbone.state_dict() | {key: given[prefix + key] for key in needed}
        overlay = {"state_dict": weights, "num_classes": len(self.settings.classes), "custom_load": False}
        try:
            return timm.create_model(
                self._architecture, True, pretrained_cfg_overlay=overlay, **self._options()
            )
        except RuntimeError as error:
            raise FerError(f"{fault}: their shapes differ.") from error

    def _patch_of(self, backbone: nn.Module) -> int:
        """A transformer drops, without a word, the pixels that fill no whole patch."""
        cut, size = dict(backbone.named_modules()).get("patch_embed.proj"), self.settings.input_size
        patch = cut.stride[0] if isinstance(cut, nn.Conv2d) and cut.kernel_size == cut.stride else 1
        if size % patch:
            raise FerError(
                f"model.backbone={self.settings.backbone} cuts patches of {patch} pixels, and would not see "
                f"all of {size}. Give a multiple, as in model.input_size={size + -size % patch}."
            )
        return patch

    def _options(self) -> dict[str, Any]:
        options = (self.settings.hub_model or {}).get("options", {}) | {
            "num_classes": len(self.settings.classes)
        }
        if self.settings.drop_path:
            options["drop_path_rate"] = self.settings.drop_path
        if timm.get_pretrained_cfg_value(self._architecture, "fixed_input_size"):  # as transformers are
            options["img_size"] = self.settings.input_size
            plain = timm.models.is_model_in_modules(self._architecture, ["vision_transformer"])
            if plain and min(self.settings.growth) < 1:
                options["dynamic_img_size"] = True
        return options
