"""Trains on FER-2013, and gives each job's accuracy and its cost in yardsticks.

Usage: python -m benchmarks.accuracy OUTPUT_DIR ["OVERRIDES OF A JOB"]...
"""

import statistics
import sys
from pathlib import Path

from benchmarks.timing import newest_metrics, save, time_python

JOBS = [f"model=fast_cnn seed={seed}" for seed in range(3)]
KEPT = ("val_accuracy", "test_accuracy", "test_accuracy_unseen", "parameters", "hardware", "versions")


def yardstick() -> float:
    return float(time_python("benchmarks/yardstick.py").output)


def measure(output_dir: Path, jobs: list[str]) -> None:
    after = yardstick()
    for job in jobs:
        timing = time_python("train.py", *job.split(), f"output_dir='{output_dir}'")
        before, after = after, yardstick()
        metrics = newest_metrics(output_dir)
        cost = {
            "yardsticks": round(timing.seconds / statistics.mean([before, after]), 2),
            "seconds": timing.seconds,
            "yardstick_seconds": [before, after],
            "peak_megabytes": timing.peak_megabytes,
        }
        save("accuracy", job, cost | {key: metrics[key] for key in KEPT})


if __name__ == "__main__":
    measure(Path(sys.argv[1]), sys.argv[2:] or JOBS)
