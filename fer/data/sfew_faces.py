"""SFEW's faces: the largest in each frame, cropped as `fer predict` crops it."""

from pydantic import Field

from fer.data.datamodule import FileDataModule
from fer.data.faces import Decoding, read_faces
from fer.data.samples import Samples
from fer.data.sfew import SfewImages, read_frames


class SfewFaces(FileDataModule):
    usual_path = SfewImages.usual_path
    how_to_get = SfewImages.how_to_get

    class Options(FileDataModule.Options):
        size: int = Field(48, ge=16, le=1024)

    options: Options

    def read(self) -> Samples:
        decoding = Decoding(self.options.size, grey=False, detect=True)
        return read_frames(
            self.path, lambda paths: read_faces({str(path): path for path in paths}, decoding, self.data_dir)
        )
