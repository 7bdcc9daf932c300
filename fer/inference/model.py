"""Runs the one file that `fer export` writes."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from fer.environment import default_variable
from fer.errors import FerError
from fer.imaging.framing import Framing

# ONNX Runtime reports its use to its makers, unless this is set before it is imported.
with default_variable("ORT_DISABLE_TELEMETRY", "1"):
    import onnxruntime

onnxruntime.disable_telemetry_events()  # for Windows, and for programs that imported it before us

SHIPPED = Path(__file__).with_name("shipped.onnx")
METADATA_KEY = "ferlab"
FORMAT_VERSION = 2
INPUT, OUTPUT = "pixels", "probabilities"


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
    def __init__(self, content: bytes, name: object) -> None:
        options = onnxruntime.SessionOptions()
        # Faces run side by side on our own threads, which gains more than splitting one small network.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
            stored = json.loads(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
            if stored["format_version"] > FORMAT_VERSION:
                raise FerError(f"{name} was written by a newer ferlab. Upgrade to read it.")
            self.description = about = Description(**stored | asdict(Framing.stored(stored)))
            blank = np.zeros((1 if about.grey else 3, about.size, about.size), np.uint8)
            if self.probabilities(blank).shape != (len(about.classes),):
                raise ValueError("its classes do not fit its output")
        except FerError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise FerError(
                f"{name} is damaged, or is not a model of ferlab's. Write one with `fer export RUN_FOLDER`."
            ) from error

    @classmethod
    def read(cls, path: Path) -> ExportedModel:
        if path.is_dir():
            raise FerError(f"{path} is a folder. Turn a run into a model with `fer export RUN_FOLDER`.")
        return cls(path.read_bytes(), path)

    def probabilities(self, square: np.ndarray) -> np.ndarray:
        """Take one face at a time, so that no other face can change its answer by even a rounding."""
        return self._session.run([OUTPUT], {INPUT: square[None]})[0][0]
