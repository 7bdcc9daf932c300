"""Stops one run at twenty random moments, resumes it each time, and compares it with an unbroken run.

Usage: python -m benchmarks.kills
"""

import itertools
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import ROOT, newest_metrics, save, time_python

STOPS = 20
# Epochs this short put many of the stops in a validation or a checkpoint.
JOB = (
    "model=fast_cnn",
    "model.widths=[16,32,64]",
    "data=synthetic",
    "data.count=350",
    "trainer.max_epochs=160",
)


def stop_once(arguments, stop, delay, in_training):
    """Return the exit status, and whether it printed a traceback."""
    command = [sys.executable, "train.py", *arguments]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        if in_training:
            process.stderr.readline()  # names the run's folder
        time.sleep(delay)
        process.send_signal(stop)
        printed = process.stderr.read()
    return process.returncode, "Traceback" in printed


def measure(scratch):
    unbroken, broken, chance = scratch / "unbroken", scratch / "broken", random.Random(0)
    seconds = time_python("train.py", *JOB, f"output_dir={unbroken}").seconds
    training, stops = newest_metrics(unbroken)["train_seconds"], []
    for stop in itertools.islice(itertools.cycle([signal.SIGKILL, signal.SIGTERM, signal.SIGINT]), STOPS):
        runs = list(broken.glob("*"))
        arguments = [f"resume={runs[0]}"] if runs else [*JOB, f"output_dir={broken}"]
        in_training = chance.random() < 0.8
        delay = chance.uniform(0, 1.5 * training / STOPS if in_training else seconds - training)
        status, traceback = stop_once(arguments, stop, delay, in_training)
        stops.append(
            {
                "signal": stop.name,
                "during": "training" if in_training else "start-up",
                "after_seconds": round(delay, 2),
                "status": status,
                "traceback": traceback,
                "counted_as_finished": bool(list(broken.glob("*/metrics.json"))),
            }
        )
    (run,), (reference,) = broken.iterdir(), unbroken.iterdir()
    time_python("train.py", f"resume={run}")
    same = {
        name: (run / name).read_bytes() == (reference / name).read_bytes()
        for name in ("predictions.csv", "history.csv")
    }
    save("kills", " ".join(JOB), {"identical": same, "stops": stops})
    wrong = [stop for stop in stops if not stop["status"] or stop["traceback"] or stop["counted_as_finished"]]
    sys.exit(bool(wrong) or not all(same.values()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder))
