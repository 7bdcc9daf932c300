"""What makes runs the same model, and what to call it."""

import json
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

# Where files lie does not change a model, and the data's fingerprint stands for its content.
NOT_RECIPE = ("fold", "seed", "data_dir", "output_dir", "data.path", "model.weights")
ASKED_HARDWARE = ("trainer.accelerator", "trainer.devices", "trainer.num_nodes", "trainer.precision")
MOST_NAMED = 4  # settings in a model's name, past which only those that are needed stay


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
        apart = [key for key in keys if _kinds(peers, [key]) > 1]
        named = apart if len(apart) <= MOST_NAMED else _enough(peers, apart)
        settings = [f"{key.removeprefix('model.')}={_typed(own.get(key))}" for key in named]
        names.append(" ".join([own["model.name"], *settings, *["etc."] * (named != apart)]))
    return names


def _kinds(recipes: Sequence[dict[str, Any]], keys: Sequence[str]) -> int:
    """How many of the recipes these settings tell apart."""
    return len({tuple(_typed(own.get(key) or 0) for key in keys) for own in recipes})


def _enough(recipes: Sequence[dict[str, Any]], keys: Sequence[str]) -> list[str]:
    """Two whole recipes can differ in a dozen settings, of which the backbone says the most."""
    kept: list[str] = []
    for key in sorted(keys, key=lambda key: key != "model.backbone"):
        if _kinds(recipes, [*kept, key]) > _kinds(recipes, kept):
            kept.append(key)
    return kept


def _typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)
