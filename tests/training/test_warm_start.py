import pandas as pd
import torch

from fer.data import fer2013, sfew
from tests.commands import TINY_CNN, TINY_DATA, TINY_MLP, assert_refused, fer, train
from tests.files import sfew_rows, write_csv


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


def test_a_leak_through_another_run_or_an_edited_table_is_kept_out(tmp_path, data_dir):
    job = (*TINY_MLP, f"data_dir={data_dir}", f"output_dir={tmp_path}")
    first = train(tmp_path, *job, "fold=0")
    second = train(tmp_path, *job, *TINY_DATA, f"init_from={first}")
    assert fer("train", *job, "fold=0", f"init_from={second}").status == 0
    assert_refused(fer("train", *job, "fold=1", f"init_from={second}"), "holds out")
    shorter = write_csv(tmp_path / "shorter.csv", sfew_rows()[:-1])
    third = train(tmp_path, *job, "fold=0", f"data.path={shorter}", f"init_from={first}")
    before, after = (pd.read_csv(run / "samples.csv") for run in (first, third))
    assert not set(before.key[before.split == "train"]) & set(after.key[after.split == "test"])
