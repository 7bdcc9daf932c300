"""Lightning's callbacks and loggers, by config and from Python."""

import numpy as np
import pandas as pd
import pytest
import torch
from pytorch_lightning.callbacks import EarlyStopping, LambdaCallback
from pytorch_lightning.loggers import CSVLogger
from torch import nn

import fer
from fer.models.fast_cnn import FastCNN
from fer.models.mlp import MLP
from fer.runs.groups import group_runs
from fer.runs.reader import find_runs
from fer.training import building
from tests import commands
from tests.commands import TINY_CNN, TINY_DATA, TINY_MLP, assert_refused, metrics, train

SMALL = ("model.widths=[8,8]", *TINY_DATA)


def test_the_config_groups_stop_early_keep_checkpoints_and_log(tmp_path):
    chosen = (
        "callbacks=[early_stopping,checkpoint,lr_monitor]",
        "logger=csv",
        "+trainer.log_every_n_steps=1",
    )
    stop = ("callbacks.early_stopping.patience=4", "callbacks.early_stopping.min_delta=9")
    run = train(tmp_path, *SMALL, *chosen, *stop, "model.optimizer=sgd", "model.schedule=cosine")
    history, logged = pd.read_csv(run / "history.csv"), pd.read_csv(run / "csv/metrics.csv")
    assert metrics(run)["epochs"] == len(history) == 5
    np.testing.assert_allclose(logged.val_loss.dropna(), history.val_loss, rtol=1e-6)
    assert logged["lr-SGD"].max() == pytest.approx(0.015, rel=0.01)
    kept = sorted(path.name for path in (run / "checkpoints").iterdir())
    assert kept == sorted(f"epoch{epoch}.ckpt" for epoch in history.val_loss.nsmallest(3).index)


def test_a_run_that_stops_while_its_images_grow_is_scored_and_exported_at_that_size(tmp_path):
    settings = ("model.growth=[0.4,1]", "model.test_flip=false", "model.test_crop=1", "trainer.precision=32")
    stop = EarlyStopping("val_loss", min_delta=9, patience=7)
    run = fer.train(*SMALL, *settings, "data.count=700", callbacks=stop, output_dir=tmp_path)
    assert run.metrics["epochs"] == 8
    assert run.metrics["val_accuracy"] == pytest.approx(run.history.val_accuracy.max(), abs=0.03)
    assert run.load_model().size == 19
    assert fer.export(run, tmp_path / "model.onnx").exists()  # which it compares with the checkpoint


def test_runs_that_differ_in_a_callback_are_different_models(tmp_path):
    job = (*TINY_MLP, *TINY_DATA, f"output_dir={tmp_path}")
    fer.train(*job, logger=CSVLogger(tmp_path / "logs"))
    for patience in (1, 2):
        fer.train(*job, callbacks=[EarlyStopping("val_loss", patience=patience)])
    (group,) = group_runs(find_runs(tmp_path)[0])
    assert len({model.name for model in group.models}) == 3
    assert "val_accuracy" in next((tmp_path / "logs").rglob("metrics.csv")).read_text()


def test_no_callback_sees_a_test_fold(tmp_path):
    job, seen = (*TINY_MLP, *TINY_DATA, "fold=0", f"output_dir={tmp_path}"), set()
    spy = LambdaCallback(on_train_end=lambda trainer, _: seen.update(trainer.callback_metrics))
    assert "test_accuracy" in fer.train(*job, callbacks=spy).history
    assert seen == {"train_loss", "train_accuracy"}
    assert fer.train(*job, callbacks=EarlyStopping("val_loss")).metrics["samples"]["val"] > 0
    with pytest.raises(fer.FerError, match="must decide nothing"):
        fer.train(*job, callbacks=EarlyStopping("test_loss"))
    refused = commands.fer("train", *job, "callbacks=early_stopping", "data.validation=false")
    assert_refused(refused, "add data.validation=true")


def test_a_loss_of_ones_own_trains_its_parameters_beside_the_network(tmp_path):
    class Scaled(FastCNN):
        def __init__(self, **settings):
            super().__init__(**settings)
            self.scale = nn.Parameter(torch.ones(()))

        def loss(self, logits, labels):
            return super().loss(self.scale * logits, labels)

    run = fer.train(*SMALL, "trainer.max_epochs=2", model=Scaled, output_dir=tmp_path)
    assert run.load_model().scale.item() != 1


def test_a_stored_config_starts_no_strangers_logger(tmp_path):
    run = train(tmp_path, *TINY_CNN, *TINY_DATA, "logger=csv")
    (run / "metrics.json").unlink()
    config = (run / "config.yaml").read_text()
    (run / "config.yaml").write_text(config.replace("CSVLogger", "WandbLogger"))
    assert_refused(commands.fer("train", f"resume={run}"), "WandbLogger, which is not part of ferlab")


def test_a_callback_that_is_used_again_starts_afresh(tmp_path):
    stop = EarlyStopping("val_loss", patience=2, min_delta=9)
    job = (*TINY_MLP, *TINY_DATA, "model.steps=200", f"output_dir={tmp_path}")
    assert [len(fer.train(*job, seed=seed, callbacks=stop).history) for seed in (0, 1)] == [3, 3]


def test_each_edit_of_a_class_is_another_model_and_keeps_its_own_code(tmp_path):
    def edited(factor):
        class Mine(MLP):
            def forward(self, rows):
                return factor * super().forward(rows)

        return Mine

    job = (*TINY_MLP[1:], *TINY_DATA, f"output_dir={tmp_path}")
    first, *_ = (fer.train(*job, model=edited(factor)) for factor in (1, 5, 5))
    assert len(fer.evaluate("report.full=false", output_dir=tmp_path).table) == 2
    assert first.load_model()
    del building._given[
        first.config["model"]["_target_"], first.config["model"]["code"]
    ]  # as after a restart
    with pytest.raises(fer.FerError, match="no longer answers as it did"):
        first.load_model()
