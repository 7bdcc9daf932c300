"""Grad-CAM (Selvaraju et al., 2017): which parts of a picture raise a class's score."""

from contextlib import ExitStack
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

FACES_AT_ONCE = 16


def rectify_before_pooling(network: nn.Module) -> None:
    """Swap each max pool with a ReLU after it. The answers stay, and the maps before the pool lose their
    negative values, which no later layer sees and which would swamp the heat map.
    """
    for layers in [module for module in network.modules() if isinstance(module, nn.Sequential)]:
        for at in range(len(layers) - 1):
            if isinstance(layers[at], nn.MaxPool2d) and isinstance(layers[at + 1], nn.ReLU):
                layers[at], layers[at + 1] = layers[at + 1], layers[at]


def feature_maps(model: nn.Module, network: nn.Module, pixels: Tensor) -> dict[str, torch.Size]:
    """The shape of each layer that gives square maps of over one cell, in the order that they end."""
    shapes: dict[str, torch.Size] = {}

    def record(name: str, module: nn.Module, inputs: object, output: object) -> None:
        if isinstance(output, Tensor) and output.ndim == 4 and output.shape[2] == output.shape[3] > 1:
            shapes.pop(name, None)
            shapes[name] = output.shape[1:]

    with ExitStack() as hooks, torch.no_grad():
        for name, module in network.named_modules():
            if name:
                hooks.enter_context(module.register_forward_hook(partial(record, name)))
        model(pixels[:1].float())
    return shapes


def is_transformer(network: nn.Module) -> bool:
    """Its only convolution cuts the picture into patches, and its later layers are not laid out as maps."""
    convolutions = [name for name, layer in network.named_modules() if isinstance(layer, nn.Conv2d)]
    return bool(convolutions) and "patch_embed" in convolutions[-1]


def last_convolution(network: nn.Module, shapes: dict[str, torch.Size]) -> str | None:
    """The last convolution, with the norm, activation and shortcut that follow it at the same size."""
    sizes = [shape for name, shape in shapes.items() if isinstance(network.get_submodule(name), nn.Conv2d)]
    return next((name for name in reversed(shapes) if sizes and shapes[name] == sizes[-1]), None)


def grad_cam(model: nn.Module, layer: nn.Module, pixels: Tensor, labels: Tensor, side: int) -> np.ndarray:
    """Return maps of side × side, each with a peak of 1 or else all zero. The model must be in eval mode."""
    captured: list[Tensor] = []

    def capture(module: nn.Module, inputs: object, output: Tensor) -> Tensor:
        # The graph starts here, so a frozen backbone works too. The copy keeps an in-place ReLU off it.
        captured.append(output.detach().requires_grad_())
        return captured[-1].clone()

    parts = []
    with layer.register_forward_hook(capture), torch.enable_grad():
        for batch, classes in zip(pixels.split(FACES_AT_ONCE), labels.split(FACES_AT_ONCE), strict=True):
            scores = model(batch.float()).gather(1, classes[:, None]).sum()
            maps = captured.pop()
            (gradients,) = torch.autograd.grad(scores, maps)
            parts.append((gradients.mean(dim=(2, 3), keepdim=True) * maps.detach()).sum(dim=1, keepdim=True))
    heat = F.interpolate(torch.cat(parts).relu(), (side, side), mode="bilinear")[:, 0]
    return (heat / heat.amax(dim=(1, 2), keepdim=True).clamp(min=1e-30)).numpy()
