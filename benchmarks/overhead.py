"""Times ferlab beside the same work done the usual way.

Usage: python -m benchmarks.overhead [help|mlp|shallow_cnn|resnet_mini]...
"""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import newest_metrics, save, time_python

# An epoch's time is in proportion to its faces, so a tenth of FER-2013's count stands for it.
EPOCHS = {"shallow_cnn": (2, "data=synthetic", "data.count=4800"), "resnet_mini": (4, "data=sfew_images")}


def record(name: str, ours: float, baseline: float) -> None:
    result = {
        "seconds": round(ours, 2),
        "baseline_seconds": round(baseline, 2),
        "ratio": round(ours / baseline, 3),
    }
    save("overhead", name, result)


def median_of_three(*arguments: str) -> float:
    return statistics.median(time_python(*arguments).seconds for _ in range(3))


def measure(part: str, scratch: Path) -> None:
    output = f"output_dir='{scratch}'"
    if part == "help":
        lightning = median_of_three("-c", "import pytorch_lightning")
        for command in ("fer --help", "fer train --help"):
            record(command, median_of_three("-m", *command.split()), lightning)
    elif part == "mlp":
        ours = time_python("train.py", "-m", "model=mlp", "fold=0,1,2,3,4", output)
        record("five folds of mlp", ours.seconds, time_python("-m", "benchmarks.baselines", "mlp").seconds)
    else:
        epochs, *data = EPOCHS[part]
        time_python("train.py", f"model={part}", *data, f"trainer.max_epochs={epochs}", output)
        metrics = newest_metrics(scratch)
        train, held_out = metrics["samples"]["train"], metrics["samples"]["val"] or metrics["samples"]["test"]
        stock = time_python("-m", "benchmarks.baselines", part, epochs, train, held_out)
        record(f"an epoch of {part}", metrics["train_seconds"] / epochs, float(stock.output.split()[-1]))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("help", "mlp", *EPOCHS):
        with tempfile.TemporaryDirectory() as scratch:
            measure(part, Path(scratch))
