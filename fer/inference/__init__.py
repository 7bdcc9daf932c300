"""From photos, video and cameras to expressions. Nothing here imports PyTorch."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fer.inference.recogniser import Face, Recogniser

__all__ = ["Face", "Recogniser"]


def __getattr__(name: str) -> Any:
    """Training shares the decoding here, and should not pay for importing ONNX Runtime."""
    if name not in __all__:
        raise AttributeError(name)
    from fer.inference import recogniser

    return getattr(recogniser, name)
