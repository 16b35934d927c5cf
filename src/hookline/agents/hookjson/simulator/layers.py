"""Which settings files each agent loads when it starts in a directory. The layers add up; none overrides."""

import glob
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from hookline.agents.hookjson.agents import JSON_AGENTS
from hookline.agents.hookjson.simulator.settings import Handler, Source, load
from hookline.git import Repo, find_repo
from hookline.system import files
from hookline.system.places import agent_folder

_MANAGED = {
    "claude": "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code",
    "codex": "/etc/codex",
}


class Site(NamedTuple):
    """Where an agent starts, and in what environment."""

    directory: str
    env: Mapping[str, str]
    repo: Repo | None = None
    managed: Mapping[str, str] = _MANAGED

    @classmethod
    def at(cls, directory: str, env: Mapping[str, str]) -> "Site":
        return cls(os.path.realpath(directory), env, find_repo(directory))

    @property
    def root(self) -> str:
        return self.repo.root if self.repo else self.directory

    @property
    def home(self) -> str:
        return self.env.get("HOME") or os.path.expanduser("~")

    def folder(self, agent: str) -> str:
        """The person's own settings."""
        return agent_folder(agent, self.env, self.home)

    def shown(self, path: str) -> str:
        for folder, prefix in ((self.directory, ""), (self.home, "~/")):
            if path != folder and files.is_within(path, folder):
                return prefix + os.path.relpath(path, folder)
        return path


def sources(agent: str, site: Site) -> list[Source]:
    """Every file that the agent reads hooks from, with the reason on each that it does not run."""
    return _codex(site) if agent == "codex" else _claude(site)


def in_force(found: list[Source]) -> list[Handler]:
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


def plugin_sources(agent: str, root: str) -> list[Source]:
    manifest = load(JSON_AGENTS[agent], "plugin", f"{root}/.{agent}-plugin/plugin.json", root)
    manifest = manifest or load(JSON_AGENTS[agent], "plugin", f"{root}/.claude-plugin/plugin.json", root)
    named = manifest.get("hooks") if manifest else None
    paths = ["hooks/hooks.json", *(named if isinstance(named, list) else [named])]
    unique = dict.fromkeys(os.path.normpath(os.path.join(root, path)) for path in paths if isinstance(path, str))
    return [each for each in (manifest, *(load(JSON_AGENTS[agent], "plugin", path, root) for path in unique)) if each]


def _load_all(agent: str, places: list[tuple[str, str]]) -> list[Source]:
    """In the home directory the project's file is the person's own, and counts once."""
    unique: dict[str, tuple[str, str]] = {}
    for layer, path in places:
        unique.setdefault(os.path.realpath(path), (layer, path))
    return [each for place in unique.values() if (each := load(JSON_AGENTS[agent], *place))]


def _claude(site: Site) -> list[Source]:
    managed = site.managed["claude"]
    shared_roots = (site.repo.clone, site.repo.root) if site.repo else ()
    places = [
        ("managed", f"{managed}/managed-settings.json"),
        *(("managed", path) for path in sorted(glob.glob(f"{glob.escape(managed)}/managed-settings.d/*.json"))),
        ("user", f"{site.folder('claude')}/settings.json"),
        ("project", f"{site.directory}/.claude/settings.json"),
        *(("local", f"{folder}/.claude/settings.local.json") for folder in (*shared_roots, site.directory)),
    ]
    found = _load_all("claude", places)
    found += [each for root in _claude_plugins(site, found) for each in plugin_sources("claude", root)]
    disabled, by = setting(found, "disableAllHooks")
    managed_only = any(each.get("allowManagedHooksOnly") is True for each in found if each.layer == "managed")
    for each in found:
        if disabled is True and by and (each.layer != "managed" or by.layer == "managed"):
            each.off = each.off or "disableAllHooks is set"
        elif managed_only and each.layer != "managed":
            each.off = each.off or "only managed hooks are allowed"
    return found


def _claude_plugins(site: Site, found: list[Source]) -> Iterator[str]:
    index = load(JSON_AGENTS["claude"], "plugin", f"{site.folder('claude')}/plugins/installed_plugins.json")
    for name, enabled in merged(found, "enabledPlugins").items():
        installs: Any = index.get("plugins", name) if index and enabled else None
        for install in installs if isinstance(installs, list) else [installs]:
            usable = isinstance(install, dict) and isinstance(install.get("installPath"), str)
            if usable and install.get("projectPath") in (None, site.directory, site.root):
                yield install["installPath"]
                break


def _codex(site: Site) -> list[Source]:
    folders = [("managed", site.managed["codex"]), ("user", site.folder("codex"))]
    steps = os.path.relpath(site.directory, site.root).split("/")
    for count in range(len(steps) + 1):
        inner = os.path.normpath(os.path.join(*steps[:count], ".codex"))
        # A linked worktree takes its hooks from the main checkout, and only if it has the folder itself.
        if os.path.isdir(f"{site.root}/{inner}"):
            main = site.repo.clone if site.repo and site.repo.clone != site.repo.common_dir else site.root
            folders.append(("project", f"{main}/{inner}"))
    places = [(layer, f"{folder}/{name}") for layer, folder in folders for name in ("hooks.json", "config.toml")]
    found = _load_all("codex", [("managed", f"{site.managed['codex']}/requirements.toml"), *places])
    for name, plugin in merged(found, "plugins").items():
        plugin_name, _, market = name.partition("@")
        versions = glob.glob(glob.escape(f"{site.folder('codex')}/plugins/cache/{market}/{plugin_name}") + "/*/")
        if versions and isinstance(plugin, dict) and plugin.get("enabled", True):
            found += plugin_sources("codex", max(versions, key=os.path.getmtime).rstrip("/"))
    own = [each for each in found if each.layer == "user"]
    for each in found:
        each.off = each.off or _codex_off(site, found, each)
        for handler in each.handlers if each.layer in ("user", "project") else ():
            _review(handler, own)
    return found


def _codex_off(site: Site, found: list[Source], source: Source) -> str:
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
    covered = (
        "type",
        "command",
        "statusMessage",
        "onFailure",
        *["additionalContextLimit"] * handler.spec.takes_context,
    )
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
