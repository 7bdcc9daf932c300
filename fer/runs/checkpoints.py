"""Checkpoints: written whole, and read without running their code."""

import hashlib
import io
from pathlib import Path
from typing import Any

import torch

from fer.errors import FerError
from fer.files import replacing


def save_checkpoint(checkpoint: dict[str, Any], path: Path | str) -> None:
    # Through memory, because PyTorch's writer hides a full disk behind an obscure RuntimeError.
    content = io.BytesIO()
    torch.save(checkpoint, content)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with replacing(Path(path)) as file:
        file.write(content.getbuffer())


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def load_checkpoint(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise FerError(f"{path} does not exist. Restore it, or train again.")
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged pickle can raise anything
        raise FerError(
            f"{path} is damaged, or holds more than weights. Restore it, or train again."
        ) from error
