"""Times the everyday commands as whole processes, on small and on full data.

Usage: python -m benchmarks.commands [small|full] [OUTPUT_DIR] [train|evaluate]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.timing import newest_metrics, save, time_python

COMMANDS = (
    "train.py -m model=resnet_mini fold=0,1,2,3,4",
    "train.py -m model=mlc,mlp fold=0,1,2,3,4",
    "evaluate.py ensemble=weighted",
)
TRAINING_DATA = {"small": ["data=synthetic", "data.count=210"], "full": []}


def measure(size: str, output_dir: Path, only: str) -> None:
    for command in (command for command in COMMANDS if command.startswith(only)):
        words = command.split() + (TRAINING_DATA[size] if command.startswith("train") else [])
        timing = time_python(*words, f"output_dir='{output_dir}'")
        print(timing.output)
        save(
            "commands",
            f"{size}: {command}",
            timing.record() | {"hardware": newest_metrics(output_dir)["hardware"]},
        )


if __name__ == "__main__":
    for size in sys.argv[1:2] or TRAINING_DATA:
        with tempfile.TemporaryDirectory() as scratch:
            measure(size, Path(sys.argv[2] if sys.argv[2:] else scratch), "".join(sys.argv[3:4]))
