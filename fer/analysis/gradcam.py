"""Grad-CAM (Selvaraju et al., 2017): which parts of a picture raise a class's score."""

import math
from contextlib import ExitStack
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

FACES_AT_ONCE = 16
LEAST_CELLS = 4  # a side; a coarser map owes its shape more to enlargement than to the face


def rectify_before_pooling(network: nn.Module) -> None:
    """Swap each max pool with a ReLU after it. The answers stay, and the maps before the pool lose their
    negative values, which no later layer sees and which would swamp the heat map.
    """
    for layers in [module for module in network.modules() if isinstance(module, nn.Sequential)]:
        for at in range(len(layers) - 1):
            if isinstance(layers[at], nn.MaxPool2d) and isinstance(layers[at + 1], nn.ReLU):
                layers[at], layers[at + 1] = layers[at + 1], layers[at]


def as_maps(output: object, network: nn.Module) -> Tensor | None:
    """A layer's output as (face, channel, row, column), if it is laid out over the picture."""
    if not isinstance(output, Tensor):
        return None
    if output.ndim == 3:  # a transformer's tokens: its class tokens, then a patch each
        leading = max(getattr(module, "num_prefix_tokens", 0) for module in network.modules())
        patches = output[:, leading:]
        side = math.isqrt(patches.shape[1])
        return patches.mT.unflatten(2, (side, side)) if side**2 == patches.shape[1] else None
    if output.ndim == 4 and output.shape[2] == output.shape[3]:
        return output
    return output.permute(0, 3, 1, 2) if output.ndim == 4 and output.shape[1] == output.shape[2] else None


def map_sides(model: nn.Module, network: nn.Module, pixels: Tensor) -> dict[str, int]:
    """The cells a side of each layer that gives maps, in the order that the layers end."""
    sides: dict[str, int] = {}

    def record(name: str, module: nn.Module, inputs: object, output: object) -> None:
        if (maps := as_maps(output, network)) is not None:
            sides.pop(name, None)
            sides[name] = maps.shape[-1]

    with ExitStack() as hooks, torch.no_grad():
        for name, module in network.named_modules():
            if name:
                hooks.enter_context(module.register_forward_hook(partial(record, name)))
        model(pixels[:1].float())
    return sides


def choose_layer(model: nn.Module, network: nn.Module, pixels: Tensor, sides: dict[str, int]) -> str | None:
    """The last layer whose maps are fine enough to say where, and on which the answer depends."""

    def fine_enough(kind: type) -> list[str]:
        names = [name for name in sides if isinstance(network.get_submodule(name), kind) and sides[name] > 1]
        return [name for name in names if sides[name] >= LEAST_CELLS] or names

    convolutions = [name for name in sides if isinstance(network.get_submodule(name), nn.Conv2d)]
    if convolutions and "patch_embed" in convolutions[-1]:  # a transformer
        # Past the last attention only the class token counts, if there is one, so the patches have no say.
        for name in reversed(fine_enough(nn.LayerNorm)):
            if _gradients(model, network, name, pixels[:1], torch.zeros(1, dtype=torch.long))[1].any():
                return name
        return None
    if not (fine := fine_enough(nn.Conv2d)):
        return None
    # Inside a residual block, the shortcut would bypass the layer. What holds every convolution is no block.
    holders = (f"{name}." for name in sides if not isinstance(network.get_submodule(name), nn.Sequential))
    blocks = tuple(one for one in holders if not all(name.startswith(one) for name in convolutions))
    names = [name for name in sides if sides[name] == sides[fine[-1]]]
    return ([name for name in names if not name.startswith(blocks)] or fine)[-1]


def grad_cam(
    model: nn.Module, network: nn.Module, layer: str, pixels: Tensor, labels: Tensor, side: int
) -> np.ndarray:
    """Return maps of side × side, each with a peak of 1 or else all zero. The model must be in eval mode."""
    parts = []
    for batch, classes in zip(pixels.split(FACES_AT_ONCE), labels.split(FACES_AT_ONCE), strict=True):
        maps, gradients = _gradients(model, network, layer, batch, classes)
        parts.append((gradients.mean(dim=(2, 3), keepdim=True) * maps).sum(dim=1, keepdim=True))
    heat = F.interpolate(torch.cat(parts).relu(), (side, side), mode="bilinear")[:, 0]
    return (heat / heat.amax(dim=(1, 2), keepdim=True).clamp(min=1e-30)).numpy()


def _gradients(
    model: nn.Module, network: nn.Module, layer: str, pixels: Tensor, labels: Tensor
) -> tuple[Tensor, Tensor]:
    """The layer's maps, and the gradients there of each face's score for its label."""
    captured: list[Tensor] = []

    def capture(module: nn.Module, inputs: object, output: Tensor) -> Tensor:
        # The graph starts here, so a frozen backbone works too. The copy keeps an in-place ReLU off it.
        captured.append(output.detach().requires_grad_())
        return captured[-1].clone()

    with network.get_submodule(layer).register_forward_hook(capture), torch.enable_grad():
        scores = model(pixels.float()).gather(1, labels[:, None]).sum()
        (gradients,) = torch.autograd.grad(scores, captured[-1])
    maps, slopes = as_maps(captured[-1].detach(), network), as_maps(gradients, network)
    assert maps is not None and slopes is not None
    return maps, slopes
