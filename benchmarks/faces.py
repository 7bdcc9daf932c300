"""Measures how pictures become faces. No figure here is a time.

Usage: python -m benchmarks.faces found          faces missed and invented
       python -m benchmarks.faces tilt           the shipped model on faces that are tilted by 45 degrees
       python -m benchmarks.faces doubts         how often its doubted answers are wrong
       python -m benchmarks.faces surroundings   a model trained on portraits, given more or less background

All score RAF-DB's test faces or SFEW's frames, which chose none of the detector's limits.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import fer
from benchmarks.timing import save
from fer.imaging.pictures import read_picture
from fer.inference import Face, Recogniser
from fer.inference.model import SHIPPED
from fer.inference.video import read_video
from fer.parallel import map_in_order

DATA = Path(os.environ.get("FER_DATA_DIR", "data")).absolute()
RAF_CLASSES = ("surprise", "fear", "disgust", "happy", "sad", "angry", "neutral")
FACE = 120  # pixels, in a portrait
WALL = (90, 100, 110)
DOUBTS = ("blurred", "too small", "in profile", "too dark", "no clear winner")

type Labelled = list[tuple[Path, str]]
type Change = Callable[[np.ndarray], np.ndarray]


def raf(split: str, every: int = 1) -> Labelled:
    paths = sorted((DATA / "rafdb/DATASET" / split).glob("*/*.jpg"))[::every]
    return [(path, RAF_CLASSES[int(path.parent.name) - 1]) for path in paths]


def sfew() -> Labelled:
    return [(path, path.parent.name.lower()) for path in sorted((DATA / "sfew/images").glob("*/*.jpg"))]


def portrait(face: np.ndarray, side: int = 320) -> np.ndarray:
    """An oval of the face, whose edge is drawn out a little, before a plain wall."""
    wide = cv2.copyMakeBorder(cv2.resize(face, (FACE, FACE)), *[(side - FACE) // 2] * 4, cv2.BORDER_REPLICATE)
    oval = np.zeros((side, side), np.float32)
    cv2.ellipse(oval, (side // 2, side // 2), (round(FACE * 0.58), round(FACE * 0.68)), 0, 0, 360, 1, -1)
    oval = cv2.blur(oval, (15, 15))[..., None]
    return (wide * oval + (1 - oval) * WALL).astype(np.uint8)


def tilted(picture: np.ndarray) -> np.ndarray:
    """Half of the pictures lean each way."""
    angle = 45 if picture.sum() % 2 else -45
    return np.asarray(Image.fromarray(picture).rotate(angle, Image.Resampling.BILINEAR, expand=True))


def answers(recogniser: Recogniser, pictures: Labelled, change: Change = np.asarray) -> list[list[Face]]:
    return list(map_in_order(lambda pair: recogniser.faces_in(change(read_picture(pair[0]))), pictures))


def percent(flags: Iterable[object]) -> float | None:
    counted = [bool(flag) for flag in flags]
    return round(100 * sum(counted) / len(counted), 1) if counted else None


def score(recogniser: Recogniser, pictures: Labelled, change: Change = np.asarray) -> dict:
    """The largest face answers for a picture, and no face counts as wrong."""
    found = answers(recogniser, pictures, change)
    right = (faces and faces[0].expression == name for faces, (_, name) in zip(found, pictures, strict=True))
    return {"pictures": len(found), "missed": found.count([]), "accuracy": percent(right)}


def found() -> dict:
    recogniser, random = Recogniser(data_dir=DATA), np.random.default_rng(1)
    crops = [read_picture(path) for path, _ in raf("test", 15)[:200]]
    pairs = [
        np.hstack([portrait(face, 180) for face in pair])
        for pair in zip(crops[::2], crops[1::2], strict=True)
    ]
    room = [frame.picture for frame in read_video(DATA / "videos/no_faces.mp4", 10)]
    corners = random.integers(0, (200, 480), (len(room), 2))
    empty = {
        "plain": [
            np.full((side, side, 3), shade, np.uint8) for side in (48, 200) for shade in range(0, 256, 51)
        ],
        "noise": [random.integers(0, 256, (side, side, 3), np.uint8) for side in range(48, 448, 4)],
        "room": room,
        "squares of the room": [f[y : y + 160, x : x + 160] for f, (y, x) in zip(room, corners, strict=True)],
    }
    invented = {
        kind: {"pictures": len(pictures), "with_a_face": sum(bool(recogniser.faces_in(p)) for p in pictures)}
        for kind, pictures in empty.items()
    }
    both = percent(len(recogniser.faces_in(pair)) == 2 for pair in pairs)
    return {"rafdb": score(recogniser, raf("test")), "pairs_with_both_found": both, "invented": invented}


def tilt() -> dict:
    recogniser, faces = Recogniser(data_dir=DATA), raf("test", 3)
    return {
        "portraits": score(recogniser, faces, portrait),
        "portraits, tilted": score(recogniser, faces, lambda face: tilted(portrait(face))),
        "sfew": score(recogniser, sfew()),
        "sfew, tilted": score(recogniser, sfew(), tilted),
    }


def doubts() -> dict:
    recogniser, result = Recogniser(data_dir=DATA), {}
    for name, pictures in {"rafdb": raf("test"), "sfew": sfew()}.items():
        pairs = zip(answers(recogniser, pictures), pictures, strict=True)
        read = [(faces[0].doubt, faces[0].expression != label) for faces, (_, label) in pairs if faces]
        groups = {"none": [wrong for doubt, wrong in read if not doubt]}
        groups["any"] = [wrong for doubt, wrong in read if doubt]
        groups |= {kind: [wrong for doubt, wrong in read if kind in doubt] for kind in DOUBTS}
        result[name] = {
            kind: {"faces": len(wrong), "wrong": percent(wrong)} for kind, wrong in groups.items()
        }
    changes: dict[str, Change] = {
        "sharp": portrait,
        "out of focus": lambda face: cv2.GaussianBlur(portrait(face), (0, 0), FACE / 20),
        "shaken": lambda face: cv2.blur(portrait(face), (FACE // 4, 1)),
    }
    for name, change in changes.items():
        seen = [faces[0] for faces in answers(recogniser, raf("test", 10), change) if faces]
        marked = {"blurred": percent("blurred" in face.doubt for face in seen)}
        result[name] = {"faces": len(seen), "doubted": percent(face.doubt for face in seen)} | marked
    return result


def surroundings() -> dict:
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        for number, (path, name) in enumerate(raf("train", 8)):  # under their own names they would stay whole
            (folder := scratch / "portraits" / name).mkdir(parents=True, exist_ok=True)
            Image.fromarray(portrait(read_picture(path), 180)).save(folder / f"{number}.png")
        settings = ("model=fast_cnn", "data=folder", "data.size=48", "trainer.max_epochs=8")
        run = fer.train(*settings, f"data.path={scratch}/portraits", output_dir=scratch, data_dir=DATA)
        recogniser = Recogniser(fer.export(run, scratch / "model.onnx"), data_dir=DATA)
    faces = raf("test", 4)
    result = {"no background": score(recogniser, faces)}
    for side in (140, 180, 320, 640):  # it was trained on 180
        result[str(side)] = score(recogniser, faces, lambda face, side=side: portrait(face, side))
    return result


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (found, tilt, doubts, surroundings)}
    if len(sys.argv) != 2 or sys.argv[1] not in measures:
        sys.exit(__doc__)
    model = hashlib.sha256(SHIPPED.read_bytes()).hexdigest()[:16]
    save("faces", sys.argv[1], measures[sys.argv[1]]() | {"model_sha256": model})
