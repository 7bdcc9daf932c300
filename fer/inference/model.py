"""Runs the one file that `fer export` writes."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from fer.errors import FerError
from fer.imaging.framing import Framing
from fer.imaging.runtime import open_session, runtime

SHIPPED = Path(__file__).with_name("shipped.onnx")
METADATA_KEY = "ferlab"
FORMAT_VERSION = 2
INPUT, OUTPUT, EMBEDDING = "pixels", "probabilities", "embedding"
PROVIDERS = {
    "cpu": "CPUExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "coreml": "CoreMLExecutionProvider",
}
CURES = {
    "cuda": "It needs an NVIDIA card, CUDA, cuDNN, and onnxruntime-gpu in place of onnxruntime.",
    "coreml": "It needs macOS.",
}

type Provider = Literal["cpu", "cuda", "coreml"]


@dataclass(frozen=True, kw_only=True)
class Description(Framing):
    """Stored in the file as JSON. Normalisation, mirroring and the temperature are part of its graph."""

    classes: list[str]
    temperature: float
    trained_on: str
    format_version: int = FORMAT_VERSION

    def to_json(self) -> str:
        return json.dumps(asdict(self))


class ExportedModel:
    def __init__(
        self, content: bytes, name: object, provider: Provider = "cpu", embeddings: bool = False
    ) -> None:
        if provider not in PROVIDERS:
            raise FerError(f"provider={provider!r} is not valid. Give one of {', '.join(PROVIDERS)}.")
        _require(provider, runtime().get_available_providers())
        self._outputs = [OUTPUT, EMBEDDING] if embeddings else [OUTPUT]
        try:
            self._session = open_session(content, [PROVIDERS[provider]])
            _require(provider, self._session.get_providers())  # one that fails to start gives way to the CPU
            stored = json.loads(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
            if stored["format_version"] > FORMAT_VERSION:
                raise FerError(f"{name} was written by a newer ferlab. Upgrade to read it.")
            self.description = about = Description(**stored | asdict(Framing.stored(stored)))
            if embeddings and EMBEDDING not in [output.name for output in self._session.get_outputs()]:
                raise FerError(
                    f"{name} gives no embeddings, as it is from an older ferlab. Export its run again."
                )
            blank = np.zeros((1 if about.grey else 3, about.size, about.size), np.uint8)
            probabilities, embedding = self.answer(blank)
            self.embedding_size = 0 if embedding is None else len(embedding)
            if probabilities.shape != (len(about.classes),):
                raise ValueError("its classes do not fit its output")
        except FerError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise FerError(
                f"{name} is damaged, or is not a model of ferlab's. Write one with `fer export RUN_FOLDER`."
            ) from error

    @classmethod
    def read(cls, path: Path, provider: Provider = "cpu", embeddings: bool = False) -> ExportedModel:
        if path.is_dir():
            raise FerError(f"{path} is a folder. Turn a run into a model with `fer export RUN_FOLDER`.")
        return cls(path.read_bytes(), path, provider, embeddings)

    def probabilities(self, square: np.ndarray) -> np.ndarray:
        return self.answer(square)[0]

    def probabilities_of_many(self, squares: np.ndarray) -> np.ndarray:
        """For a thread that should seldom wait for Python's lock."""
        return self._session.run([OUTPUT], {INPUT: squares})[0]

    def answer(self, square: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Take one face at a time, so that no other face can change its answer by even a rounding."""
        probabilities, *embedding = self._session.run(self._outputs, {INPUT: square[None]})
        return probabilities[0], embedding[0][0] if embedding else None


def _require(provider: Provider, present: list[str]) -> None:
    if PROVIDERS[provider] not in present:
        raise FerError(f"ONNX Runtime cannot use the provider {provider} here. {CURES[provider]}")
