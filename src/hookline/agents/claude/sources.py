"""Which settings files Claude Code loads when it starts in a directory."""

import glob
import sys
from collections.abc import Iterator
from typing import Any

from hookline.agents.claude.files import claude_files
from hookline.agents.hookjson.simulator.layers import load_all, merged, plugin_sources, setting
from hookline.agents.hookjson.simulator.settings import Source, load
from hookline.agents.hookjson.simulator.traits import Traits
from hookline.agents.site import Site

_MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"


def claude_sources(traits: Traits, site: Site) -> list[Source]:
    managed, own = site.managed.get("claude", _MANAGED), claude_files(site.home, site.env).folder
    shared_roots = (site.repo.clone, site.repo.root) if site.repo else ()
    places = [
        ("managed", f"{managed}/managed-settings.json"),
        *(("managed", path) for path in sorted(glob.glob(f"{glob.escape(managed)}/managed-settings.d/*.json"))),
        ("user", f"{own}/settings.json"),
        ("project", f"{site.directory}/.claude/settings.json"),
        *(("local", f"{folder}/.claude/settings.local.json") for folder in (*shared_roots, site.directory)),
    ]
    found = load_all(traits, places)
    found += [each for root in _plugins(traits, site, own, found) for each in plugin_sources(traits, root)]
    _switch_off(found)
    return found


def _switch_off(found: list[Source]) -> None:
    disabled, by = setting(found, "disableAllHooks")
    managed_only = any(each.get("allowManagedHooksOnly") is True for each in found if each.layer == "managed")
    for each in found:
        if disabled is True and by and (each.layer != "managed" or by.layer == "managed"):
            each.off = each.off or "disableAllHooks is set"
        elif managed_only and each.layer != "managed":
            each.off = each.off or "only managed hooks are allowed"


def _plugins(traits: Traits, site: Site, own: str, found: list[Source]) -> Iterator[str]:
    index = load(traits, "plugin", f"{own}/plugins/installed_plugins.json")
    for name, enabled in merged(found, "enabledPlugins").items():
        installs: Any = index.get("plugins", name) if index and enabled else None
        for install in installs if isinstance(installs, list) else [installs]:
            usable = isinstance(install, dict) and isinstance(install.get("installPath"), str)
            if usable and install.get("projectPath") in (None, site.directory, site.root):
                yield install["installPath"]
                break
