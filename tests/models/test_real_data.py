"""Short runs on the real data, which must beat chance by a wide margin."""

import statistics

import pytest

from tests.commands import fer, finished, metrics, train


@pytest.mark.parametrize("model", [["model=mlc"], ["model=mlp", "model.steps=1000"]])
def test_table_models_learn_sfew(tmp_path, real_data, model):
    assert (
        fer("train", "-m", *model, "fold=0,1,2,3,4", f"data_dir={real_data}", f"output_dir={tmp_path}").status
        == 0
    )
    runs = [metrics(run) for run in finished(tmp_path)]
    assert sum(run["samples"]["test"] for run in runs) == 674
    assert statistics.mean(run["test_accuracy"] for run in runs) > 0.18  # chance is 0.148


def test_a_small_network_learns_fer2013_in_one_epoch(tmp_path, real_data):
    job = ("model=fast_cnn", "model.widths=[8,16,32,32]", "model.test_crop=1", "trainer.max_epochs=1")
    assert metrics(train(tmp_path, *job, f"data_dir={real_data}"))["val_accuracy"] > 0.35  # happy is 0.25
