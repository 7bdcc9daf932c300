"""`fer.export`: a run or an ensemble as one ONNX file."""

import os
from collections.abc import Sequence
from pathlib import Path

from fer.api.calls import public
from fer.errors import FerError
from fer.memory import large_imports


@public
def export(
    run: str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    calibrate: bool = True,
    prior: float = 0,
    half: bool = False,
    trust: Sequence[str] = (),
    data_dir: str | os.PathLike[str] | None = None,
) -> Path:
    """Write one ONNX file for `fer.predict`, as `fer export` does, and return its path.

    Args:
        run: A run, its folder, or an ensemble's folder in an evaluation.
        path: The file to write, which must end in `.onnx`.
        calibrate: Whether to fit the model's confidence to its accuracy on the validation samples.
        prior: From 0 to 1: how much to favour the classes that were common in training.
        half: Whether to store the weights in float16, which halves the file.
        trust: Classes from outside ferlab that may be imported.
        data_dir: For a run of ferlab 0.1 on your own pictures: where they lie now, if they have moved.

    Raises:
        FerError: If the run is damaged, is not an image model's, or would answer differently as ONNX.
    """
    if not isinstance(run, str | os.PathLike):
        raise FerError(f"A {type(run).__name__} is not a run. Export what fer.train returns, or its folder.")
    output = Path(path).expanduser()
    if output.suffix.lower() != ".onnx":  # which also keeps it off the run's own files
        raise FerError(f"Cannot write {output}. Name a file that ends in .onnx.")
    if blocker := next((parent for parent in output.parents if parent.is_file()), None):
        raise FerError(f"Cannot write {output}: {blocker} is a file. Name a folder to write in.")
    if not 0 <= prior <= 1:
        raise FerError(f"A prior of {prior} is not valid. Use 0 to 1.")
    with large_imports():
        from fer.exporting.members import read_members
        from fer.exporting.writer import write_model

    folder = Path(run).expanduser()
    members = read_members(folder, Path(data_dir) if data_dir else None, trust, needs_counts=prior > 0)
    write_model(folder, members, output, calibrate, prior, half)
    return output
