"""Reads a file of weights that the user supplies, without running its code."""

import shlex
from pathlib import Path

import torch
from torch import Tensor

from fer.errors import FerError

# The pickled number with which torch.save began a file before PyTorch 1.6.
OLD_FORMAT = b"\x80\x02\x8a\x0a" + (0x1950A86A20F9469CFC6C).to_bytes(10, "little")
WRAPPERS = ("state_dict", "model_state_dict", "model")
CONVERT = (
    "import sys, torch, safetensors.torch as s; "
    "w = torch.load(sys.argv[1], 'cpu', weights_only=False); "
    "s.save_file({k: v.contiguous().clone() for k, v in w.items()}, sys.argv[2])"
)


def read_weights(path: Path) -> dict[str, Tensor]:
    """Take safetensors, or what today's `torch.save` writes."""
    if not path.is_file():
        raise FerError(f"{path} does not exist. Check model.weights=.")
    with path.open("rb") as file:
        if file.read(len(OLD_FORMAT)) == OLD_FORMAT:
            converted = path.with_suffix(".safetensors")
            raise FerError(
                f"{path} is in the format from before PyTorch 1.6, which PyTorch opens only by running the "
                f"file's code. ferlab never does. If you trust it, convert it once and use {converted}:\n"
                f'python -c "{CONVERT}" {shlex.join([str(path), str(converted)])}'
            )
    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
        # A training checkpoint keeps them under one of these.
        return dict(next((content[key] for key in WRAPPERS if key in content), content))
    except Exception as error:  # a damaged pickle can raise anything
        raise FerError(f"{path} is damaged, or holds more than weights. Fetch it again.") from error
