"""Our models and DataModules, among Lightning's own parts and a stranger's."""

import pytest
import torch
from hydra.utils import get_class
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import EarlyStopping, LearningRateMonitor, ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger
from torch import nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, TensorDataset

from fer.api.configs import compose_config
from fer.data.fer2013 import Fer2013
from fer.data.sfew import SfewImages, SfewPca
from fer.data.synthetic import Synthetic, generate
from fer.models import resnet50
from fer.models.fast_cnn import FastCNN
from fer.models.mlc import MLC
from fer.models.mlp import MLP
from fer.models.resnet_mini import ResNetMini
from fer.models.shallow_cnn import ShallowCNN
from fer.models.svm import SVM
from fer.models.timm import Timm

SAMPLES = generate(280)
CLASSES = list(SAMPLES.classes)


def trainer(folder, **options):
    quiet = {"enable_progress_bar": False, "enable_model_summary": False, "logger": False}
    return Trainer(accelerator="cpu", default_root_dir=folder, **quiet | options)


def loader(inputs, rows=slice(None), labels=SAMPLES.labels):
    return DataLoader(TensorDataset(torch.tensor(inputs[rows]), torch.tensor(labels[rows])), 20)


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        (FastCNN, {}),
        (FastCNN, {"widths": [8, 8], "growth": [0.5, 1], "schedule": "cosine", "class_weights": "balanced"}),
        (ResNetMini, {}),
        (ShallowCNN, {"widths": [4, 8], "schedule": "plateau", "balance": 1}),
        (Timm, {"backbone": "test_resnet", "pretrained": False}),
    ],
)
def test_an_image_model_fits_with_lightnings_callbacks(tmp_path, model, settings):
    module = model(classes=["a", "b"], **settings)
    train, val = (loader(SAMPLES.images, rows, SAMPLES.labels % 2) for rows in (slice(40), slice(40, 70)))
    best = ModelCheckpoint(monitor="val_loss")
    callbacks = [
        best,
        EarlyStopping("val_accuracy", mode="max", min_delta=2, patience=1),
        LearningRateMonitor(),
    ]
    fitted = trainer(tmp_path, max_epochs=9, callbacks=callbacks, logger=CSVLogger(tmp_path))
    fitted.fit(module, train, val)
    assert fitted.current_epoch == 2
    header = next(tmp_path.rglob("metrics.csv")).read_text().split()[0].split(",")
    assert {"train_loss", "train_accuracy", "val_loss", "val_accuracy"} < set(header)

    again = model.load_from_checkpoint(best.best_model_path, weights_only=True)
    answers, labels = torch.cat(trainer(tmp_path).predict(again, val)), val.dataset.tensors[1]
    assert best.best_model_score.item() == pytest.approx(F.nll_loss(answers.log(), labels).item(), abs=0.01)
    (scores,) = trainer(tmp_path).test(again, val, verbose=False)
    assert scores["test_accuracy"] == pytest.approx((answers.argmax(dim=1) == labels).float().mean().item())


@pytest.mark.parametrize(("model", "settings"), [(MLC, {}), (SVM, {}), (MLP, {"lr": 0.05})])
def test_a_table_model_fits(tmp_path, model, settings):
    fitted = trainer(tmp_path, max_steps=100, max_epochs=10)
    train, val = loader(SAMPLES.features, slice(210)), loader(SAMPLES.features, slice(210, None))
    fitted.fit(model(classes=CLASSES, features=10, **settings), train, val)
    assert fitted.callback_metrics["val_accuracy"] > 0.6


def test_pretrained_weights_are_fetched_for_a_new_model_only(tmp_path, monkeypatch):
    fetched = []
    monkeypatch.setattr(resnet50.ResNet50ImageNet, "load_pretrained", lambda *_: fetched.append(1))
    new, loaded = (resnet50.ResNet50ImageNet(classes=CLASSES, head=[4]) for _ in range(2))
    loaded.load_state_dict(new.state_dict())
    for module in (loaded, new, new):
        trainer(tmp_path, max_steps=1, enable_checkpointing=False).fit(
            module, loader(SAMPLES.images, slice(2))
        )
    assert fetched == [1]


@pytest.mark.parametrize("name", ["fast_cnn", "resnet_mini", "shallow_cnn", "mlp"])
def test_a_class_has_its_configs_network_by_default(name):
    config = compose_config("train", [f"model={name}"])["model"]
    defaults = get_class(config["_target_"]).Settings(
        classes=CLASSES, **{"features": 1} if name == "mlp" else {}
    )
    for key in config.keys() & {"widths", "hidden", "dropout"}:
        assert getattr(defaults, key) == config[key]


class Stranger(LightningModule):
    def __init__(self):
        super().__init__()
        self.layer, self.samples = nn.LazyLinear(7), {"train": 0, "val": 0, "test": 0}

    def count(self, split, batch):
        self.samples[split] += len(batch[1])
        return F.cross_entropy(self.layer(batch[0].flatten(1).float()), batch[1])

    def training_step(self, batch):
        return self.count("train", batch)

    def validation_step(self, batch):
        self.count("val", batch)

    def test_step(self, batch):
        self.count("test", batch)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 1e-9)


@pytest.mark.parametrize(
    ("data", "options", "counts"),
    [
        (Synthetic, {"count": 140}, [84, 28, 28]),
        (Fer2013, {"batch_size": 16}, [84, 28, 28]),
        (SfewPca, {}, [140, 0, 35]),  # the test fold is no validation set
        (SfewImages, {"size": 16, "fold": 1, "validation": True}, [105, 35, 35]),
    ],
)
def test_a_data_module_feeds_a_strangers_module(tmp_path, data_dir, data, options, counts):
    module, fitted = Stranger(), trainer(tmp_path, max_epochs=1, num_sanity_val_steps=0)
    fitted.fit(module, datamodule := data(data_dir, **options))
    fitted.test(module, datamodule, verbose=False)
    assert list(module.samples.values()) == counts
    assert sum(len(labels) for _, labels in data(data_dir, **options).train_dataloader()) == counts[0]
