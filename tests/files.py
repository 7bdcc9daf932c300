"""Generated data, saved in the real data sets' formats."""

import numpy as np
import openpyxl
from PIL import Image

from fer.data import sfew, synthetic

USAGES = {"train": "Training", "val": "PublicTest", "test": "PrivateTest"}


def fer2013_rows(count=140):
    samples = synthetic.generate(count)
    return [["emotion", "pixels", "Usage"]] + [
        [str(label), " ".join(map(str, image.ravel())), USAGES[split]]
        for label, image, split in zip(samples.labels, samples.images, samples.splits, strict=True)
    ]


def write_csv(path, rows, separator=",", newline="\n", encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(separator.join(map(str, row)) + newline for row in rows).encode(encoding))
    return path


def sfew_frames(count=175):
    """Yield each frame's name, label from 1, ten numbers and picture. A clip has two frames."""
    samples = synthetic.generate(count)
    films = ["HarryPotter_Part_1", "HarryPotterAgain", *(f"Film_{letter}" for letter in "ABCDEFGHIJK")]
    for row, (label, features, image) in enumerate(
        zip(samples.labels, samples.features, samples.images, strict=True)
    ):
        name = f"{films[row // 2 % len(films)]}_{row // 2:09}_{row:08}"
        yield name, sfew.CLASSES.index(samples.classes[label]) + 1, features.tolist(), image[0]


def sfew_rows():
    header = ["", "label", "LPQ", "", "", "", "", "PHOG", "", "", "", ""]
    return [header] + [[f"{name}.mat", label, *features] for name, label, features, _ in sfew_frames()]


def write_sheet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append([None if cell == "" else cell for cell in row])
    workbook.save(path)
    return path


def write_sfew_images(folder):
    for name, label, _, image in sfew_frames():
        path = folder / sfew.CLASSES[label - 1].title() / f"{name}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.dstack([image] * 3)).resize((60, 48)).save(path)
    return folder
