"""A run's TensorBoard events, which lie directly in its folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import TensorBoardLogger
from tensorboard.plugins.hparams.summary_v2 import hparams_pb

from fer.runs.confusion import confusion_figure
from fer.runs.identity import recipe

FINAL_SCORES = [f"{split}_{name}" for split in ("val", "test") for name in ("accuracy", "uar", "macro_f1")]
BY_EPOCH = ("epoch", "train_loss", "train_accuracy", "val_loss", "val_accuracy")


class RunLogger(TensorBoardLogger):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, name="", version="", default_hp_metric=False)

    def save(self) -> None:
        """Write no `hparams.yaml`: the run has `config.yaml`."""

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        """Lightning counts steps. The scores of the history come a second time, by epoch."""
        super().log_metrics({name: value for name, value in metrics.items() if name not in BY_EPOCH}, step)

    def log_result(self, config: dict[str, Any], metrics: dict[str, Any]) -> None:
        settings = recipe(config) | {"fold": str(metrics["fold"]), "seed": metrics["seed"]}
        # With no list of columns, TensorBoard takes those of all runs, and leaves a cell empty if need be.
        cells = {
            key: value if isinstance(value, int | float) else str(value) for key, value in settings.items()
        }
        for name in filter(metrics.__contains__, FINAL_SCORES):
            self.experiment.add_scalar(f"final/{name}", metrics[name])
        for split in ("val", "test"):
            if counts := metrics.get(f"{split}_confusion"):
                figure = confusion_figure(counts, metrics["classes"])
                self.experiment.add_image(f"confusion/{split}", figure, dataformats="HWC")
        self.experiment.file_writer.add_summary(hparams_pb(cells, trial_id=Path(self.save_dir).name))
        self.experiment.close()
