"""Times loading, an epoch, the ensemble and the report on FER-2013, and on ten times as many faces.

Usage: python -m benchmarks.scale SCRATCH_FOLDER [table] [folders] [--load-only]

The further faces are FER-2013's, warped at random. They take 5 GB of disk. The folders bring no splits, so
loading them includes the search for near copies. With `--load-only`, only the loading is timed.
"""

import os
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.timing import newest_metrics, save, time_python
from fer.files import usual_data_dir

# A narrow network leaves the time to the handling of the data.
JOB = ("model.widths=[8,16]", "trainer.max_epochs=1", "model.test_flip=false", "model.test_crop=1")
LOAD = """
import sys, time
from fer.data.fer2013 import Fer2013
from fer.data.own.datamodule import OwnPictures
started = time.perf_counter()
{"fer2013": Fer2013, "folder": OwnPictures}[sys.argv[1]](path=sys.argv[2]).load()
print(time.perf_counter() - started)
"""


def faces(times):
    import torch

    from fer.data import fer2013
    from fer.data.augment import Augmentation

    samples = fer2013.read_fer2013(usual_data_dir() / fer2013.Fer2013.usual_path)
    usages = {split: usage for usage, split in fer2013.USAGES.items()}
    warp, images = Augmentation(rotate=25, scale=0.25, shift=0.15), torch.from_numpy(samples.images)
    torch.manual_seed(0)
    for copy in range(times):
        parts = (warp.apply(part, 48).round().byte() if copy else part for part in images.split(1024))
        pixels = (face[0] for part in parts for face in part.numpy())
        yield from zip(pixels, samples.labels, map(usages.get, samples.splits), strict=True)


def write_table(path, times):
    words = [str(value) for value in range(256)]
    with path.open("w") as file:
        file.write("emotion,pixels,Usage\n")
        for face, label, usage in faces(times):
            file.write(f"{label},{' '.join([words[value] for value in face.tobytes()])},{usage}\n")


def write_folders(path, times):
    from PIL import Image

    for row, (face, label, _) in enumerate(faces(times)):
        (path / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(face).save(path / str(label) / f"{row}.png", compress_level=1)


def measure(scratch, form, times, load_only):
    data, write = {"table": ("fer2013", write_table), "folders": ("folder", write_folders)}[form]
    path, runs = scratch / f"{form}_{times}", scratch / f"{form}_{times}_runs"
    if not path.exists():
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's
            pool.submit(write, path, times).result()
    shutil.rmtree(os.environ["FER_CACHE_DIR"], ignore_errors=True)  # so that every picture is decoded
    timings = {"load": time_python("-c", LOAD, data, path)}
    seconds = {"load": float(timings["load"].output)}
    if load_only:
        print(f"{form} x{times}: {seconds['load']:.1f} s")
        return
    jobs = ("-m", *JOB, f"data={data}", f"data.path={path}", "model.lr=0.01,0.02", f"output_dir={runs}")
    timings["two jobs"] = time_python("train.py", *jobs)
    seconds["epoch"] = newest_metrics(runs)["train_seconds"]
    for name, full in (("ensemble", "false"), ("report", "true")):
        timings[name] = time_python("evaluate.py", f"output_dir={runs}", f"report.full={full}")
    seconds = {name: timing.seconds for name, timing in timings.items()} | seconds
    peaks = {name: timing.peak_megabytes for name, timing in timings.items()}
    rounded = {name: round(value, 1) for name, value in seconds.items()}
    save("scale", f"{form} x{times}", {"seconds": rounded, "peak_megabytes": peaks})


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    folder = Path(sys.argv[1]).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["FER_CACHE_DIR"] = str(folder / "cache")
    for layout in [word for word in sys.argv[2:] if word != "--load-only"] or ("table", "folders"):
        for size in (1, 10):
            measure(folder, layout, size, "--load-only" in sys.argv)
