"""What makes runs the same model or the same job, and what to call a model."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from fer.errors import FerError
from fer.runs import layout
from fer.runs.reader import read_config
from fer.settings import flatten

# Where files lie does not change a model, the fingerprint stands for the data, and loggers only watch.
NOT_RECIPE = ("fold", "seed", "data_dir", "output_dir", "data.path", "logger")
ONLY_WATCH = ("ModelCheckpoint", "LearningRateMonitor", "DeviceStatsMonitor")
KNOWN_BY_NAME = ("init_from", "model.weights")
ASKED_HARDWARE = ("trainer.accelerator", "trainer.devices", "trainer.num_nodes", "trainer.precision")
MOST_NAMED = 4  # settings in a model's name, past which only those that are needed stay
MOST_TELLING = (
    "callbacks",
    "model._target_",
    "model.backbone",
    "model.input_size",
    "trainer.max_epochs",
    "model.",
)


def recipe(config: dict[str, Any]) -> dict[str, Any]:
    """Flatten a config to dotted keys, less its fold, seed and paths, and the settings that are not set."""
    callbacks = {
        name: {key: value for key, value in settings.items() if key not in ("_target_", "from_python")}
        for name, settings in (config.get("callbacks") or {}).items()
        if isinstance(settings, dict) and not str(settings.get("_target_")).endswith(ONLY_WATCH)
    }
    flat: dict[str, Any] = {"callbacks": ",".join(callbacks)} if callbacks else {}
    for key, value in flatten(config | {"callbacks": None} | callbacks).items():
        if value in (None, [], {}) or key in NOT_RECIPE or key.split(".")[0] in NOT_RECIPE:
            continue
        if key == "teacher":
            value = [PurePath(str(one)).name for one in value]
        elif key in KNOWN_BY_NAME:
            value = PurePath(str(value)).name
        # 1 and 1.0 are one value, however they were typed.
        flat[key] = int(value) if isinstance(value, float) and value.is_integer() else value
    return flat


def folders_of_job(config: dict[str, Any], ignoring: Collection[str] = ()) -> list[Path]:
    """The runs under the config's `output_dir` that had its settings: the finished first, then the newest."""

    def job(config: dict[str, Any]) -> dict[str, Any]:
        settings = recipe(config) | {"fold": config.get("fold"), "seed": config.get("seed")}
        return {key: value for key, value in settings.items() if key not in ignoring}

    wanted, folders = job(config), []
    for path in Path(str(config["output_dir"])).expanduser().glob(f"*/{layout.CONFIG}"):
        with suppress(FerError):  # a damaged folder is no job's
            if job(read_config(path.parent)) == wanted:
                folders.append(path.parent)
    return sorted(
        folders,
        key=lambda one: ((one / layout.METRICS).exists(), (one / layout.CONFIG).stat().st_mtime),
        reverse=True,
    )


def name_models(recipes: Sequence[dict[str, Any]]) -> list[str]:
    """Name each recipe by its model, and by the settings that set it apart from others of that model."""
    names = []
    for own in recipes:
        peers = [other for other in recipes if other["model.name"] == own["model.name"]]
        keys = dict.fromkeys(key for peer in peers for key in peer)
        apart = [key for key in keys if any(_differ(own, peer, key) for peer in peers)]
        named = apart if len(apart) <= MOST_NAMED else _enough(own, peers, apart)
        settings = [
            f"{key.removeprefix('model.').replace('_target_', 'class')}={_typed(own.get(key))}"
            for key in named
        ]
        names.append(" ".join([own["model.name"], *settings, *["etc."] * (named != apart)]))
    return names


def _differ(one: dict[str, Any], other: dict[str, Any], key: str) -> bool:
    return one.get(key) != other.get(key)


def _enough(own: dict[str, Any], peers: Sequence[dict[str, Any]], keys: Sequence[str]) -> list[str]:
    """Two whole recipes can differ in a dozen settings. Keep those that rule out a peer."""
    kept = []
    for key in sorted(keys, key=lambda key: [not key.startswith(start) for start in MOST_TELLING]):
        alike = [peer for peer in peers if not _differ(own, peer, key)]
        if len(alike) < len(peers):
            kept.append(key)
        peers = alike
    return kept


def _typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)
