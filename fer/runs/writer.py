"""Writes a run folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import pandas as pd
import yaml
from filelock import FileLock, Timeout

from fer.errors import FerError
from fer.files import new_folder, slug, write_json, write_text
from fer.runs import layout
from fer.runs.predictions import Predictions

RESUME_ONLY = ("optimizer_states", "lr_schedulers", "callbacks")


@dataclass(frozen=True)
class RunWriter:
    folder: Path

    @classmethod
    def create(cls, config: dict[str, Any], settings: str) -> Self:
        """What tells a run from its neighbours leads its name, as TensorBoard has room for little more."""
        fold = "" if config["fold"] is None else f"fold{config['fold']}"
        parts = (config["model"]["name"], fold, f"seed{config['seed']}", settings, config["data"]["name"])
        name = f"{slug('_'.join(map(str, filter(None, parts))))[:90]}_{datetime.now():%Y%m%d-%H%M%S}"
        run = cls(new_folder(Path(str(config["output_dir"])).expanduser(), name, dated=False))
        run.write_config(config)  # at once, so that the folder can be resumed
        return run

    @property
    def best_checkpoint(self) -> Path:
        return self.folder / layout.BEST

    @property
    def last_checkpoint(self) -> Path:
        return self.folder / layout.LAST

    @property
    def finished(self) -> bool:
        return (self.folder / layout.METRICS).exists()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other jobs out. The system drops the lock if this one dies."""
        try:
            lock = FileLock(self.folder / layout.LOCK).acquire(blocking=False)
        except Timeout:
            raise FerError(f"Another job is training in {self.folder}. Wait for it, or stop it.") from None
        with lock:
            yield

    def write_config(self, config: dict[str, Any]) -> None:
        write_text(self.folder / layout.CONFIG, yaml.safe_dump(config, sort_keys=False, allow_unicode=True))

    def settle_best(self, last: dict[str, Any], chosen: bool) -> dict[str, Any]:
        """Return the best checkpoint. Unless validation has `chosen` one, the best is the last."""
        from fer.runs.checkpoints import load_checkpoint, save_checkpoint  # imports PyTorch

        if chosen:
            return load_checkpoint(self.best_checkpoint)
        save_checkpoint({key: last[key] for key in last if key not in RESUME_ONLY}, self.best_checkpoint)
        return last

    def finish(
        self, predictions: Predictions, history: list[dict[str, float]], metrics: dict[str, Any]
    ) -> None:
        predictions.write(self.folder / layout.PREDICTIONS)
        write_text(self.folder / layout.HISTORY, pd.DataFrame(history).to_csv(index=False))
        stamp = {"format_version": layout.FORMAT_VERSION, "finished_at": datetime.now(UTC).isoformat()}
        write_json(self.folder / layout.METRICS, stamp | metrics)
