"""SFEW's faces: the largest in each frame, cut as `fer predict` cuts it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import Field

from fer.data.datamodule import FileDataModule
from fer.data.faces import read_faces
from fer.data.samples import Samples
from fer.data.sfew import SfewImages, read_frames
from fer.imaging.framing import Framing


class SfewFaces(FileDataModule):
    usual_path = SfewImages.usual_path
    how_to_get = SfewImages.how_to_get

    class Options(FileDataModule.Options):
        size: int = Field(48, ge=16, le=1024)
        level: bool = True

    options: Options

    def read(self) -> Samples:
        framing = Framing(self.options.size, grey=False, largest_crop=0, level=self.options.level)
        if (like := self.framed_like) and like.crop:
            framing = replace(framing, crop=like.crop, drop=like.drop, level=like.level)

        cut_from = []

        def cut(paths: Sequence[Path], hashes: np.ndarray) -> np.ndarray:
            images, signatures = read_faces(
                {str(path): path for path in paths}, framing, self.data_dir, hashes
            )
            cut_from.append(signatures)
            return images

        return replace(read_frames(self.path, cut), framing=framing, cut_from=cut_from[0])
