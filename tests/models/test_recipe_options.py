"""`model.colour` and `model.layer_decay`."""

import pytest
import torch

from fer.models.fast_cnn import FastCNN
from fer.models.timm import Timm


@pytest.mark.parametrize("colour", [None, True])
def test_only_in_colour_does_fast_cnn_tell_tints_of_one_grey_apart(colour):
    torch.manual_seed(0)
    model = FastCNN(classes=["a", "b"], widths=[8, 8], colour=colour).eval()
    grey = 60 + 100 * torch.rand(4, 1, 48, 48)
    tinted = grey + 100 * torch.tensor([0.587, -0.299, 0]).view(3, 1, 1)  # of the same luma
    assert torch.allclose(model(grey), model(tinted), atol=1e-4) == (not colour)


def test_each_block_learns_at_a_share_of_the_next_ones_rate():
    torch.manual_seed(0)
    model = Timm(classes=["a", "b"], backbone="test_vit", input_size=32, lr=0.01, layer_decay=0.5)
    backbone, optimizer = model.network[1], model.settings.build_optimizer(model.parts())
    weights = [block.mlp.fc1.weight for block in backbone.blocks] + [backbone.head.weight]
    before = [weight.clone() for weight in weights]
    model.loss(model(255 * torch.rand(4, 3, 32, 32)), torch.tensor([0, 1, 1, 1])).backward()
    optimizer.step()  # Adam's first moves a weight by the rate
    moved = [(new - old).abs().max().item() for new, old in zip(weights, before, strict=True)]
    assert moved == pytest.approx([0.01 * 0.5**depth for depth in reversed(range(len(weights)))], rel=0.01)
