"""Gets the weights of YuNet, the face detector (Wu, Peng and Yu, 2023; MIT licence)."""

import hashlib
from pathlib import Path

from fer.environment import default_variable
from fer.errors import FerError
from fer.files import usual_data_dir

FILE = "face_detection_yunet_2023mar.onnx"
REPOSITORY = "opencv/face_detection_yunet"
REVISION = "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"


def load_weights(data_dir: Path | None = None) -> bytes:
    places = [folder.expanduser() / "weights" / FILE for folder in (data_dir, usual_data_dir()) if folder]
    path = next(filter(Path.exists, places), None) or _download(places[0])
    weights = path.read_bytes()
    if hashlib.sha256(weights).hexdigest() != SHA256:
        raise FerError(f"{path.resolve()} does not match YuNet's checksum. Delete it, to fetch it again.")
    return weights


def _download(own: Path) -> Path:
    """The client keeps a copy, and for a pinned revision it connects only the first time."""
    with default_variable("HF_HUB_DISABLE_TELEMETRY", "1"):
        from huggingface_hub import hf_hub_download  # slow to import

    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION, token=False))
    except Exception as error:  # the client raises many kinds, and the cure is the same
        raise FerError(
            f"Cannot download the face detector ({type(error).__name__}). Connect once, or save {FILE} "
            f"from {REPOSITORY} on Hugging Face as {own}."
        ) from error
