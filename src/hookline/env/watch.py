"""The paths that the agent should watch. It takes files and folders, not patterns, and forgets them on each `cd`."""

import glob
import os
from collections.abc import Iterator
from itertools import takewhile

from hookline import git
from hookline.config import TRIGGERS, EffectiveConfig, Rule
from hookline.config.triggers import specs_named
from hookline.env import layout
from hookline.model.event import EventKind
from hookline.patterns import alternatives, folders_matching, matcher
from hookline.system import files

MAX_PATHS = 1000
_LIKELY = (".env", ".envrc", ".python-version", *layout.NODE_FILES, "mise.toml", ".tool-versions")
"""Watched even before they exist."""


def watch_paths(config: EffectiveConfig, directory: str) -> tuple[str, ...] | None:
    rules = [rule for rule in config.rules if rule.paths and _is_on_file_change(rule)]
    root = config.repo.root if config.repo else directory
    chain = layout.folders(root, directory) if files.is_within(directory, root) else [root]
    paths = list(_env_files(chain, config.dotenv)) if config.env_enabled else []
    if rules:
        listed = git.run(root, "ls-files", "-z", "-co", "--exclude-standard").split("\0") if config.repo else []
        known = [f"{root}/{path}" for path in listed if path]
        for rule in rules:
            for base in folders_matching(rule.dir, root):
                paths += _of_rule(rule, base, chain, known)
    return tuple(dict.fromkeys(paths))[:MAX_PATHS] or None


def _is_on_file_change(rule: Rule) -> bool:
    """By hookline's name for the event, or by an agent's own."""
    kinds = [kind for on in rule.on for kind in TRIGGERS[on].kinds]
    kinds += [spec.kind for on in rule.on for spec in specs_named(on)]
    return EventKind.FILE_CHANGED in kinds


def _env_files(chain: list[str], dotenv: bool) -> Iterator[str]:
    for folder in chain:
        for name in layout.ENV_FILES:
            path = f"{folder}/{name}"
            # Only regular files: a watcher may open what it watches, and a named pipe would make it wait.
            can_watch = os.path.isfile(path) or (name in _LIKELY and not os.path.exists(path))
            if can_watch and (dotenv or name != ".env"):
                yield path


def _of_rule(rule: Rule, base: str, chain: list[str], known: list[str]) -> list[str]:
    """The paths that the patterns spell out, even if ignored or missing, and then the other files that match."""
    named: list[str] = []
    candidates = [path for path in known if path.startswith(f"{base}/")]
    for pattern in (each for written in rule.paths for each in alternatives(written)):
        if not pattern.startswith("!"):
            spelled_out, found = _of_pattern(pattern.removeprefix("./"), base, chain)
            named += spelled_out
            candidates += found
    matches = matcher(rule.paths)
    inside = tuple(f"{path}/" for path in named)
    return named + [path for path in candidates if not path.startswith(inside) and matches(path[len(base) + 1 :])]


def _of_pattern(pattern: str, base: str, chain: list[str]) -> tuple[list[str], list[str]]:
    """The paths that it spells out, and the files that it finds on the way down to the directory."""
    parts = pattern.strip("/").split("/")
    folders = [base]
    if "/" not in pattern.rstrip("/"):  # Such a pattern matches at any depth.
        folders += [folder for folder in chain if files.is_within(folder, base)]
    literal = list(takewhile(lambda part: not glob.has_magic(part), parts))
    # A folder is watched with all that is in it, which for `packages/*/package.json` would be far too much.
    if literal and len(literal) >= len(parts) - 1:
        return [os.path.join(folder, *literal) for folder in folders], []
    if len(parts) == 1:
        return [], [f"{at}/{name}" for at in folders for name in glob.glob(parts[0], root_dir=at, include_hidden=True)]
    return [], []
