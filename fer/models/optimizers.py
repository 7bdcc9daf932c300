"""Optimisers and learning rate schedules."""

import math
from typing import Any, Literal

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat
from torch import nn
from torch.optim.lr_scheduler import ReduceLROnPlateau

from fer.models.muon import Muon
from fer.settings import Settings


class MuonSettings(Settings):
    lr: PositiveFloat = 0.01
    momentum: float = Field(default=0.9, ge=0, lt=1)
    normalise: bool = False


class Optimization(Settings):
    optimizer: Literal["adam", "sgd", "muon"] = "adam"
    lr: PositiveFloat = 0.001
    momentum: float | None = Field(default=None, ge=0, lt=1)  # of SGD; by default 0.9
    muon: MuonSettings = MuonSettings()
    weight_decay: NonNegativeFloat = 0  # decoupled, as in AdamW, save under SGD
    schedule: Literal["constant", "linear", "cosine", "plateau"] = "constant"
    warmup: float = Field(default=0.05, ge=0, lt=1)  # the share of a linear or cosine schedule that rises
    patience: NonNegativeInt = 5  # the epochs without a lower loss after which a plateau halves the rate

    def build_optimizer(
        self, network: nn.Module, fused: bool = True, bfloat16: bool = False
    ) -> torch.optim.Optimizer:
        trained: list[torch.Tensor] = [
            parameter for parameter in network.parameters() if parameter.requires_grad
        ]
        if self.optimizer == "adam":
            return torch.optim.AdamW(trained, self.lr, weight_decay=self.weight_decay, fused=fused)
        if self.optimizer == "sgd":
            momentum = 0.9 if self.momentum is None else self.momentum
            return torch.optim.SGD(trained, self.lr, momentum, weight_decay=self.weight_decay, fused=fused)
        # A filter over one channel, as in a grey stem or a depthwise layer, has too little to orthogonalise.
        filters = [parameter for parameter in trained if parameter.ndim == 4 and parameter.shape[1] > 1]
        rest = [parameter for parameter in trained if parameter.ndim != 4 or parameter.shape[1] == 1]
        adam = {"lr": self.lr, "betas": (0.9, 0.99), "weight_decay": self.weight_decay, "fused": fused}
        dtype = torch.bfloat16 if bfloat16 else torch.float32
        return Muon(filters, rest, self.muon.lr, self.muon.momentum, self.muon.normalise, dtype, **adam)


class Schedule:
    """Sets the rate from the run's progress. Lightning's own stepping can lose a step on resume."""

    def __init__(
        self, optimizer: torch.optim.Optimizer, settings: Optimization, state: dict[str, Any] | None
    ) -> None:
        self.optimizer, self.settings = optimizer, settings
        self.peaks = [group["lr"] for group in optimizer.param_groups]
        self.plateau = ReduceLROnPlateau(optimizer, factor=0.5, patience=settings.patience)
        if state:
            self.plateau.load_state_dict(state)

    def set_progress(self, progress: float) -> None:
        schedule, warmup = self.settings.schedule, self.settings.warmup
        if schedule in ("linear", "cosine"):
            left = (1 - progress) / (1 - warmup)
            falling = left if schedule == "linear" else (1 - math.cos(math.pi * left)) / 2
            share = progress / warmup if progress < warmup else falling
            for group, peak in zip(self.optimizer.param_groups, self.peaks, strict=True):
                group["lr"] = peak * share

    def end_epoch(self, loss: float | None) -> None:
        if self.settings.schedule == "plateau" and loss is not None:
            self.plateau.step(loss)

    def state_dict(self) -> dict[str, Any]:
        return self.plateau.state_dict()
