"""This process's place among those that torchrun or SLURM started."""

import os


def started_by_launcher() -> bool:
    """Whether there is already a process for each device."""
    return "TORCHELASTIC_RUN_ID" in os.environ or int(os.environ.get("SLURM_NTASKS", 1)) > 1


def writes_results() -> bool:
    """Only the first process does. The others only share the steps."""
    return not started_by_launcher() or os.environ.get("RANK", os.environ.get("SLURM_PROCID")) == "0"
