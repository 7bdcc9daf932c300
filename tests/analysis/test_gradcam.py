import numpy as np
import pytest
import timm
import torch
from scipy.ndimage import zoom
from sklearn.metrics import jaccard_score
from torch import nn

from fer.analysis.attention import Attention, overlap
from fer.analysis.gradcam import choose_layer, grad_cam, map_sides, rectify_before_pooling
from fer.models.resnet_mini import resnet_mini
from fer.models.shallow_cnn import shallow_cnn

PIXELS = 255 * torch.rand(18, 1, 48, 48, generator=torch.Generator().manual_seed(0))
LABELS = torch.arange(18) % 3


def usual_layer(network, pixels):
    return choose_layer(network, network, pixels, map_sides(network, network, pixels))


def finished(weighted_maps):
    enlarged = [
        zoom(one, 48 / len(one), order=1, grid_mode=True, mode="nearest") for one in weighted_maps.relu()
    ]
    return np.array([one / max(one.max(), 1e-30) for one in enlarged])


@torch.no_grad()
def test_under_a_pooled_linear_head_it_is_the_class_activation_map():
    torch.manual_seed(0)
    network = resnet_mini([4, 8], 3).eval().requires_grad_(False)
    layer = usual_layer(network, PIXELS)
    expected = finished(torch.einsum("nc,nchw->nhw", network[-1].weight[LABELS], network[:-3](PIXELS)))
    assert expected.any()
    assert grad_cam(network, network, layer, PIXELS, LABELS, 48) == pytest.approx(expected, abs=1e-4)


@torch.no_grad()
def test_before_an_in_place_relu_it_agrees_with_finite_differences():
    torch.manual_seed(0)
    front = nn.Conv2d(1, 4, 8, stride=8)
    tail = nn.Sequential(nn.ReLU(inplace=True), nn.Flatten(), nn.Linear(144, 3)).double()
    network = nn.Sequential(front, nn.Sequential(nn.ReLU(inplace=True), nn.Flatten(), nn.Linear(144, 3)))
    tail.load_state_dict(network[1].state_dict())
    maps, steps = front(PIXELS).double(), 1e-6 * torch.eye(4, dtype=torch.float64)[:, :, None, None]
    slopes = torch.stack(
        [(tail(maps + step) - tail(maps - step))[range(18), LABELS] for step in steps], dim=1
    )
    expected = finished(torch.einsum("nc,nchw->nhw", slopes, maps))
    assert expected.any()
    assert grad_cam(network, network, "0", PIXELS, LABELS, 48) == pytest.approx(expected, abs=1e-3)


@torch.no_grad()
def test_the_default_layer_is_the_last_convolution_rectified():
    torch.manual_seed(0)
    network = shallow_cnn([2, 3, 4, 5], 0, 48, 3).eval()
    answers, unrectified = network(PIXELS), network[4][:2](network[:4](PIXELS))
    assert (unrectified < 0).any()
    rectify_before_pooling(network)
    layer = usual_layer(network, PIXELS)
    maps = []
    network.get_submodule(layer).register_forward_hook(lambda *call: maps.append(call[-1]))
    assert torch.equal(network(PIXELS), answers)
    assert torch.equal(maps[0], unrectified.relu())


@pytest.mark.parametrize(
    ("name", "options", "side", "expected"),
    [
        ("test_vit", {"img_size": 64}, 64, "blocks.5.norm1"),
        ("test_vit", {"img_size": 64, "global_pool": "avg"}, 64, "blocks.5.norm2"),
        (
            "swin_tiny_patch4_window7_224",
            {"img_size": 128, "depths": (1, 1, 1, 1), "embed_dim": 24},
            128,
            "norm",
        ),
        ("test_convnext", {}, 64, "stages.2"),
        ("test_resnet", {}, 48, "layer2"),
        ("test_resnet", {}, 128, "layer4"),
    ],
)
def test_each_backbone_gets_its_last_layer_that_can_say_where(name, options, side, expected):
    torch.manual_seed(0)
    assert usual_layer(timm.create_model(name, **options).eval(), torch.rand(1, 3, side, side)) == expected


def test_a_backbone_that_ends_in_maps_is_not_taken_for_one_block():
    network = nn.Sequential(timm.create_model("test_resnet", num_classes=0, global_pool=""), nn.Flatten())
    assert usual_layer(network.eval(), torch.rand(1, 3, 48, 48)) == "0.layer2"


@torch.no_grad()
def test_a_transformers_map_is_its_patches_in_their_places():
    torch.manual_seed(0)
    network = timm.create_model(
        "test_vit", img_size=48, patch_size=8, num_classes=3, global_pool="avg", fc_norm=False
    )
    pixels = PIXELS.expand(-1, 3, -1, -1) / 255
    patches = network.eval().forward_features(pixels)[:, 1:].view(-1, 6, 6, network.num_features)
    expected = finished(torch.einsum("nc,nhwc->nhw", network.head.weight[LABELS], patches))
    assert expected.any()
    found = grad_cam(network, network, usual_layer(network, pixels), pixels, LABELS, 48)
    assert found == pytest.approx(expected, abs=1e-3)


def test_width_and_overlap_leave_out_empty_maps():
    first, second = np.zeros((2, 2, 10, 10))
    first[0, :4], first[0, 4:], second[:, 2:8] = 1, 0.3, 0.8
    one, other = Attention("", 1, PIXELS, first), Attention("", 1, PIXELS, second)
    assert (one.width, one.empty, other.width) == (0.4, 1, 0.6)
    assert (one.lower_half, other.lower_half) == (0, 0.5)
    assert Attention("", 1, PIXELS, first[:, ::-1]).lower_half == 1
    assert Attention("", 1, PIXELS, first[1:]).lower_half is None
    assert overlap(one.areas, other.areas) == jaccard_score(one.areas[0].ravel(), other.areas[0].ravel())
