"""VGG16's convolutions, pretrained on ImageNet or on VGG-Face."""

from pathlib import Path

from torch import nn

from fer.errors import FerError
from fer.models.image import Normalise
from fer.models.transfer import IMAGENET_DEVIATION, IMAGENET_MEAN, TransferClassifier, pretrained
from fer.models.weights import read_weights

VGGFACE_MEAN = (129.1863, 104.7624, 93.5940)
VGGFACE_FILE = "weights/vgg_face_dag.pth"
VGGFACE_LAYERS = [
    f"conv{stage}_{layer + 1}" for stage, depth in enumerate((2, 2, 3, 3, 3), 1) for layer in range(depth)
]


def convolutions() -> nn.Sequential:
    from torchvision.models import vgg  # slow to import

    return vgg.make_layers(vgg.cfgs["D"])


class VGG16ImageNet(TransferClassifier):
    def build_network(self) -> nn.Module:
        return self.with_head(Normalise(IMAGENET_MEAN, IMAGENET_DEVIATION), convolutions(), 512)

    def load_pretrained(self, data_dir: Path) -> None:
        self.network.backbone.load_state_dict(
            pretrained("vgg16.tv_in1k").get_submodule("features").state_dict()
        )


class VGG16VGGFace(TransferClassifier):
    class Settings(TransferClassifier.Settings):
        weights: str | None = None

    settings: Settings

    def build_network(self) -> nn.Module:
        return self.with_head(Normalise(VGGFACE_MEAN, (1.0, 1.0, 1.0)), convolutions(), 512)

    def load_pretrained(self, data_dir: Path) -> None:
        path = vggface_path(self.settings.weights, data_dir)
        cure = (
            "Get vgg_face_dag.pth from Samuel Albanie's page of converted models at Oxford's Visual "
            "Geometry Group (non-commercial use), and put it there or give model.weights=."
        )
        if not path.is_file():
            raise FerError(f"{path} does not exist. {cure}")
        weights = read_weights(path)
        layers = [layer for layer in self.network.backbone.children() if isinstance(layer, nn.Conv2d)]
        try:
            for name, layer in zip(VGGFACE_LAYERS, layers, strict=True):
                layer.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")})
        except (KeyError, RuntimeError) as error:
            raise FerError(f"{path} does not hold VGG-Face's weights conv1_1 to conv5_3. {cure}") from error


def vggface_path(weights: str | None, data_dir: Path) -> Path:
    """In the usual place, the converted file goes before the one that it was made from."""
    if weights:
        return Path(weights).expanduser()
    published = data_dir.expanduser() / VGGFACE_FILE
    return converted if (converted := published.with_suffix(".safetensors")).exists() else published
