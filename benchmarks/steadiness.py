"""Measures how steady a video's expressions and numbers are, on clips that it builds from still portraits.

Usage: python -m benchmarks.steadiness [FOLDER]

Each picture under FOLDER must show another person. Without it, RAF-DB's test faces are taken.
"""

import io
import itertools
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd

import fer
from benchmarks.predict import DATA, keep
from fer.imaging.folders import find_pictures
from fer.imaging.pictures import read_picture
from fer.inference.video import read_video

RATE, WIDTH, HEIGHT, SIDE = 25, 480, 256, 150
SPOT, TRIALS = WIDTH // 2, 20
RANDOM = np.random.default_rng(0)


def shot(*placed: tuple[np.ndarray, float]) -> np.ndarray:
    """Portraits at their places from left to right, with a camera's noise and a pixel of shake."""
    canvas = np.full((HEIGHT, WIDTH, 3), (90, 100, 110), np.float32)
    for portrait, centre in placed:
        rows, columns = portrait.shape[:2]
        left, top = round(centre - columns / 2), (HEIGHT - rows) // 2
        canvas[top : top + rows, left : left + columns] = portrait
    shaken = np.roll(canvas, RANDOM.integers(-1, 2, 2), (0, 1))
    return (shaken + 2 * RANDOM.standard_normal(shaken.shape, np.float32)).clip(0, 255).astype(np.uint8)


def clip(pictures: Iterable[np.ndarray]) -> bytes:
    first, *rest = pictures
    with av.open(file := io.BytesIO(), "w", "mp4") as container:
        size = {"width": first.shape[1], "height": first.shape[0]}
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast"}, **size)
        for picture in (first, *rest):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())
    return file.getvalue()


def faces(video: bytes, **options: float) -> pd.DataFrame:
    return fer.predict(video, data_dir=DATA, **options).dropna(subset="face")


def portraits(folder: Path) -> Iterator[np.ndarray]:
    """Those in which one face is found, in a random order, over and over."""

    def scaled(picture: np.ndarray) -> np.ndarray:
        return cv2.resize(picture, None, None, *[SIDE / max(picture.shape[:2])] * 2, cv2.INTER_CUBIC)

    paths = find_pictures(folder)
    pictures = (scaled(read_picture(paths[at])) for at in RANDOM.permutation(len(paths)))
    scores = ((one, fer.predict(shot((one, SPOT)), data_dir=DATA)["detection_score"]) for one in pictures)
    return itertools.cycle(one for one, score in scores if len(score) == 1 and score[0] > 0.7)


def still(people: Iterator[np.ndarray]) -> dict:
    """Changes of expression in 50 frames of one face."""
    changes: dict[str, list[int]] = {"raw": [], "smoothed": []}
    for portrait in itertools.islice(people, 2 * TRIALS):
        video = clip(shot((portrait, SPOT)) for _ in range(50))
        for name, options in (("raw", {"smooth": 0}), ("smoothed", {})):
            shown = faces(video, **options).drop_duplicates("frame")["expression"].to_numpy()
            changes[name].append(int((shown[1:] != shown[:-1]).sum()))
    return {"clips": 2 * TRIALS, "most_changes": {name: max(counts) for name, counts in changes.items()}}


def ten(people: Iterator[np.ndarray]) -> dict:
    """Ten people, one after another in one spot, for 0.6 seconds each."""
    groups = [list(itertools.islice(people, 10)) for _ in range(TRIALS // 2)]
    clips = (clip(shot((one, SPOT)) for one in group for _ in range(15)) for group in groups)
    return {"numbers": [faces(video)["face"].nunique() for video in clips]}


def crossing(people: Iterator[np.ndarray]) -> dict:
    """Two people change places in two seconds, and one passes behind the other."""
    kept = 0
    for back, front in itertools.islice(zip(people, people, strict=False), TRIALS):
        rows = faces(clip(shot((back, x), (front, WIDTH - x)) for x in np.linspace(90, WIDTH - 90, 50)))
        before, after = (rows[rows["frame"] == at].sort_values("x")["face"].tolist() for at in (0, 49))
        kept += len(before) == 2 and before == after[::-1] and rows["face"].nunique() == 2
    return {"clips": TRIALS, "kept": kept}


def actor(_: object) -> dict:
    """Real footage: two seconds are blacked out, or half a second from a smile is put among sad frames."""
    frames = [frame.picture for frame in read_video(DATA / "videos/actor.mp4")]
    starts = range(0, len(frames) - 100, 35)
    away = [[*frames[at : at + 25], *[0 * frames[0]] * 50, *frames[at + 75 : at + 100]] for at in starts]
    smiles = [
        [*frames[at : at + 25], *frames[260 + at : 272 + at], *frames[at + 25 : at + 50]]
        for at in range(20, 120, 20)
    ]
    return {
        "numbers_after_two_seconds_away": [faces(clip(pictures))["face"].nunique() for pictures in away],
        "happy_frames_of_12": [int(faces(clip(one))["expression"].eq("happy").sum()) for one in smiles],
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else DATA / "rafdb/DATASET/test"
    results = {part.__name__: part(portraits(folder)) for part in (still, ten, crossing, actor)}
    if sys.argv[1:]:
        print(results)
    else:
        keep("steadiness", results)
