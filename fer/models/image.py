"""What image models share: any image set's size and colours, augmentation, and flips at test time."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import torch
from pydantic import Field
from torch import Tensor, nn

from fer.data.augment import Augmentation, resize
from fer.errors import FerError
from fer.models.base import Batch, Classifier

LUMA = (0.299, 0.587, 0.114)
MOST_BYTES_SHRUNK = 2**30


def to_grey(pixels: Tensor) -> Tensor:
    if pixels.shape[1] == 1:
        return pixels
    red, green, blue = pixels.split(1, dim=1)
    return LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue


class Normalise(nn.Module):
    """Turns grey or RGB pixels of 0 to 255 into as many channels as `mean` has."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, mean: Sequence[float], deviation: Sequence[float]) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean).view(-1, 1, 1))
        self.register_buffer("deviation", torch.tensor(deviation).view(-1, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        pixels = to_grey(pixels) if len(self.mean) == 1 else pixels
        return ((pixels - self.mean) / self.deviation).contiguous(memory_format=torch.channels_last)


class ImageClassifier(Classifier):
    """Takes grey or RGB pixels of 0 to 255, shaped (image, channel, row, column), at any size."""

    takes = "images"

    class Settings(Classifier.Settings):
        input_size: int = Field(default=48, ge=16, le=1024)
        growth: list[Annotated[float, Field(gt=0, le=1)]] = Field(default=[1.0], min_length=1)
        augment: Augmentation = Augmentation()
        test_flip: bool = False  # average each answer with that for the mirror image
        test_crop: float = Field(
            1, ge=0.5, le=1
        )  # below 1, also for two corner crops of this share of a side

        teacher_share: float | None = Field(default=None, gt=0, le=1)  # of each target; by default a half

    settings: Settings
    teachers: Callable[[Tensor, Tensor, float], Tensor] | None = None

    def __init__(self, **hyperparameters: Any) -> None:
        super().__init__(**hyperparameters)
        # The side that it last trained at, and so answers at. At any other, a growing network is far worse.
        self.size = self.settings.input_size
        self.network.to(memory_format=torch.channels_last)

    def prepare_inputs(self, inputs: Tensor, device: torch.device, precision: str) -> Tensor:
        """Shrink large images once, if they then fit in memory. Otherwise each batch is shrunk."""
        if len(inputs) * inputs.shape[1] * self.settings.input_size**2 <= MOST_BYTES_SHRUNK:
            inputs = self.shrink(inputs)
        return inputs.contiguous(memory_format=torch.channels_last)

    def shrink(self, images: Tensor, size: int | None = None) -> Tensor:
        """Small images stay as they are, which saves memory, and are enlarged on their way in."""
        size = size or self.settings.input_size
        if images.ndim != 4 or images.shape[-1] <= size:
            return images
        images = torch.cat([resize(part.float(), size).round().byte() for part in images.split(64)])
        return images.contiguous(memory_format=torch.channels_last)

    def on_train_epoch_start(self) -> None:
        """Early epochs learn as much from smaller images, which cost less."""
        growth, epochs = self.settings.growth, max(self.trainer.max_epochs or 1, self.current_epoch + 1)
        self.size = self.size_at(growth[-1 - (epochs - self.current_epoch - 1) * len(growth) // epochs])

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["size"] = self.size

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_load_checkpoint(checkpoint)
        self.size = checkpoint.get("size", self.settings.input_size)

    def size_at(self, share: float) -> int:
        return max(16, round(share * self.settings.input_size))

    def on_after_batch_transfer(self, batch: Batch, dataloader_idx: int) -> Batch:
        first = batch if isinstance(batch, Tensor) else batch[0]
        if first.ndim == 4 and first.is_floating_point() and 0 < first.max() < 5:
            raise FerError(
                "Pixels must be from 0 to 255. Use PILToTensor in place of ToTensor and Normalize."
            )
        if self.trainer.predicting:  # its batches need no labels
            return batch
        images, labels = self.shrink(batch[0]), batch[1]
        if self.trainer.training and images.ndim == 4:
            images = self.settings.augment.apply(images, self.size)
            images, labels = self.settings.augment.mix(images, labels, len(self.settings.classes))
        return images, labels

    def targets(self, inputs: Tensor, labels: Tensor) -> Tensor:
        return self.teachers(inputs, labels, self.settings.teacher_share or 0.5) if self.teachers else labels

    def forward(self, pixels: Tensor) -> Tensor:
        # In training, augmentation has chosen the size.
        return self.network(pixels.float() if self.training else resize(pixels.float(), self.size))

    def probabilities(self, pixels: Tensor) -> Tensor:
        views = [pixels := self.shrink(self.shrink(pixels), self.size)]
        if self.settings.test_crop < 1:
            side = round(self.settings.test_crop * pixels.shape[-1])
            views += [pixels[..., :side, :side], pixels[..., -side:, -side:]]
        if self.settings.test_flip:
            views += [view.flip(-1) for view in views]
        return torch.stack(list(map(super().probabilities, views))).mean(dim=0)

    def answer(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The probabilities, and the embedding: what the last linear layer gets, as a mean over the views."""
        heads = [layer for layer in self.network.modules() if isinstance(layer, nn.Linear)]
        if not heads:
            return (probabilities := self.probabilities(pixels)), probabilities
        views: list[Tensor] = []
        with heads[-1].register_forward_pre_hook(lambda _, inputs: views.append(inputs[0].flatten(1))):
            return self.probabilities(pixels), torch.stack(views).float().mean(dim=0)
