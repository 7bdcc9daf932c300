"""What makes runs the same model, and what to call it."""

import json
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

# Where files lie does not change a model, and the data's fingerprint stands for its content.
NOT_RECIPE = ("fold", "seed", "data_dir", "output_dir", "data.path", "model.weights")
ASKED_HARDWARE = ("trainer.accelerator", "trainer.devices", "trainer.num_nodes", "trainer.precision")
MOST_NAMED = 4  # settings in a model's name, past which only those that are needed stay
MOST_TELLING = ("model.backbone", "model.input_size", "trainer.max_epochs", "model.")


def recipe(config: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Flatten a config to dotted keys, less its fold, seed and paths."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        if key == "init_from" and value:
            flat[key] = PurePath(value).name
        elif isinstance(value, dict):
            flat |= recipe(value, f"{prefix}{key}.")
        elif key != "_target_" and f"{prefix}{key}" not in NOT_RECIPE:
            # 1 and 1.0 are one value, however they were typed.
            flat[f"{prefix}{key}"] = int(value) if isinstance(value, float) and value.is_integer() else value
    return flat


def name_models(recipes: Sequence[dict[str, Any]]) -> list[str]:
    """Name each recipe by its model, and by the settings that set it apart from others of that model."""
    names = []
    for own in recipes:
        peers = [other for other in recipes if other["model.name"] == own["model.name"]]
        keys = dict.fromkeys(key for peer in peers for key in peer)
        apart = [key for key in keys if any(_differ(own, peer, key) for peer in peers)]
        named = apart if len(apart) <= MOST_NAMED else _enough(own, peers, apart)
        settings = [f"{key.removeprefix('model.')}={_typed(own.get(key))}" for key in named]
        names.append(" ".join([own["model.name"], *settings, *["etc."] * (named != apart)]))
    return names


def _differ(one: dict[str, Any], other: dict[str, Any], key: str) -> bool:
    return bool((one.get(key) or 0) != (other.get(key) or 0))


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
