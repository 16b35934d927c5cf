"""What hookline reads of mise's files by itself."""

import glob
import os
import re
import tomllib
from typing import Any

from hookline.env import layout, names
from hookline.env.draft import Draft

_NAMED = r"(?m)^[^#\n]*\b(?:file|source|venv|env_file)\s*=(.*)"
_EVERY_CONFIG = (
    ".tool-versions",
    "*mise*.toml",
    ".rtx*.toml",
    ".config/mise*.toml",
    *(f"{folder}/{below}*.toml" for folder in ("mise", ".mise", ".config/mise") for below in ("", "conf.d/")),
)


def named_in(draft: Draft, path: str, folder: str) -> list[str]:
    """The files that a config's `_.file`, `_.source` and `_.python.venv` name. They need not exist."""
    values = re.findall(_NAMED, os.fsdecode(draft.recorder.read(path) or b""))
    quoted = (name for value in values for name in re.findall(r"""["']([^"']+)["']""", value))
    return [os.path.join(folder, re.sub(r"{{ *config_root *}}", ".", name)) for name in quoted]


def unset_by(draft: Draft, path: str) -> list[str]:
    """`NAME = false` unsets, which `mise env` does not say."""
    tables = (_parsed(draft, path) or {}).get("env", {})
    tables = tables if isinstance(tables, list) else [tables]
    return [name for table in tables for name, value in table.items() if value is False]


def may_run_new_code(draft: Draft, folder: str, since: float) -> bool:
    """Whether mise could run something there that was written after that time. Its trust is for a path, not content."""
    configs = [
        (f"{outer}/{name}", outer)
        for outer in layout.folders(draft.repo.root, folder)
        for pattern in _EVERY_CONFIG
        for name in glob.glob(pattern, root_dir=outer, include_hidden=True)
    ]
    inputs = [each for path, outer in configs for each in (path, *named_in(draft, path, outer)) if os.path.exists(each)]
    changed = any(max(os.stat(path).st_ctime, os.lstat(path).st_ctime) > since for path in inputs)
    return changed and not all(_is_data(draft, path) for path, _ in configs)


def _is_data(draft: Draft, path: str) -> bool:
    """Only versions of well-known tools and harmless variables: no template, directive, plugin or setting."""
    if not path.endswith(".toml"):
        return not re.search("[{:]", draft.text(path))
    config = _parsed(draft, path)
    if not config or config.keys() - {"tools", "env", "tasks"}:
        return False
    tools, variables = config.get("tools", {}), config.get("env", {})
    return (
        isinstance(tools, dict)
        and isinstance(variables, dict)
        and not any(re.search("[{:]", f"{name}{version}") for name, version in tools.items())
        and not any("{" in str(value) or names.controls_programs(name) for name, value in variables.items())
    )


def _parsed(draft: Draft, path: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(draft.text(path))
    except tomllib.TOMLDecodeError:
        return None
