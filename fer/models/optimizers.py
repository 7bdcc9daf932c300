"""Optimisers and learning rate schedules."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat
from torch.optim.lr_scheduler import ReduceLROnPlateau

from fer.models.muon import Muon
from fer.settings import Settings


class Part(NamedTuple):
    parameter: torch.Tensor
    share: float = 1  # of the learning rate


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
        self, parts: Sequence[Part], fused: bool = True, bfloat16: bool = False
    ) -> torch.optim.Optimizer:
        groups: dict[tuple[bool, float], list[torch.Tensor]] = {}
        for parameter, share in parts:
            if parameter.requires_grad:
                # A filter over one channel, as in a grey stem, has too little to orthogonalise.
                is_filter = parameter.ndim == 4 and parameter.shape[1] > 1
                groups.setdefault((is_filter and self.optimizer == "muon", share), []).append(parameter)
        listed = [
            {"params": parameters}
            | (self.muon.model_dump() | {"lr": share * self.muon.lr} if muon else {"lr": share * self.lr})
            for (muon, share), parameters in sorted(groups.items())
        ]
        shared: dict[str, Any] = {"lr": self.lr, "weight_decay": self.weight_decay, "fused": fused}
        if self.optimizer == "adam":
            return torch.optim.AdamW(listed, **shared)
        if self.optimizer == "sgd":
            return torch.optim.SGD(listed, momentum=0.9 if self.momentum is None else self.momentum, **shared)
        return Muon(listed, torch.bfloat16 if bfloat16 else torch.float32, betas=(0.9, 0.99), **shared)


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
