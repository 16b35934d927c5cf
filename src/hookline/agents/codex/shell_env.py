"""The files that bring the loader into the agents' shells."""

import os
import re
import sys
from fnmatch import fnmatchcase
from shlex import quote
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

import hookline.env
from hookline.env import cache
from hookline.env.layout import loader_path
from hookline.errors import HooklineError
from hookline.system import files
from hookline.system.places import Places

Plan = list[tuple[str, bytes | None]]
"""Each file's path and new content. None deletes."""

_PACKAGE = os.path.dirname(os.path.abspath(hookline.env.__file__))
_HEADER = "# Written by `hookline init`. Changes are lost.\n"
_POLICY = "shell_environment_policy"
_ADDED = "HOOKLINE_ADDED"
"""The settings and tables that were not there before, so that exactly those are removed again."""
_DIVERTED = ("BASH_ENV", "ZDOTDIR")
"""The person's own value of each is kept under its name with `HOOKLINE_` in front."""


def plan(places: Places, codex_home: str | None) -> Plan:
    wanted: Plan = [(loader_path(places), _loader(places))]
    if codex_home:
        entry = os.fsencode(f"{_HEADER}__hookline_loader={quote(loader_path(places))}\n")
        entry += files.read(f"{_PACKAGE}/codex.sh") or b""
        wanted += [(path, entry) for path in _codex_entries(places)]
        config = _Config(codex_home)
        _wire(config, places)
        wanted.append((config.path, config.dump()))
    return _changed(wanted)


def unplan(places: Places, codex_home: str | None) -> Plan:
    """With Codex's home, undo its setting. With None, remove the loader and every saved value."""
    if codex_home:
        config = _Config(codex_home)
        return [(config.path, config.dump() or None)] if _unwire(config) else []
    return _changed(
        [(path, None) for path in (loader_path(places), *_codex_entries(places), *cache.every_file(places))]
    )


def notes(places: Places, codex_home: str | None) -> list[str]:
    """What would keep the environment from following the directory under Codex."""
    if not codex_home:
        return []
    said = []
    config = _Config(codex_home)
    if patterns := config.table(_POLICY).get("include_only"):
        needed = (*_DIVERTED, "SHLVL", "HOOKLINE_*")
        if missing := [name for name in needed if not any(fnmatchcase(name, str(each).upper()) for each in patterns)]:
            said.append(
                f"{_POLICY}.include_only in {config.path} keeps hookline out of Codex's shell, so the environment "
                f"will not follow the directory there. Add {', '.join(missing)} to it."
            )
    if os.path.basename(os.environ.get("SHELL", "")) in ("sh", "dash", "ksh"):
        said.append("The environment follows the directory only in bash and zsh. Make one of them your login shell.")
    return said


def _changed(wanted: Plan) -> Plan:
    return [(path, content) for path, content in wanted if files.read(path) != content]


def _loader(places: Places) -> bytes:
    """It sources the package's own script, so an upgrade counts at once, and removing hookline leaves it harmless."""
    values = {"python": sys.executable, **places._asdict()}
    script = quote(f"{_PACKAGE}/loader.sh")
    lines = [f"__hookline_{name}={quote(value)}" for name, value in values.items()]
    lines.append('if [ "${HOOKLINE_OFF-}" != 1 ] && [ -n "${BASH_VERSION-}${ZSH_VERSION-}" ]; then')
    lines += [f"  if [ -r {script} ]; then . {script} || :; fi", "fi\n"]
    return os.fsencode(_HEADER + "\n".join(lines))


def _codex_entries(places: Places) -> tuple[str, str]:
    folder = os.path.dirname(loader_path(places))
    return f"{folder}/env-codex.sh", f"{folder}/zsh/.zshenv"


class _Config:
    """Codex's config.toml, edited so that comments, order, a BOM and line ends stay."""

    def __init__(self, codex_home: str) -> None:
        self.path = f"{codex_home}/config.toml"
        try:
            text = (files.read(self.path) or b"").decode()
            self.bom = "\ufeff" if text.startswith("\ufeff") else ""
            self.crlf = "\r\n" in text and text.count("\n") == text.count("\r\n")
            text = text.removeprefix(self.bom)
            self.document = tomlkit.parse(text.replace("\r\n", "\n") if self.crlf else text)
            self.others = _other_settings(text)
        except (TOMLKitError, UnicodeDecodeError) as error:
            raise HooklineError(f"{self.path} is not valid TOML ({error}). Correct it, and try again.") from None

    def table(self, *keys: str) -> Any:
        """The table at the keys, or an empty dict if there is none."""
        found: Any = self.document
        for key in keys:
            found = found.get(key, {})
            if not isinstance(found, dict):
                raise HooklineError(f"In {self.path}, {'.'.join(keys)} must be a table. Correct it, and try again.")
        return found

    def dump(self) -> bytes:
        text = tomlkit.dumps(self.document)
        if _other_settings(text) != self.others:
            advice = f"Write it as a [{_POLICY}] table, and try again."
            raise HooklineError(f"{_POLICY} in {self.path} cannot be edited without harm to the rest. {advice}")
        return (self.bom + (text.replace("\n", "\r\n") if self.crlf else text)).encode()


def _other_settings(text: str) -> dict[str, Any]:
    return tomlkit.parse(text).unwrap() | {_POLICY: None}


def _is_ours(value: object) -> bool:
    return str(value).endswith(("/hookline/env-codex.sh", "/hookline/zsh"))


def _wire(config: _Config, places: Places) -> None:
    added = str(config.table(_POLICY, "set").get(_ADDED, "")).split()
    if _POLICY not in config.document:
        # As text, so that removing it gives back the very same bytes.
        config.document = tomlkit.parse(f"{tomlkit.dumps(config.document)}\n[{_POLICY}.set]\n")
        added += [_POLICY, "set"]
    elif "set" not in config.table(_POLICY):
        # Under a dotted key, tomlkit would put a header in the midst of the other settings.
        config.table(_POLICY)["set"] = tomlkit.inline_table()
        added.append("set")
    bash_entry, zsh_entry = _codex_entries(places)
    # Bash expands BASH_ENV. And without SHLVL, it takes a sandbox for a remote login and skips BASH_ENV.
    ours = {"BASH_ENV": re.sub(r"[$`\\]", r"\\\g<0>", bash_entry), "ZDOTDIR": os.path.dirname(zsh_entry)}
    settings = config.table(_POLICY, "set")
    new = {} if "SHLVL" in settings else {"SHLVL": "1"}
    for name in _DIVERTED:
        own = settings.get(name, os.environ.get(name))
        if own and not _is_ours(own):
            new[f"HOOKLINE_{name}"] = own
            added = [each for each in added if each != name]
    added += [name for name in (*_DIVERTED, "SHLVL") if name not in settings and name not in added]
    for name, value in (ours | new | {_ADDED: " ".join(added)}).items():
        if settings.get(name) != value:
            config.table(_POLICY, "set")[name] = str(value)


def _unwire(config: _Config) -> bool:
    if _ADDED not in config.table(_POLICY, "set"):
        return False

    def settings() -> Any:
        # tomlkit's view of a table that is spread over the file does not outlast a change.
        return config.table(_POLICY, "set")

    added = str(settings().pop(_ADDED)).split()
    for name in _DIVERTED:
        own = settings().pop(f"HOOKLINE_{name}", "")
        if _is_ours(settings().get(name)) and name in added:
            del settings()[name]
        elif _is_ours(settings().get(name)):
            settings()[name] = str(own)
    if "SHLVL" in added:
        settings().pop("SHLVL", None)
    ending = f"\n[{_POLICY}.set]\n"
    if _POLICY in added and (text := tomlkit.dumps(config.document)).endswith(ending):
        config.document = tomlkit.parse(text.removesuffix(ending))
    if "set" in added and not settings():
        config.table(_POLICY).pop("set", None)
    if _POLICY in added and not config.table(_POLICY):
        config.document.pop(_POLICY, None)
    return True
