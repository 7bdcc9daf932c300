import os
import shlex

import numpy as np
import pytest
import timm
import torch
import yaml
from hydra.utils import get_class

from fer.data.synthetic import generate
from fer.models import transfer
from tests.commands import (
    TINY_CNN,
    TINY_DATA,
    assert_refused,
    fer,
    finished,
    metrics,
    probabilities,
    python,
    train,
)
from tests.files import fer2013_rows, write_csv

SMALL_HEAD = ("model.head=[16]", "model.input_size=32")
MODELS = {
    "resnet_mini": (),
    "shallow_cnn": ("model.widths=[8,16]",),
    "fast_cnn": ("model.widths=[8,16,32]",),
    "timm": ("model.backbone=test_resnet", "model.input_size=32"),
    "vgg16_imagenet": SMALL_HEAD,
    "vgg16_vggface": SMALL_HEAD,
    "resnet50_imagenet": SMALL_HEAD,
}
VGG_WIDTHS = [[64] * 2, [128] * 2, [256] * 3, [512] * 3, [512] * 3]


@pytest.fixture(autouse=True)
def stand_in_for_the_hub(monkeypatch):
    """timm's own networks, with random weights in place of a download."""
    create = timm.create_model

    def offline(name, pretrained=False, **options):
        if name.startswith("vgg16"):  # its dense layers take seconds to fill, and are not used
            with torch.device("meta"):
                model = create(name, **options)
            for parameter in model.features.to_empty(device="cpu").parameters():
                torch.nn.init.normal_(parameter, std=0.03)
            return model
        return create(name, **options)

    monkeypatch.setattr(timm, "create_model", offline)


@pytest.fixture(scope="module")
def vggface(data_dir):
    """A file with the keys and convolutions' shapes of vgg_face_dag.pth."""
    weights, inputs = {}, 3
    for stage, widths in enumerate(VGG_WIDTHS, 1):
        for layer, width in enumerate(widths, 1):
            weights[f"conv{stage}_{layer}.weight"] = torch.randn(width, inputs, 3, 3) / (3 * inputs**0.5)
            weights[f"conv{stage}_{layer}.bias"], inputs = torch.randn(width), width
    weights |= {f"fc{layer}.{part}": torch.zeros(1) for layer in (6, 7, 8) for part in ("weight", "bias")}
    (data_dir / "weights").mkdir(exist_ok=True)
    torch.save(weights, data_dir / "weights/vgg_face_dag.pth")
    return weights


def load(run, name="best.ckpt"):
    target = yaml.safe_load((run / "config.yaml").read_text())["model"]["_target_"]
    return get_class(target).load_from_checkpoint(run / name, weights_only=True).eval()


def test_a_narrow_resnet_mini_trains_in_bfloat16_on_several_threads(tmp_path):
    """A strided 1×1 convolution on so few channels corrupts the heap, which these settings make fatal."""
    checks = {"OMP_NUM_THREADS": "2", "MALLOC_CHECK_": "3", "LD_PRELOAD": "libc_malloc_debug.so.0"}
    job = ("model=resnet_mini", "model.widths=[8,12,8]", *TINY_DATA, "trainer.max_epochs=2")
    job += ("trainer.accelerator=cpu", "trainer.precision=bf16-mixed")
    result = python("train.py", *job, f"output_dir={tmp_path}", env=os.environ | checks)
    assert result.status == 0, result.err
    assert metrics(*finished(tmp_path))["hardware"]["precision"] == "bf16-mixed"


@pytest.mark.parametrize("name", MODELS)
def test_every_model_runs_on_grey_and_on_colour_and_its_checkpoint_repeats_it(
    tmp_path, data_dir, vggface, name
):
    job = (
        f"model={name}",
        *MODELS[name],
        "trainer.max_epochs=1",
        "trainer.precision=32",
        f"data_dir={data_dir}",
    )
    assert probabilities(train(tmp_path, *job, "data=sfew_images", "data.size=56")).shape == (35, 7)
    run = train(tmp_path, *job, "data=synthetic", "data.count=35")
    with torch.no_grad():
        again = load(run).probabilities(torch.tensor(generate(35).images[21:]))
    np.testing.assert_allclose(again, probabilities(run), atol=5e-3)


@pytest.mark.parametrize("name", ["resnet_mini", "shallow_cnn", "fast_cnn"])
def test_networks_from_scratch_learn(tmp_path, name):
    job = (f"model={name}", *MODELS[name], "data=synthetic", "model.batch_size=32", "trainer.max_epochs=4")
    assert metrics(train(tmp_path, *job))["val_accuracy"] > 0.5


def test_vggface_weights_and_preprocessing_are_the_files(tmp_path, data_dir, vggface):
    job = ("model=vgg16_vggface", "model.head=[8]", "data=synthetic", "data.count=35", f"data_dir={data_dir}")
    model = load(train(tmp_path, *job, "trainer.max_epochs=1"))
    pixels = torch.tensor(generate(35).images[:2]).float()
    maps = pixels - torch.tensor([129.1863, 104.7624, 93.5940]).view(3, 1, 1)
    for stage, widths in enumerate(VGG_WIDTHS, 1):
        for layer in range(1, len(widths) + 1):
            weight, bias = (vggface[f"conv{stage}_{layer}.{part}"] for part in ("weight", "bias"))
            maps = torch.conv2d(maps, weight, bias, padding=1).relu()
        maps = torch.max_pool2d(maps, 2)
    torch.testing.assert_close(model.network.features(pixels), maps.flatten(1), atol=1e-3, rtol=1e-3)


def test_missing_or_wrong_weights_are_refused_before_training(tmp_path):
    job = (
        "train",
        "model=vgg16_vggface",
        *TINY_DATA,
        f"data_dir={tmp_path}",
        f"output_dir={tmp_path / 'out'}",
    )
    assert_refused(fer(*job), "vgg_face_dag.pth does not exist", "Albanie")
    torch.save({"conv1_1.weight": torch.zeros(1)}, tmp_path / "other.pth")
    assert_refused(fer(*job, f"model.weights={tmp_path / 'other.pth'}"), "other.pth does not hold")
    assert not (tmp_path / "out").exists()


def test_weights_in_the_old_format_are_refused_with_a_command_that_converts_them(tmp_path, vggface):
    (old := tmp_path / "it's here/weights/vgg_face_dag.pth").parent.mkdir(parents=True)
    torch.save(vggface, old, _use_new_zipfile_serialization=False)
    job = ("model=vgg16_vggface", *SMALL_HEAD, "data=synthetic", "data.count=35", "trainer.max_epochs=1")
    job += (f"data_dir={old.parent.parent}",)
    refusal = fer("train", *job, f"output_dir={tmp_path}")
    assert_refused(refusal, old, "before PyTorch 1.6")
    assert python(*shlex.split(refusal.err.splitlines()[-1])[1:]).status == 0
    first_layer = load(train(tmp_path, *job)).network.backbone[0]
    assert torch.equal(first_layer.weight, vggface["conv1_1.weight"])


def test_an_unknown_backbone_is_refused():
    assert_refused(fer("train", "model=timm", "model.backbone=resnet19", *TINY_DATA), "resnet19")


def test_a_size_that_a_transformer_would_crop_is_refused(tmp_path):
    job = ("model.backbone=vit_tiny_patch16_224", "model.input_size=40", f"output_dir={tmp_path}")
    assert_refused(fer("train", "model=timm", *job, *TINY_DATA), "model.input_size=48")


def test_a_frozen_backbone_sees_each_image_once_in_a_whole_sweep(tmp_path, data_dir, vggface, monkeypatch):
    seen, features = [], transfer.BackboneAndHead.features
    monkeypatch.setattr(
        transfer.BackboneAndHead, "features", lambda self, x: seen.append(len(x)) or features(self, x)
    )
    job = ("model=vgg16_vggface", *SMALL_HEAD, "data=synthetic", "data.count=42", f"data_dir={data_dir}")
    assert fer("train", "-m", *job, "seed=0,1", "trainer.max_epochs=2", f"output_dir={tmp_path}").status == 0
    assert sum(count for count in seen if count > 1) == 42  # single faces are for timing an answer


@pytest.mark.parametrize("frozen", [True, False])
def test_only_an_unfrozen_backbone_changes_batch_norm_included(tmp_path, frozen):
    job = ("model=resnet50_imagenet", *SMALL_HEAD, f"model.frozen={frozen}", "model.augment.flip=true")
    backbone = load(
        train(tmp_path, *job, "data=synthetic", "data.count=35", "trainer.max_epochs=1")
    ).network.backbone
    assert (backbone.bn1.running_mean == 0).all() == frozen
    assert (backbone.layer4[-1].bn3.bias == 0).all() == frozen


def test_a_frozen_model_that_was_trained_in_bfloat16_exports(tmp_path, data_dir, vggface):
    job = ("model=vgg16_vggface", *SMALL_HEAD, "data=synthetic", "data.count=35", f"data_dir={data_dir}")
    run = train(tmp_path, *job, "trainer.precision=bf16-mixed", "trainer.max_epochs=1")
    result = fer("export", run, "--output", tmp_path / "model.onnx")
    assert result.status == 0, result.err


def test_balance_gives_a_rare_class_more_probability(tmp_path):
    header, *rows = fer2013_rows(280)
    rows = [row for number, row in enumerate(rows) if row[0] != "0" or number < 15 or row[2] != "Training"]
    job = (*TINY_CNN, f"data.path={write_csv(tmp_path / 'faces.csv', [header, *rows])}")
    plain, balanced = (
        probabilities(train(tmp_path, *job, f"model.balance={on}"))[:, 0].mean() for on in (0, 1)
    )
    assert balanced > 2 * plain


@pytest.mark.parametrize(("backbone", "rate"), [("test_resnet", 0.003), ("test_vit", 0.0001)])
def test_timm_suits_its_rate_to_the_backbone_and_its_epochs_to_small_data(tmp_path, backbone, rate):
    job = (f"model.backbone={backbone}", "model.input_size=32", "model.least_samples=250")
    run = train(tmp_path, "model=timm", *job, *TINY_DATA, "model.schedule=constant", "trainer.max_epochs=4")
    checkpoint = torch.load(run / "last.ckpt", weights_only=True)
    assert checkpoint["optimizer_states"][0]["param_groups"][0]["lr"] == rate
    assert checkpoint["global_step"] == 4 * 16  # three passes over 84 samples, in batches of 16
