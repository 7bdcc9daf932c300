"""Muon for convolutions, and AdamW for the rest, as one optimiser."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

# Jordan et al., 2024. Each step pushes every singular value toward 1.
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 3


def orthogonalise(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class Muon(torch.optim.AdamW):
    """PyTorch's own Muon takes no convolutions, and uses bfloat16 even where that is slow.

    With `normalise`, filters are kept at unit length. Batch norm ignores their scale, and filters that
    grew would shrink the effective rate.
    """

    def __init__(self, groups: list[dict[str, Any]], dtype: torch.dtype, **adam: Any) -> None:
        """The groups that have a `momentum` and `normalise` are Muon's."""
        super().__init__(groups, **adam)
        self.dtype = dtype  # of the orthogonalisation

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for filters in group["params"] if "normalise" in group else ():
                    if filters.grad is not None:
                        self._update(filters, filters.grad, group)
                        filters.grad = None  # so that AdamW passes over them
        super().step()
        return loss

    def _update(self, filters: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        state = self.state[filters]
        if not state:
            state.update(velocity=torch.zeros_like(filters), step=torch.zeros(()))  # AdamW loads a `step`
        velocity = state["velocity"].mul_(group["momentum"]).add_(gradient)
        # In this order the channels-last tensors flatten without a copy.
        nesterov = gradient.add(velocity, alpha=group["momentum"]).to(self.dtype).movedim(1, -1)
        update = orthogonalise(nesterov.flatten(1)).reshape(nesterov.shape).movedim(-1, 1)
        if group["normalise"]:
            filters.mul_(len(filters) ** 0.5 / filters.norm())
        else:
            filters.mul_(1 - group["lr"] * group["weight_decay"])
        filters.add_(update, alpha=-group["lr"])
