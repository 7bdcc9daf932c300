"""AffectNet (Mollahosseini, Hasani and Mahoor, 2017), in both forms that its authors have handed out.

Its test set was never published, so papers test on its validation set, and so does ferlab.
"""

from pathlib import Path

import numpy as np

from fer.data.faces import Boxed
from fer.data.own.listing import PUBLISHED_CROP, Entry, split_called
from fer.data.own.pictures import PictureFiles
from fer.data.table_rows import parse_label, parse_number, read_columns
from fer.errors import FerError
from fer.feedback import track
from fer.imaging.folders import PICTURE_SUFFIXES, find_files

CLASSES = ("neutral", "happy", "sad", "surprise", "fear", "disgust", "angry", "contempt")  # from 0
NO_EXPRESSION = ("none", "uncertain", "no face")  # 8 to 10
LABEL_FILE = "_exp.npy"
TABLES = {"training.csv": "train", "validation.csv": "val"}
COLUMNS = ("subdirectoryfilepath", "expression", "facex", "facey", "facewidth", "faceheight")


def list_affectnet(root: Path, files: list[Path]) -> list[Entry]:
    if labels := [
        path for path in files if path.name.endswith(LABEL_FILE) and path.parent.name == "annotations"
    ]:
        return _crops(root, labels, files)
    tables = [path for path in files if path.name in TABLES]
    photos = [path for path in files if "Manually_Annotated_Images" in path.parts] if tables else []
    by_name = {f"{path.parent.name}/{path.name}": path for path in photos}
    return [entry for table in tables if photos for entry in _photos(root, table, by_name)]


def _crops(root: Path, labels: list[Path], files: list[Path]) -> list[Entry]:
    """train_set/images/7.jpg is a face of 224 pixels, and train_set/annotations/7_exp.npy holds its class."""
    by_key = {(path.parent.parent, path.name.removesuffix(LABEL_FILE)): path for path in labels}
    pictures = [
        path for path in files if path.suffix.lower() in PICTURE_SUFFIXES and path.parent.name == "images"
    ]
    entries = []
    for path in track(pictures, "Reading labels", len(pictures)):
        file = by_key.pop((path.parent.parent, path.stem), None)
        name, split = path.relative_to(root).as_posix(), split_called(path.absolute().parent.parent.name)
        entries.append(Entry(name, _read_label(file) if file else "", path, split, published=PUBLISHED_CROP))
    if by_key:
        raise FerError(
            f"{len(by_key)} of the {len(labels)} pictures that have labels in {root} are missing, "
            f"such as that of {min(by_key.values())}. Unpack AffectNet again."
        )
    return entries


def _read_label(path: Path) -> str:
    try:
        text = str(np.load(path).item())  # which unpickles nothing
    except (EOFError, ValueError, AttributeError) as error:
        raise FerError(f"{path} does not hold the number of a class. Unpack AffectNet again.") from error
    return _class(text, path)


def _photos(root: Path, table: Path, by_name: dict[str, Path]) -> list[Entry]:
    """The first form: whole photos, and tables of their faces' boxes."""
    entries, missing = [], []
    for place, (name, label, *box) in read_columns(table, COLUMNS, setting=None):
        if not (path := by_name.get(name)):
            missing.append(f"{place}: {name}")
            continue
        x, y, width, height = (parse_number(cell) or 0 for cell in box)
        source = Boxed(path, (x, y, x + width, y + height), in_shares=False)
        label = _class(label, place) if width and height else ""  # a few boxes are NULL
        entries.append(
            Entry(
                path.relative_to(root).as_posix(), label, source, TABLES[table.name], published=PUBLISHED_CROP
            )
        )
    if missing:
        shown = "".join(f"\n{row}" for row in missing[:3])
        raise FerError(f"{len(missing)} pictures are missing. Unpack them, or delete their rows.{shown}")
    return entries


def _class(text: str, where: object) -> str:
    number = parse_label(text, CLASSES + NO_EXPRESSION, 0, where)
    return CLASSES[number] if number < len(CLASSES) else ""


class AffectNet(PictureFiles):
    usual_path = "affectnet"
    how_to_get = "Ask AffectNet's authors (Mollahosseini, Hasani and Mahoor, 2017) for it and put it there"

    class Options(PictureFiles.Options):
        contempt: bool = True

    options: Options

    def list_pictures(self) -> list[Entry]:
        if entries := list_affectnet(self.path, find_files(self.path, None)):
            return [entry for entry in entries if self.options.contempt or entry.label != "contempt"]
        raise FerError(
            f"{self.path} is not AffectNet as its authors hand it out: train_set and val_set, each with "
            "images and annotations. For a copy in class folders, use data=folder."
        )
