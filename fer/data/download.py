"""Fetches a data set into the data folder and checks its checksum."""

import hashlib
import tempfile
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fer.errors import FerError


class Download(NamedTuple):
    path: str  # under the data folder
    md5: str
    origin: str
    fetch: Callable[[Path], Path]  # takes an empty folder, and returns the file that it put there


def _fetch_fer2013(scratch: Path) -> Path:
    import kagglehub

    return Path(kagglehub.dataset_download("deadskull7/fer2013", output_dir=str(scratch))) / "fer2013.csv"


def _fetch_votes(scratch: Path) -> Path:
    with urllib.request.urlopen(VOTES_URL, timeout=60) as response:
        (scratch / "votes").write_bytes(response.read())
    return scratch / "votes"


FACES = Download(
    "fer2013/fer2013.csv",
    "f8428a1edbd21e88f42c73edd2a14f95",
    "https://www.kaggle.com/datasets/deadskull7/fer2013",
    _fetch_fer2013,
)
VOTES_URL = "https://raw.githubusercontent.com/microsoft/FERPlus/master/fer2013new.csv"
VOTES = Download("fer2013/fer2013new.csv", "413eba86d6e454536b99705b8c7fc5c5", VOTES_URL, _fetch_votes)
DOWNLOADS = {"fer2013": [FACES], "ferplus": [FACES, VOTES]}


def download(item: Download, data_dir: Path) -> Path:
    target = data_dir / item.path
    if target.exists():
        if _md5(target) != item.md5:
            raise FerError(f"{target} exists and is not the published file. Move it away and try again.")
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    by_hand = f"Try again, or save the file from {item.origin} as {target}."
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        try:
            fetched = item.fetch(Path(scratch))
        except Exception as error:  # the clients raise many kinds, and the cure is the same
            raise FerError(f"The download failed ({str(error)[:200]}). {by_hand}") from error
        if not fetched.is_file() or _md5(fetched) != item.md5:
            raise FerError(f"The download does not match its published checksum. {by_hand}")
        fetched.move(target)  # from a folder beside it, so it arrives whole
    return target


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
