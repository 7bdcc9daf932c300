"""This process's place among those that torchrun or SLURM started."""

import os
from collections.abc import Mapping
from typing import Any, Literal


def launcher(trainer: Mapping[str, Any]) -> Literal["torchrun", "slurm"] | None:
    """What has already started a process for each of a job's devices, given its `trainer` settings."""
    if "TORCHELASTIC_RUN_ID" in os.environ:
        return "torchrun"
    # Only srun starts tasks, and it numbers its steps. A batch script or salloc's shell is one process.
    tasks = "SLURM_STEP_ID" in os.environ and int(os.environ.get("SLURM_NTASKS", 1)) > 1
    # Tasks that ask for one device each are jobs of their own, as with a seed for each.
    shared = device_count(trainer["devices"]) != 1 or trainer["num_nodes"] != 1
    return "slurm" if tasks and shared else None


def writes_results(trainer: Mapping[str, Any]) -> bool:
    """Only the first process does. The others only share the steps."""
    started_by = launcher(trainer)
    return (
        not started_by or os.environ.get("RANK" if started_by == "torchrun" else "SLURM_PROCID", "0") == "0"
    )


def device_count(devices: Any) -> int | None:
    """None for all that there are."""
    if isinstance(devices, str):
        numbered = [part for part in devices.split(",") if part] if "," in devices else None
        return len(numbered) if numbered else int(devices) if devices.isdigit() else None
    return devices if isinstance(devices, int) else len(devices or ())
