"""Which settings files Codex loads when it starts in a directory, and which hooks the user has trusted."""

import glob
import hashlib
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from hookline.agents.codex.files import codex_files
from hookline.agents.hookjson.simulator.layers import load_all, merged, plugin_sources, setting
from hookline.agents.hookjson.simulator.settings import Handler, Source
from hookline.agents.hookjson.simulator.traits import Traits
from hookline.agents.site import Site


def codex_sources(traits: Traits, site: Site) -> list[Source]:
    managed, home = site.managed.get("codex", "/etc/codex"), codex_files(site.home, site.env).folder
    folders = [("managed", managed), ("user", home), *(("project", folder) for folder in _project_folders(site))]
    places = [(layer, f"{folder}/{name}") for layer, folder in folders for name in ("hooks.json", "config.toml")]
    found = load_all(traits, [("managed", f"{managed}/requirements.toml"), *places])
    found += [each for root in _plugins(home, found) for each in plugin_sources(traits, root)]
    own = [each for each in found if each.layer == "user"]
    for each in found:
        each.off = each.off or _why_off(site, found, each)
        for handler in each.handlers if each.layer in ("user", "project") else ():
            _review(handler, own)
    return found


def _project_folders(site: Site) -> Iterator[str]:
    """From the root down to where Codex starts."""
    main = site.repo.clone if site.repo and site.repo.clone != site.repo.common_dir else site.root
    steps = os.path.relpath(site.directory, site.root).split("/")
    for count in range(len(steps) + 1):
        inner = os.path.normpath(os.path.join(*steps[:count], ".codex"))
        # A linked worktree takes its hooks from the main checkout, and only if it has the folder itself.
        if os.path.isdir(f"{site.root}/{inner}"):
            yield f"{main}/{inner}"


def _plugins(home: str, found: list[Source]) -> Iterator[str]:
    for name, plugin in merged(found, "plugins").items():
        plugin_name, _, market = name.partition("@")
        versions = glob.glob(glob.escape(f"{home}/plugins/cache/{market}/{plugin_name}") + "/*/")
        if versions and isinstance(plugin, dict) and plugin.get("enabled", True):
            yield max(versions, key=os.path.getmtime).rstrip("/")


def _why_off(site: Site, found: list[Source], source: Source) -> str:
    if setting(found, "features", "hooks")[0] is False or setting(found, "features", "codex_hooks")[0] is False:
        return "the hooks feature is off"
    if source.layer != "managed" and setting(found, "allow_managed_hooks_only")[0] is True:
        return "only managed hooks are allowed"
    project = site.repo.clone if site.repo else site.root
    if source.layer == "project" and setting(found, "projects", project, "trust_level")[0] == "untrusted":
        return "the project is not trusted"
    return ""


def trust_key(handler: Handler) -> str:
    return f"{handler.source.path}:{_snake_case(handler.event)}:{handler.pointer[2]}:{handler.pointer[4]}"


def trust_hash(handler: Handler) -> str:
    """Codex does not document this, so a mismatch is only ever a warning."""
    covered = ["type", "command", "statusMessage", "onFailure"]
    if handler.spec.takes_context:
        covered.append("additionalContextLimit")
    fields = {key: handler.fields[key] for key in covered if key in handler.fields}
    fields |= {"timeout": int(handler.timeout), "async": handler.background}
    identity: dict[str, Any] = {"event_name": _snake_case(handler.event), "hooks": [fields]}
    if handler.group.get("matcher") is not None and handler.spec.matcher:
        identity["matcher"] = handler.matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def _review(handler: Handler, own: list[Source]) -> None:
    key = trust_key(handler)
    trusted, _ = setting(own, "hooks", "state", key, "trusted_hash")
    if setting(own, "hooks", "state", key, "enabled")[0] is False:
        handler.dropped = handler.dropped or "it is switched off in /hooks"
    elif trusted is None:
        handler.review = "new"
    elif handler.command and trusted != trust_hash(handler):
        handler.review = "changed"


def _snake_case(event: str) -> str:
    return re.sub("(?<=.)([A-Z])", r"_\1", event).lower()
