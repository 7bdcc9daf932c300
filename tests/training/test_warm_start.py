import torch

from fer.data import fer2013, sfew
from tests.commands import TINY_CNN, TINY_DATA, assert_refused, fer, train


def weights(run):
    return torch.load(run / "best.ckpt", weights_only=True)["state_dict"]


def test_weights_carry_over_and_classes_go_by_name(tmp_path, data_dir):
    source = train(tmp_path, *TINY_CNN, *TINY_DATA)
    job = (*TINY_CNN, "data=sfew_images", "data.size=48", f"data_dir={data_dir}", "model.lr=1e-12")
    before, after = weights(source), weights(train(tmp_path, *job, f"init_from={source}"))
    torch.testing.assert_close(after["network.1.0.weight"], before["network.1.0.weight"])
    order = [fer2013.CLASSES.index(name) for name in sfew.CLASSES]
    torch.testing.assert_close(after["network.4.weight"], before["network.4.weight"][order])


def test_a_leak_or_another_network_is_refused(tmp_path):
    source = train(tmp_path, *TINY_CNN, *TINY_DATA)
    job = ("train", *TINY_DATA, f"init_from={source}", f"output_dir={tmp_path}")
    assert_refused(fer(*job, *TINY_CNN, "fold=1"), "samples that this run holds out")
    assert_refused(fer(*job, "model=resnet_mini"), "Use model=shallow_cnn")
