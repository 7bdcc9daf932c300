"""Generated pictures in folders, and what `data=folder` makes of them."""

import numpy as np
from PIL import Image

from fer.data.own.datamodule import OwnPictures
from fer.feedback import DISPLAY, Display


def noise(seed, side=48):
    """Smooth, so that a resized copy still resembles it."""
    coarse = np.random.default_rng(seed).integers(256, size=(8, 8), dtype=np.uint8)
    return Image.fromarray(coarse).resize((side, side), Image.Resampling.BICUBIC)


def save(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


def write_pictures(root, names, side=48):
    for seed, name in enumerate(names):
        save(root / name, noise(seed, side))
    return root


def in_folders(*folders, count=20):
    return [f"{folder}/{number}.png" for folder in folders for number in range(count)]


def load(path, kind=OwnPictures, **options):
    data = kind(path=str(path), **options)
    data.warnings, display = [], Display()
    display.warn = data.warnings.append
    with DISPLAY.set(display):
        data.load()
    return data


def ids(data, split):
    return set(data.samples.ids[getattr(data.split, split)].tolist())


def classes_by_id(data):
    return {
        str(i): data.samples.classes[y] for i, y in zip(data.samples.ids, data.samples.labels, strict=True)
    }


def given(data):
    """Each sample's class and the split that it came with."""
    splits = data.samples.given_splits.tolist()
    return {
        name: (label, split) for (name, label), split in zip(classes_by_id(data).items(), splits, strict=True)
    }


def lie_on_one_side(data, owner):
    sides = [{owner(name) for name in ids(data, split)} for split in ("train", "val", "test")]
    return sum(map(len, sides)) == len(set.union(*sides))
