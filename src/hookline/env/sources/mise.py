"""`mise.toml` and `.tool-versions`, which are left to mise and its own trust."""

import json
import os
import re
from itertools import takewhile
from shlex import quote
from typing import Any

from hookline.env import layout
from hookline.env.draft import Draft
from hookline.env.sources.versions import mise_data

_ONLY_LOOK = {"MISE_OFFLINE": "1", "MISE_AUTO_INSTALL": "0", "MISE_EXEC_AUTO_INSTALL": "0", "MISE_YES": "0"}
_NAMED_FILES = r"""(?m)^[^#\n]*\b(?:file|source|venv|env_file)\s*=(.*)"""


class _Failed(Exception):
    pass


def apply(draft: Draft, folder: str, path: str) -> None:
    survey = draft.survey
    for name in layout.MISE_FILES:
        _depend_on_config(draft, f"{folder}/{name}", folder)
    if not (mise := survey.program("mise")):
        # asdf's shims read the file by themselves.
        if not (path.endswith(".tool-versions") and survey.program("asdf")):
            draft.report(path, f"is not applied, as mise is not installed. Install it, and run `{_install(folder)}`.")
        return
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
    """The file, and those that its `_.file`, `_.source` and `_.python.venv` name, which need not exist yet."""
    draft.depend_on_program(path)
    for value in re.findall(_NAMED_FILES, os.fsdecode(draft.survey.read(path) or b"")):
        for name in re.findall(r"""["']([^"']+)["']""", value):
            draft.depend_on_program(os.path.join(folder, re.sub(r"{{ *config_root *}}", ".", name)))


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
