"""The fastest accelerator and precision that this machine has."""

import os
import platform
import re
from pathlib import Path
from typing import Any

import torch

from fer.errors import FerError
from fer.models.arithmetic import HALF_TYPES

PRECISIONS = {"32": "32-true", "32-true": "32-true", "bf16": "bf16-mixed", "16": "16-mixed"} | {
    name: name for name in HALF_TYPES
}


def choose_accelerator(asked: str) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    wanted = {"auto": ["cuda", "mps", "cpu"], "gpu": ["cuda", "mps"]}.get(asked, [asked])
    if wanted[0] not in present:
        raise FerError(f"trainer.accelerator={asked} is not valid. Use auto, cpu, gpu, cuda or mps.")
    for name in wanted:
        if present[name]:
            return name
    raise FerError(
        f"trainer.accelerator={asked} needs a GPU, and PyTorch finds none. Use trainer.accelerator=cpu."
    )


def choose_precision(asked: str, accelerator: str) -> str:
    if asked == "auto":
        if has_bfloat16(accelerator):
            return "bf16-mixed"
        return "16-mixed" if accelerator == "cuda" else "32-true"
    if asked not in PRECISIONS:
        raise FerError(f"trainer.precision={asked} is not valid. Use auto, 32, bf16-mixed or 16-mixed.")
    # Lightning makes the same swap: it has no float16 training on a CPU.
    return "bf16-mixed" if (PRECISIONS[asked], accelerator) == ("16-mixed", "cpu") else PRECISIONS[asked]


def has_bfloat16(accelerator: str) -> bool:
    """Emulated bfloat16 is many times slower than float32, so only real instructions count."""
    if accelerator == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return accelerator == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)


def device_for(model: torch.nn.Module) -> torch.device:
    """The fastest that it can answer on. Apple's MPS has no float64, which the closed forms compute in."""
    accelerator = choose_accelerator("auto")
    return torch.device("cpu" if accelerator == "mps" and needs_float64(model) else accelerator)


def needs_float64(model: torch.nn.Module) -> bool:
    return any(tensor.dtype == torch.float64 for tensor in model.state_dict().values())


def describe_hardware(device: torch.device) -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    processor = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {
        "accelerator": device.type,
        "gpu": torch.cuda.get_device_name(device) if device.type == "cuda" else None,
        "processor": processor[1] if processor else platform.processor(),
        "cores": os.cpu_count(),
        "threads": torch.get_num_threads(),
    }
