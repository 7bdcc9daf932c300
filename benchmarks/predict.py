"""Measures `fer predict` with the shipped model, always as a whole process.

Usage: python -m benchmarks.predict sfew [PEER_PYTHON] accuracy and speed on SFEW, beside the peer
       python -m benchmarks.predict video              frames a second at 720p
       python -m benchmarks.predict memory             on one minute of 720p, and on ten
       python -m benchmarks.predict card RUN_FOLDER    the model card's figures, on that run's test faces

PEER_PYTHON belongs to an environment with the unrelated package on PyPI that shares our import name.
Without it, the peer's last figures are kept.
"""

import csv
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import RESULTS, ROOT, Timing, save, time_python

DATA = Path(os.environ.get("FER_DATA_DIR", "data")).absolute()
MODEL = ROOT / "fer/inference/shipped.onnx"
RATE, LOOP_SECONDS = 30, 5
PEER = """
import json, sys, cv2
from importlib.metadata import version
from fer.fer import FER
detector, answers = FER(), {}
for path in sys.argv[1:]:
    if faces := detector.detect_emotions(cv2.imread(path)):
        shares = max(faces, key=lambda face: face["box"][2] * face["box"][3])["emotions"]
        answers[path] = max(shares, key=shares.get)
print(json.dumps([version("fer"), answers]))
"""


def keep(key: str, result: dict) -> None:
    model = hashlib.sha256(MODEL.read_bytes()).hexdigest()[:16]
    save("predict", key, result | {"model_sha256": model, "cores": len(os.sched_getaffinity(0))})


def predict(scratch: Path, *arguments: object) -> tuple[Timing, list[dict[str, str]]]:
    timing = time_python("-m", "fer", "predict", *arguments, "--output", scratch / "rows.csv")
    with (scratch / "rows.csv").open(newline="") as file:
        return timing, list(csv.DictReader(file))


def sfew(scratch: Path, peer_python: str | None = None) -> None:
    frames = sorted((DATA / "sfew/images").glob("*/*.jpg"))

    def score(answers: dict[str, str], seconds: float) -> dict:
        """The largest face answers for a frame, and no face counts as wrong."""
        right = sum(answers.get(str(frame)) == frame.parent.name.lower() for frame in frames)
        speed = {"seconds": round(seconds, 2), "pictures_a_second": round(len(frames) / seconds, 1)}
        return {"frames": len(frames), "with_a_face": len(answers), "right": right} | speed

    timing, rows = predict(scratch, *frames)
    ours = score({row["source"]: row["expression"] for row in rows if row["face"] == "0"}, timing.seconds)
    if peer_python:
        started = time.perf_counter()
        printed = subprocess.check_output([peer_python, "-I", "-c", PEER, *frames], text=True)
        version, answers = json.loads(printed.splitlines()[-1])
        peer = score(answers, time.perf_counter() - started) | {"version": version}
    else:
        peer = json.loads((RESULTS / "predict.json").read_bytes())["sfew"]["peer"]
    keep("sfew", {"ours": ours, "peer": peer, "speed_ratio": round(peer["seconds"] / ours["seconds"], 1)})


def write_video(path: Path, seconds: int) -> None:
    """A portrait drifts over a 720p frame. One loop is encoded, and its packets are repeated."""
    import av
    from matplotlib.cbook import get_sample_data
    from PIL import Image

    portrait, count = Image.open(get_sample_data("grace_hopper.jpg")), RATE * LOOP_SECONDS
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=RATE, width=1280, height=720, options={"bf": "0"})
        packets = []
        for turn in np.linspace(0, 2 * np.pi, count, endpoint=False):
            canvas = Image.new("RGB", (1280, 720), "slategray")
            canvas.paste(portrait, (round(384 + 300 * np.sin(turn)), round(60 + 50 * np.cos(turn))))
            packets += stream.encode(av.VideoFrame.from_image(canvas))
        packets += stream.encode()
        for number in range(seconds * RATE):
            original = packets[number % count]
            packet = av.Packet(bytes(original))
            packet.stream, packet.time_base, packet.is_keyframe = (
                stream,
                original.time_base,
                original.is_keyframe,
            )
            packet.pts = packet.dts = number
            container.mux(packet)


def on_video(scratch: Path, seconds: int, *options: object) -> dict:
    path = scratch / f"{seconds}.mp4"
    if not path.exists():
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's
            pool.submit(write_video, path, seconds).result()
    timing, rows = predict(scratch, path, *options)
    frames = len({row["frame"] for row in rows})
    return {
        "analysed_frames": frames,
        "face_numbers": sorted({row["face"] for row in rows}),
        "seconds": timing.seconds,
        "peak_megabytes": timing.peak_megabytes,
    }


def video(scratch: Path) -> None:
    options = {"rows": (), "raw": ("--raw",), "annotated": ("--annotate", scratch)}
    results = {name: on_video(scratch, 20, *chosen) for name, chosen in options.items()}
    for result in results.values():
        result["frames_a_second"] = round(result["analysed_frames"] / result["seconds"], 1)
    keep("video", results)


def memory(scratch: Path) -> None:
    options = ("--every", 10, "--plot", scratch, "--annotate", scratch, "--summary", scratch)
    keep("memory", {f"{minutes} min": on_video(scratch, 60 * minutes, *options) for minutes in (1, 10)})


def card(scratch: Path, folder: str) -> None:
    from fer.analysis.calibration import Reliability, apply_temperature
    from fer.inference.model import ExportedModel
    from fer.runs.reader import Run
    from fer.training.building import load_data
    from fer.training.scores import score

    run, model = Run.read(Path(folder)), ExportedModel.read(MODEL)
    data, stored = load_data(run, DATA), run.predictions.only("test")
    labels = data.samples.labels[data.split.test]
    answers = np.array([model.probabilities(face) for face in data.samples.images[data.split.test]])
    untempered = apply_temperature(answers, 1 / model.description.temperature)
    errors = [Reliability.of(shares, labels).expected_error for shares in (untempered, answers)]
    result = {
        "data": run.metrics.data,
        "samples": run.metrics.samples,
        "megabytes": MODEL.stat().st_size / 1e6,
    }
    result["accuracy_without_copies"] = (
        replace(stored, probabilities=answers).without(run.metrics.seen_test_ids).accuracy
    )
    result["temperature"] = model.description.temperature
    result["calibration_error"] = dict(zip(("before", "after"), errors, strict=True))
    keep("card", result | score(answers, labels, model.description.classes))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sfew, video, memory, card)}
    if not sys.argv[1:] or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        parts[sys.argv[1]](Path(folder), *sys.argv[2:])
