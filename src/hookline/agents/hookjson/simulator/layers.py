"""Several settings files together. Their hooks add up, and none overrides another."""

import os
from typing import Any

from hookline.agents.hookjson.simulator.settings import Handler, Source, load
from hookline.agents.hookjson.simulator.traits import Traits


def active(found: list[Source]) -> list[Handler]:
    return [handler for source in found for handler in source.handlers if not handler.off]


def setting(found: list[Source], *pointer: str) -> tuple[Any, Source | None]:
    """The value that wins, and its file. Managed settings beat all; otherwise the last does."""
    ranked = sorted((each for each in found if not each.plugin_root), key=lambda each: each.layer == "managed")
    given = [(each.get(*pointer), each) for each in ranked if not any(defect.voids for defect in each.defects)]
    return next(((value, each) for value, each in reversed(given) if value is not None), (None, None))


def merged(found: list[Source], key: str) -> dict[str, Any]:
    """A setting that is an object, such as `env`."""
    names = (name for each in found if isinstance(each.get(key), dict) for name in each.get(key))
    return {name: value for name in names if (value := setting(found, key, name)[0]) is not None}


def settings_env(found: list[Source]) -> dict[str, str]:
    """The variables that the settings give to hooks."""
    giving = [source for source in found if source.traits.passes_settings_env]
    return {name: str(value) for name, value in merged(giving, "env").items()}


def plugin_sources(traits: Traits, root: str) -> list[Source]:
    manifest = load(traits, "plugin", f"{root}/.{traits.agent.name}-plugin/plugin.json", root)
    manifest = manifest or load(traits, "plugin", f"{root}/.claude-plugin/plugin.json", root)
    named = manifest.get("hooks") if manifest else None
    paths = ["hooks/hooks.json", *(named if isinstance(named, list) else [named])]
    unique = dict.fromkeys(os.path.normpath(os.path.join(root, path)) for path in paths if isinstance(path, str))
    return [each for each in (manifest, *(load(traits, "plugin", path, root) for path in unique)) if each]


def load_all(traits: Traits, places: list[tuple[str, str]]) -> list[Source]:
    """Each place is a layer and a path. In the home directory the project's file is the user's, and counts once."""
    unique: dict[str, tuple[str, str]] = {}
    for layer, path in places:
        unique.setdefault(os.path.realpath(path), (layer, path))
    return [each for place in unique.values() if (each := load(traits, *place))]
