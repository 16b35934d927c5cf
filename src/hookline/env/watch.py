"""The paths that Claude Code should watch. It takes literal files and folders, and forgets them on each `cd`."""

import glob
import os
from collections.abc import Iterator
from itertools import takewhile

from hookline import git
from hookline.config import EffectiveConfig, Rule
from hookline.env import layout
from hookline.patterns import matcher
from hookline.system import files

MAX_PATHS = 1000
_LIKELY = (".env", ".envrc", ".python-version", *layout.NODE_FILES, "mise.toml", ".tool-versions")
"""Watched even before they exist."""


def watch_paths(config: EffectiveConfig, directory: str) -> tuple[str, ...] | None:
    rules = [rule for rule in config.rules if {"change", "FileChanged"} & set(rule.on) and rule.paths]
    root = config.repo.root if config.repo else directory
    chain = layout.folders(root, directory) if files.is_within(directory, root) else [root]
    paths = list(_env_files(chain, config.dotenv)) if config.env_enabled else []
    if rules:
        listed = git.run(root, "ls-files", "-z", "-co", "--exclude-standard").split("\0") if config.repo else []
        known = [f"{root}/{path}" for path in listed if path]
        for rule in rules:
            for base in glob.glob(os.path.join(glob.escape(root), rule.dir, ""), recursive=True):
                paths += _of_rule(rule, os.path.normpath(base), chain, known)
    return tuple(dict.fromkeys(paths))[:MAX_PATHS] or None


def _env_files(chain: list[str], dotenv: bool) -> Iterator[str]:
    for folder in chain:
        for name in layout.ENV_FILES:
            path = f"{folder}/{name}"
            if (name in _LIKELY or os.path.exists(path)) and (dotenv or name != ".env") and not os.path.isdir(path):
                yield path


def _of_rule(rule: Rule, base: str, chain: list[str], known: list[str]) -> list[str]:
    """What the patterns name outright, which may be ignored or not yet made, and then the other files that match."""
    matches = matcher(rule.paths)
    named: list[str] = []
    found = [path for path in known if path.startswith(f"{base}/")]
    for pattern in (pattern.removeprefix("./") for pattern in rule.paths if not pattern.startswith("!")):
        parts = pattern.strip("/").split("/")
        at_any_depth = "/" not in pattern.rstrip("/")
        folders = [base, *(folder for folder in chain if at_any_depth and files.is_within(folder, base))]
        literal = list(takewhile(lambda part: not glob.has_magic(part), parts))
        # A folder is watched with all that is in it, which for `packages/*/package.json` would be far too much.
        if literal and len(literal) >= len(parts) - 1:
            named += (os.path.join(folder, *literal) for folder in folders)
        elif len(parts) == 1:
            found += (
                f"{at}/{name}" for at in folders for name in glob.glob(parts[0], root_dir=at, include_hidden=True)
            )
    inside = tuple(f"{path}/" for path in named)
    return named + [path for path in found if not path.startswith(inside) and matches(path[len(base) + 1 :])]
