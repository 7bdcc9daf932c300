"""A run's TensorBoard events, which lie directly in its folder."""

from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import TensorBoardLogger

from fer.runs.confusion import confusion_figure
from fer.runs.identity import recipe


class RunLogger(TensorBoardLogger):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, name="", version="", default_hp_metric=False)

    def save(self) -> None:
        """Write no `hparams.yaml`: the run has `config.yaml`."""

    def log_result(self, config: dict[str, Any], metrics: dict[str, Any]) -> None:
        settings = recipe(config) | {"fold": str(metrics["fold"]), "seed": metrics["seed"]}
        # The same columns for every run, so that TensorBoard's table can sort by them.
        names = [f"{split}_{name}" for split in ("val", "test") for name in ("accuracy", "macro_f1")]
        final = {f"final/{name}": metrics.get(name, float("nan")) for name in names}
        self.log_hyperparams({key: _cell(value) for key, value in settings.items()}, final)
        for split in ("val", "test"):
            if counts := metrics.get(f"{split}_confusion"):
                figure = confusion_figure(counts, metrics["classes"])
                self.experiment.add_image(f"confusion/{split}", figure, dataformats="HWC")
        self.experiment.close()


def _cell(value: Any) -> Any:
    return value if isinstance(value, int | float) else str(value)
