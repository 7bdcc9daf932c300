"""Batches cut from tensors that already lie on the training device."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass
class Batches:
    """Stands in for a DataLoader, whose work for each sample costs more than a small network's step.

    Batches are of nearly equal size, so the last is never too small for batch norm. Several processes
    share each batch, with no padding: the recipe stays the same and each sample counts once.
    """

    inputs: Tensor
    labels: Tensor
    positions: Tensor
    batch_size: int
    shuffle_seed: Callable[[], int] | None = None
    rank: int = 0
    processes: int = 1

    def __len__(self) -> int:
        return math.ceil(len(self.positions) / self.batch_size)

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        positions = self.positions
        if self.shuffle_seed:
            generator = torch.Generator().manual_seed(self.shuffle_seed())
            positions = positions[torch.randperm(len(positions), generator=generator)]
        for batch in positions.to(self.inputs.device).tensor_split(len(self)):
            share = batch[self.rank :: self.processes]
            yield self.inputs.index_select(0, share), self.labels.index_select(0, share)
