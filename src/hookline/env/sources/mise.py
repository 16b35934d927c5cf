"""`mise.toml` and `.tool-versions`, which are left to mise and its own trust."""

import json
import os
from itertools import takewhile
from shlex import quote
from typing import Any

from hookline.env import layout
from hookline.env.draft import Draft
from hookline.env.model import LeftToShell
from hookline.env.sources import mise_files, virtualenvs
from hookline.env.sources.versions import mise_data

_READ_ONLY = {"MISE_OFFLINE": "1", "MISE_AUTO_INSTALL": "0", "MISE_NO_HOOKS": "1", "MISE_YES": "0"}
_PRINT_ENVIRONMENT = 'code=$("$0" hook-env -s bash) && eval "$code" >&2 && /usr/bin/env -0'


class _MiseFailed(Exception):
    pass


def drop_inherited(draft: Draft) -> None:
    """Under `mise activate` an agent starts with its first folder's variables. Go back to those outside the clone."""
    if not (draft.get("__MISE_DIFF") and (mise := draft.recorder.program("mise"))):
        return
    result = draft.run(["bash", "-p", "-c", _PRINT_ENVIRONMENT, mise], os.path.dirname(draft.repo.clone), _READ_ONLY)
    if not result.ok:
        return
    base, source = draft.recorder.environ, "mise activate"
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
    if any(draft.refuse_pipe(f"{folder}/{name}") for name in layout.MISE_FILES):
        return
    for name in layout.MISE_FILES:
        _depend_on_config(draft, f"{folder}/{name}", folder)
    if not (mise := draft.recorder.program("mise")):
        # asdf's shims read the file by themselves.
        if not (path.endswith(".tool-versions") and draft.recorder.program("asdf")):
            draft.report(
                path, f"is not applied, because mise is not installed. Install it, and run `{_install(folder)}`."
            )
        return
    if draft.session_began and mise_files.may_run_new_code(draft, folder, draft.session_began):
        raise LeftToShell
    _depend_on_settings(draft)
    try:
        values = _ask(draft, folder, mise, "env", "--json-extended")
        tools = _ask(draft, folder, mise, "ls", "--current", "--json")
        configs = [config["path"] for config in _ask(draft, folder, mise, "config", "ls", "--json")]
    except _MiseFailed as failure:
        _report_failure(draft, folder, path, str(failure))
        return
    for config in configs:
        _depend_on_config(draft, config, os.path.dirname(config))
    _check_tools(draft, folder, tools)
    _take(draft, values, path)
    _keep_activated(draft, tools.get("python", []), values)
    for config in configs:
        if config.startswith(f"{folder}/"):
            draft.update({name: None for name in mise_files.unset_by(draft, config) if name not in values}, config)


def _keep_activated(draft: Draft, pythons: list[dict[str, Any]], values: dict[str, dict[str, str]]) -> None:
    """The user's environment comes before mise's Python, unless the project's files ask for another."""
    if not draft.activated:
        return
    own = (tool for tool in pythons if tool.get("source", {}).get("path", "").startswith(f"{draft.repo.root}/"))
    requests = [tool.get("requested_version") or tool["version"] for tool in own]
    if "VIRTUAL_ENV" in values or (requests and not virtualenvs.serves(draft, draft.activated, requests)):
        draft.activated = None
    elif pythons:
        virtualenvs.keep_activated(draft)


def _report_failure(draft: Draft, folder: str, path: str, errors: str) -> None:
    if "not trusted" in errors:
        draft.report(
            path, f"is not applied, because mise does not trust it. Read it, and run `mise trust {quote(path)}`."
        )
    else:
        draft.fail(path, f"is not applied, because mise failed. Run `mise -C {quote(folder)} env` to see why.")


def _check_tools(draft: Draft, folder: str, tools: dict[str, list[dict[str, Any]]]) -> None:
    """Report the tools that this folder asks for and that are not installed."""
    for name, requests in tools.items():
        for tool in requests:
            draft.recorder.listing(os.path.dirname(tool["install_path"]))
            source = tool.get("source", {}).get("path", "")
            if not tool["installed"] and source.startswith(f"{folder}/"):
                wanted = f"{name} {tool.get('requested_version') or tool['version']}"
                draft.report(source, f"asks for {wanted}, which is not installed. Run `{_install(folder)}`.")


def _added_to_path(draft: Draft, path: str) -> list[str]:
    """The entries that mise put into this PATH."""
    base = draft.recorder.environ.get("PATH", "").split(":")
    entries = path.split(":")
    # A tool that the hook's PATH has already, from `mise activate`, may be missing from the shell's.
    own = (f"{mise_data(draft)}/installs/", f"{draft.repo.root}/")
    front = takewhile(lambda entry: entry not in base or entry.startswith(own), entries)
    return list(dict.fromkeys((*front, *(entry for entry in entries if entry not in base))))


def _take(draft: Draft, values: dict[str, dict[str, str]], path: str) -> None:
    """mise answers for the outer folders too. Only what is new here may override the other files in this folder."""
    outer = draft.from_mise
    added = _added_to_path(draft, values.pop("PATH", {}).get("value", ""))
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
    result = draft.run(list(argv), folder, _READ_ONLY)
    try:
        if result.ok:
            return json.loads(os.fsdecode(result.output))
    except ValueError:
        pass
    raise _MiseFailed(os.fsdecode(result.errors))


def _depend_on_config(draft: Draft, path: str, folder: str) -> None:
    for each in (path, *mise_files.named_in(draft, path, folder)):
        draft.depend_on_program(each)


def _depend_on_settings(draft: Draft) -> None:
    recorder = draft.recorder
    state_home = recorder.setting("XDG_STATE_HOME", f"{recorder.home}/.local/state")
    state = recorder.setting("MISE_STATE_DIR", f"{state_home}/mise")
    for folder in (f"{state}/trusted-configs", f"{state}/ignored-configs", f"{mise_data(draft)}/installs"):
        recorder.listing(folder)
    recorder.read(f"{recorder.setting('MISE_CONFIG_DIR', f'{recorder.config_home()}/mise')}/config.toml")
    for name in ("MISE_ENV", "MISE_TRUSTED_CONFIG_PATHS"):
        recorder.variable(name)


def _install(folder: str) -> str:
    return f"mise -C {quote(folder)} install"
