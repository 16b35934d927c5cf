"""`mise.toml` and `.tool-versions`, which are left to mise and its own trust."""

import json
import os
from itertools import takewhile
from shlex import quote
from typing import Any

from hookline.env import layout
from hookline.env.draft import Draft
from hookline.env.model import LeftToShell
from hookline.env.sources import mise_files
from hookline.env.sources.versions import mise_data

_ONLY_LOOK = {"MISE_OFFLINE": "1", "MISE_AUTO_INSTALL": "0", "MISE_NO_HOOKS": "1", "MISE_YES": "0"}
_LEAVE = 'code=$("$0" hook-env -s bash) && eval "$code" >&2 && /usr/bin/env -0'


class _Failed(Exception):
    pass


def drop_inherited(draft: Draft) -> None:
    """Under `mise activate` an agent starts with its first folder's variables. Go back to those outside the clone."""
    if not (draft.get("__MISE_DIFF") and (mise := draft.survey.program("mise"))):
        return
    result = draft.run(["bash", "-p", "-c", _LEAVE, mise], os.path.dirname(draft.repo.clone), _ONLY_LOOK)
    if not result.ok:
        return
    base, source = draft.survey.environ, "mise activate"
    outside = dict(line.partition("=")[::2] for line in os.fsdecode(result.output).split("\0"))
    for entry in base.get("PATH", "").split(":"):
        if entry not in outside["PATH"].split(":"):
            draft.remove(entry, source)
    for entry in reversed(outside.pop("PATH").split(":")):
        if entry and entry not in base.get("PATH", "").split(":"):
            draft.prepend(entry, source)
    changed = (name for name in {*base, *outside} - {"PATH"} if base.get(name) != outside.get(name))
    draft.update({name: outside.get(name) for name in sorted(changed) if "MISE_" not in name}, source)


def apply(draft: Draft, folder: str, path: str) -> None:
    survey = draft.survey
    for name in layout.MISE_FILES:
        _depend_on_config(draft, f"{folder}/{name}", folder)
    if not (mise := survey.program("mise")):
        # asdf's shims read the file by themselves.
        if not (path.endswith(".tool-versions") and survey.program("asdf")):
            draft.report(path, f"is not applied, as mise is not installed. Install it, and run `{_install(folder)}`.")
        return
    if draft.session_began and mise_files.may_run_new_code(draft, folder, draft.session_began):
        raise LeftToShell
    _depend_on_settings(draft)
    try:
        values = _ask(draft, folder, mise, "env", "--json-extended")
        tools = _ask(draft, folder, mise, "ls", "--current", "--json")
        configs = _ask(draft, folder, mise, "config", "ls", "--json")
    except _Failed as failure:
        if "not trusted" in str(failure):
            draft.report(
                path, f"is not applied, as mise does not trust it. Read it, and run `mise trust {quote(path)}`."
            )
        else:
            draft.fail(path, f"is not applied, as mise failed. Run `mise -C {quote(folder)} env` to see why.")
        return
    for config in configs:
        _depend_on_config(draft, config["path"], os.path.dirname(config["path"]))
    for name, tool in ((name, tool) for name, wanted in tools.items() for tool in wanted):
        survey.listing(os.path.dirname(tool["install_path"]))
        source = tool.get("source", {}).get("path", "")
        if not tool["installed"] and source.startswith(f"{folder}/"):
            wanted = f"{name} {tool.get('requested_version') or tool['version']}"
            draft.report(source, f"asks for {wanted}, which is not installed. Run `{_install(folder)}`.")
    _take(draft, values, path)
    for config in (config["path"] for config in configs if config["path"].startswith(f"{folder}/")):
        draft.update(dict.fromkeys(name for name in mise_files.unset_by(draft, config) if name not in values), config)


def _take(draft: Draft, values: dict[str, dict[str, str]], path: str) -> None:
    """mise answers for the outer folders too. Only what is new here counts as this near."""
    outer = draft.from_mise
    base = draft.survey.environ.get("PATH", "").split(":")
    entries = values.pop("PATH", {}).get("value", "").split(":")
    # A tool that the hook's PATH has already, from `mise activate`, may be missing from the shell's.
    own = (f"{mise_data(draft)}/installs/", f"{draft.repo.root}/")
    front = takewhile(lambda entry: entry not in base or entry.startswith(own), entries)
    added = list(dict.fromkeys((*front, *(entry for entry in entries if entry not in base))))
    draft.from_mise = {("PATH", entry) for entry in added} | {(name, value["value"]) for name, value in values.items()}
    for name, value in outer - draft.from_mise:
        if name == "PATH":
            draft.withdraw(value)
        elif name not in values:
            draft.set(name, None, path)
    for entry in reversed(added):
        if entry and ("PATH", entry) not in outer:
            draft.prepend(entry, path)
    for name, given in values.items():
        if source := given.get("source"):
            draft.depend_on_program(source)
        if (name, given["value"]) not in outer:
            draft.set(name, given["value"], source or path)


def _ask(draft: Draft, folder: str, *argv: str) -> Any:
    result = draft.run(list(argv), folder, _ONLY_LOOK)
    try:
        if result.ok:
            return json.loads(os.fsdecode(result.output))
    except ValueError:
        pass
    raise _Failed(os.fsdecode(result.errors))


def _depend_on_config(draft: Draft, path: str, folder: str) -> None:
    for each in (path, *mise_files.named_in(draft, path, folder)):
        draft.depend_on_program(each)


def _depend_on_settings(draft: Draft) -> None:
    survey = draft.survey
    state_home = survey.setting("XDG_STATE_HOME", f"{survey.home}/.local/state")
    state = survey.setting("MISE_STATE_DIR", f"{state_home}/mise")
    for folder in (f"{state}/trusted-configs", f"{state}/ignored-configs", f"{mise_data(draft)}/installs"):
        survey.listing(folder)
    survey.read(f"{survey.setting('MISE_CONFIG_DIR', f'{survey.config_home()}/mise')}/config.toml")
    for name in ("MISE_ENV", "MISE_TRUSTED_CONFIG_PATHS"):
        survey.variable(name)


def _install(folder: str) -> str:
    return f"mise -C {quote(folder)} install"
