"""The parts of `--help` that come from the configs. Hydra's own would list what a user cannot choose."""

from typing import Any, cast

import yaml
from hydra.core.global_hydra import GlobalHydra
from omegaconf import DictConfig, OmegaConf


def register_help_resolvers() -> None:
    OmegaConf.register_resolver("choices", _choices, replace=True)
    OmegaConf.register_resolver("settings", _settings, replace=True)


def _choices(*groups: str) -> str:
    """With those from the user's --config-dir."""
    options = GlobalHydra.instance().config_loader().get_group_options
    return _literal("\n".join(f"  {group}: {', '.join(options(group))}" for group in groups))


def _settings(*, _root_: DictConfig) -> str:
    shown = OmegaConf.masked_copy(_root_, [str(key) for key in _root_ if key != "hydra"])
    config = cast(dict[str, Any], OmegaConf.to_container(shown, resolve=True))
    for group in ("model", "data"):
        if str((config.get(group) or {}).get("_target_")).startswith("fer."):
            del config[group]["_target_"]
    return _literal(yaml.safe_dump(config, sort_keys=False, allow_unicode=True))


def _literal(text: str) -> str:
    """Hydra fills the help in as a `string.Template`."""
    return text.replace("$", "$$")
