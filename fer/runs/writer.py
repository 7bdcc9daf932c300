"""Writes a run folder."""

import json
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
from fer.files import new_folder, write_json, write_text
from fer.runs import layout
from fer.runs.predictions import Predictions
from fer.runs.reader import Run

RESUME_ONLY = ("optimizer_states", "lr_schedulers", "callbacks")


@dataclass(frozen=True)
class RunWriter:
    folder: Path

    @classmethod
    def create(cls, config: dict[str, Any]) -> Self:
        fold = "" if config["fold"] is None else f"_fold{config['fold']}"
        name = f"{config['model']['name']}_{config['data']['name']}{fold}_seed{config['seed']}"
        run = cls(new_folder(Path(str(config["output_dir"])).expanduser(), name))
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

    def read_metrics(self) -> dict[str, Any]:
        Run.read(self.folder)  # which names any damage
        return json.loads((self.folder / layout.METRICS).read_bytes())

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

    def settle_best(self, last: dict[str, Any]) -> dict[str, Any]:
        """Return the best checkpoint. If validation chose none, the best is the last."""
        from fer.runs.checkpoints import load_checkpoint, save_checkpoint  # imports PyTorch

        if self.best_checkpoint.exists():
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
