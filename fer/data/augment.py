"""Random changes to a whole batch of images at once, on its device."""

import math

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional as F

from fer.settings import Settings


class Augmentation(Settings):
    flip: bool = False
    rotate: float = Field(default=0, ge=0, le=180)  # degrees, either way
    scale: float = Field(default=0, ge=0, lt=1)  # a share of the size, either way
    shift: float = Field(default=0, ge=0, lt=1)  # a share of the side, either way
    erase: float = Field(default=0, ge=0, le=1)  # the chance that a rectangle is blanked

    @property
    def changes_images(self) -> bool:
        return any(self.model_dump().values())

    def apply(self, images: Tensor, size: int) -> Tensor:
        """Return float images of `size` by `size`."""
        images = images.float()
        if self.rotate or self.scale or self.shift:
            images = self._warp(images, size)
        else:
            images = resize(images, size)
            if self.flip:
                images = torch.where(_uniform(images, 1, 1, 1) < 0, images.flip(-1), images)
        return self._erase(images) if self.erase else images

    def _warp(self, images: Tensor, size: int) -> Tensor:
        """Flip, turn, scale, shift and resize in one pass over the pixels."""
        turn, zoom, across, down, side = _uniform(images, 5).T
        angle, zoom = turn * math.radians(self.rotate), 1 + zoom * self.scale
        mirror = torch.where(side < 0, -1, 1) if self.flip else 1
        cos, sin, reach = zoom * angle.cos(), zoom * angle.sin(), 2 * self.shift
        maps = torch.stack([cos * mirror, sin * mirror, -sin, cos, across * reach, down * reach], dim=1)
        centres = _pixel_centres(size, images.device)
        x, y = torch.meshgrid(centres, centres, indexing="xy")
        grid = torch.stack([x, y, torch.ones_like(x)], dim=-1).view(-1, 3) @ maps.view(-1, 3, 2)
        return F.grid_sample(images, grid.view(-1, size, size, 2), padding_mode="border", align_corners=False)

    def _erase(self, images: Tensor) -> Tensor:
        chosen = _uniform(images, 1, 1).abs() < self.erase
        centre, half_side = _uniform(images, 2, 1), (0.3 + 0.15 * _uniform(images, 2, 1)) * chosen
        rows, columns = ((_pixel_centres(images.shape[-1], images.device) - centre).abs() < half_side).unbind(
            1
        )
        inside = rows[:, None, :, None] & columns[:, None, None, :]
        return torch.where(inside, images.mean(dim=(2, 3), keepdim=True), images)


def resize(images: Tensor, size: int) -> Tensor:
    if images.shape[-2:] == (size, size):
        return images
    return F.interpolate(images, (size, size), mode="bilinear", antialias=bool(size < images.shape[-1]))


def _uniform(images: Tensor, *shape: int) -> Tensor:
    """Draw from -1 to 1 for each image."""
    return torch.empty(len(images), *shape, device=images.device).uniform_(-1, 1)


def _pixel_centres(size: int, device: torch.device) -> Tensor:
    return (2 * torch.arange(size, device=device) + 1) / size - 1
