"""ResNet50's convolutions, pretrained on ImageNet."""

from pathlib import Path

from torch import nn

from fer.models.image import Normalise
from fer.models.transfer import IMAGENET_DEVIATION, IMAGENET_MEAN, TransferClassifier, pretrained

NAME = "resnet50.tv_in1k"


class ResNet50ImageNet(TransferClassifier):
    def build_network(self) -> nn.Module:
        import timm  # slow to import

        backbone = timm.create_model(NAME, num_classes=0, global_pool="")
        return self.with_head(Normalise(IMAGENET_MEAN, IMAGENET_DEVIATION), backbone, 2048)

    def load_pretrained(self, data_dir: Path) -> None:
        self.network.backbone.load_state_dict(pretrained(NAME, num_classes=0).state_dict())
