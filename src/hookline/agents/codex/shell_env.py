"""Bringing the loader into Codex's shells.

Codex's hooks cannot add to a shell's environment, but its config.toml can set variables. So BASH_ENV and ZDOTDIR are
set to point at shell_entry.sh, which sources the user's own files and then the loader.
"""

import os
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from hookline.agents.installing import PlannedFile
from hookline.agents.shell_entry import entry_script
from hookline.errors import HooklineError
from hookline.system import files

_POLICY = "shell_environment_policy"
_ADDED = "HOOKLINE_ADDED"
"""Lists the settings and tables that were not there before, so that exactly those are removed again."""
_REDIRECTED = ("BASH_ENV", "ZDOTDIR")
"""The user's own value of each is kept under its name with `HOOKLINE_` in front."""


def install(codex_home: str, loader: str, variables: Mapping[str, str]) -> list[PlannedFile]:
    script = entry_script(loader)
    config = _CodexConfig(codex_home)
    _add_settings(config, loader, variables)
    return [*(PlannedFile(path, script) for path in _entry_files(loader)), PlannedFile(config.path, config.dump())]


def uninstall(codex_home: str, loader: str) -> list[PlannedFile]:
    changes = []
    config = _CodexConfig(codex_home)
    if _ADDED in config.variables():
        _remove_settings(config)
        changes.append(PlannedFile(config.path, config.dump() or None))
    return changes + [PlannedFile(path, None) for path in _entry_files(loader)]


def notes(codex_home: str, variables: Mapping[str, str]) -> list[str]:
    """What would keep the environment from following the directory."""
    found = []
    config = _CodexConfig(codex_home)
    if patterns := config.table(_POLICY).get("include_only"):
        needed = (*_REDIRECTED, "SHLVL", "HOOKLINE_*")
        if missing := [name for name in needed if not any(fnmatchcase(name, str(each).upper()) for each in patterns)]:
            found.append(
                f"{_POLICY}.include_only in {config.path} keeps hookline out of Codex's shell, so the environment "
                f"will not follow the directory there. Add {', '.join(missing)} to it."
            )
    if os.path.basename(variables.get("SHELL", "")) in ("sh", "dash", "ksh"):
        found.append("The environment follows the directory only in bash and zsh. Make one of them your login shell.")
    return found


def _entry_files(loader: str) -> tuple[str, str]:
    """The one for bash, and the one for zsh."""
    folder = os.path.dirname(loader)
    return f"{folder}/env-codex.sh", f"{folder}/zsh/.zshenv"


class _CodexConfig:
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
            raise HooklineError(f"{self.path} is not valid TOML ({error}). Fix it, and try again.") from None

    def table(self, *keys: str) -> Any:
        """The table at the keys, or an empty dict if there is none."""
        found: Any = self.document
        for key in keys:
            found = found.get(key, {})
            if not isinstance(found, dict):
                raise HooklineError(f"In {self.path}, {'.'.join(keys)} must be a table. Fix it, and try again.")
        return found

    def variables(self) -> Any:
        """Call it again after each change: tomlkit's view of a table that is spread over the file gets out of date."""
        return self.table(_POLICY, "set")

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


def _add_tables(config: _CodexConfig) -> list[str]:
    """Returns the names of those that were missing."""
    if _POLICY not in config.document:
        # As text, so that removing it gives back the very same bytes.
        config.document = tomlkit.parse(f"{tomlkit.dumps(config.document)}\n[{_POLICY}.set]\n")
        return [_POLICY, "set"]
    if "set" not in config.table(_POLICY):
        # Under a dotted key, tomlkit would put a header in the middle of the other settings.
        config.table(_POLICY)["set"] = tomlkit.inline_table()
        return ["set"]
    return []


def _add_settings(config: _CodexConfig, loader: str, environment: Mapping[str, str]) -> None:
    added = str(config.variables().get(_ADDED, "")).split() + _add_tables(config)
    before = dict(config.variables())
    bash_entry, zsh_entry = _entry_files(loader)
    # Bash expands BASH_ENV, so the path is escaped.
    wanted = {"BASH_ENV": re.sub(r"[$`\\]", r"\\\g<0>", bash_entry), "ZDOTDIR": os.path.dirname(zsh_entry)}
    if "SHLVL" not in before:
        wanted["SHLVL"] = "1"  # Without it, bash takes a sandbox for a remote login and skips BASH_ENV.
    for name in _REDIRECTED:
        users_value = before.get(name, environment.get(name))
        if users_value and not _is_ours(users_value):
            wanted[f"HOOKLINE_{name}"] = users_value
            added = [each for each in added if each != name]
    added += [name for name in (*_REDIRECTED, "SHLVL") if name not in before and name not in added]
    wanted[_ADDED] = " ".join(added)
    for name, value in wanted.items():
        if before.get(name) != value:
            config.variables()[name] = str(value)


def _remove_settings(config: _CodexConfig) -> None:
    added = str(config.variables().pop(_ADDED)).split()
    for name in _REDIRECTED:
        users_value = config.variables().pop(f"HOOKLINE_{name}", "")
        if not _is_ours(config.variables().get(name)):
            continue
        if name in added:
            del config.variables()[name]
        else:
            config.variables()[name] = str(users_value)
    if "SHLVL" in added:
        config.variables().pop("SHLVL", None)
    ending = f"\n[{_POLICY}.set]\n"
    if _POLICY in added and (text := tomlkit.dumps(config.document)).endswith(ending):
        config.document = tomlkit.parse(text.removesuffix(ending))
    if "set" in added and not config.variables():
        config.table(_POLICY).pop("set", None)
    if _POLICY in added and not config.table(_POLICY):
        config.document.pop(_POLICY, None)
