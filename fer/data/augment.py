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
    stretch: float | None = Field(default=None, ge=0, le=1)  # how much wider or taller, at most
    shear: float | None = Field(default=None, ge=0, le=1)  # the slide of top past bottom, in sides
    erase: float = Field(default=0, ge=0, le=1)  # the chance that a rectangle is blanked
    blur: float = Field(default=0, ge=0, le=0.1)  # the widest Gaussian's deviation, as a share of the side
    light: float = Field(default=0, ge=0, lt=1)  # a share of the contrast and brightness, either way
    mixup: float = Field(default=0, ge=0, le=4)  # the Beta distribution's alpha (Zhang et al., 2018)

    @property
    def changes_images(self) -> bool:
        return any(self.model_dump().values())

    def apply(self, images: Tensor, size: int) -> Tensor:
        """Return float images of `size` by `size`."""
        images = images.float()
        if self.rotate or self.scale or self.shift or self.stretch or self.shear:
            images = self._warp(images, size)
        else:
            images = resize(images, size)
            if self.flip:
                images = torch.where(_uniform(images, 1, 1, 1) < 0, images.flip(-1), images)
        images = self._blur(images) if self.blur else images
        images = self._relight(images) if self.light else images
        return self._erase(images) if self.erase else images

    def mix(self, images: Tensor, labels: Tensor, classes: int) -> tuple[Tensor, Tensor]:
        """Blend each image and its label with the batch's next."""
        if not self.mixup:
            return images, labels
        alpha = torch.full((len(images), 1), self.mixup, device=images.device)
        share = torch.distributions.Beta(alpha, alpha, validate_args=False).sample()  # checks would wait
        labels = labels if labels.ndim == 2 else F.one_hot(labels, classes).float()
        return images.lerp(images.roll(1, 0), share[..., None, None]), labels.lerp(labels.roll(1, 0), share)

    def _blur(self, images: Tensor) -> Tensor:
        """A third of the images stay sharp."""
        deviation = 2 * self.blur * (0.25 + 0.75 * _uniform(images, 1, 1, 1)).clamp(min=1e-3)
        centres = _pixel_centres(images.shape[-1], images.device)
        closeness = -((centres[:, None] - centres) / deviation).square() / 2
        weights = closeness.clamp(min=-30).softmax(dim=-1)  # denormal numbers would slow the products
        return weights @ images @ weights.mT

    def _relight(self, images: Tensor) -> Tensor:
        contrast, brightness = 1 + self.light * _uniform(images, 2, 1, 1, 1).transpose(0, 1)
        mean = images.mean(dim=(1, 2, 3), keepdim=True)
        return (images * contrast + mean * (brightness - contrast)).clamp_(0, 255)

    def _warp(self, images: Tensor, size: int) -> Tensor:
        """Flip, turn, scale, stretch, shift and resize in one pass over the pixels."""
        turn, zoom, across, down, side = _uniform(images, 5).T
        angle, zoom = turn * math.radians(self.rotate), 1 + zoom * self.scale
        mirror = torch.where(side < 0, -1, 1) if self.flip else 1
        cos, sin, reach = zoom * angle.cos(), zoom * angle.sin(), 2 * self.shift
        right, below = torch.stack([cos, sin]) * mirror, torch.stack([-sin, cos])
        if self.stretch or self.shear:
            wide, slant = _uniform(images, 2).T
            wide, slant = (1 + (self.stretch or 0)) ** (wide / 2), slant * (self.shear or 0)
            right, below = right * wide, (below + slant * torch.stack([cos, sin])) / wide
        maps = torch.stack([*right, *below, across * reach, down * reach], dim=1)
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
