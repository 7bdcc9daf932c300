"""Times the same work through the command and through Python, and beside another checkout's command.

Usage: python -m benchmarks.interfaces [--beside CHECKOUT] [fast_cnn|mlp|pictures|video]...
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks.timing import ROOT, save, time_python
from fer.files import usual_data_dir

DATA = usual_data_dir().absolute()
TRAIN = "import fer; [fer.train(model={model!r}, fold=fold, output_dir={scratch!r}) for fold in {folds}]"
PREDICT = "import fer; fer.predict({inputs!r}, output={output!r})"
REPEATS = {"fast_cnn": 1, "mlp": 2, "pictures": 7, "video": 7}


def forms(work: str, scratch: str) -> tuple[list[str], str]:
    """The command's arguments, and the same in Python."""
    if work == "fast_cnn":
        command = ["train", "model=fast_cnn", f"output_dir={scratch}"]
        return command, TRAIN.format(model=work, scratch=scratch, folds=[None])
    if work == "mlp":
        command = ["train", "-m", "model=mlp", "fold=0,1,2,3,4", f"output_dir={scratch}"]
        return command, TRAIN.format(model=work, scratch=scratch, folds=[0, 1, 2, 3, 4])
    inputs, output = (
        str(DATA / ("sfew/images" if work == "pictures" else "videos/actor.mp4")),
        f"{scratch}/rows.csv",
    )
    return ["predict", inputs, "--output", output], PREDICT.format(inputs=inputs, output=output)


def measure(work: str, beside: Path | None) -> None:
    seconds: dict[str, list[float]] = {}
    for _ in range(REPEATS[work]):  # in turn, so that a slow minute hits all of them
        for name in ("beside", "command", "python")[beside is None :]:
            with tempfile.TemporaryDirectory() as scratch:
                command, code = forms(work, scratch)
                arguments = ["-c", code] if name == "python" else ["-m", "fer", *command]
                timing = time_python(*arguments, checkout=beside if beside and name == "beside" else ROOT)
            seconds.setdefault(name, []).append(timing.seconds)
            print(work, name, timing.seconds, timing.output[-110:] * (work == "fast_cnn"), flush=True)
    save("interfaces", work, {name: statistics.median(own) for name, own in seconds.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("works", nargs="*", choices=list(REPEATS))
    parser.add_argument("--beside", type=Path)
    asked = parser.parse_args()
    for work in asked.works or REPEATS:
        measure(work, asked.beside and asked.beside.absolute())
