"""Opens an ONNX model, for the face detector and for exported models alike."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from fer.environment import default_variable


@cache
def runtime() -> Any:
    """Training that cuts no face does without it."""
    # ONNX Runtime reports its use to its makers, unless this is set before it is imported.
    with default_variable("ORT_DISABLE_TELEMETRY", "1"):
        import onnxruntime

    onnxruntime.disable_telemetry_events()  # for Windows, and for programs that imported it before us
    return onnxruntime


def open_session(model: bytes, providers: Sequence[str] = ("CPUExecutionProvider",)) -> Any:
    options = runtime().SessionOptions()
    # Faces run side by side on our own threads, which gains more than splitting one small network.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return runtime().InferenceSession(model, options, list(providers))
