"""The paths that a policy lists under `protect` and `secrets`."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

from hookline.config import EffectiveConfig
from hookline.guard import disk
from hookline.guard.context import GuardContext, folds_case
from hookline.patterns import expanded, gitignore_matcher
from hookline.system.files import is_within

_Key = Literal["protect", "secrets"]


def _lists(key: _Key, config: EffectiveConfig, guard: GuardContext) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each list apart, so that a project's `!pattern` cannot undo the user's. Braces are already expanded."""
    user, project = guard.context.config.user.guard, config.project.guard
    if user.enabled and getattr(user, key):
        yield "the user's own policy", expanded(getattr(user, key))
    if project.enabled and getattr(project, key) and not guard.user_lists_only:
        yield "hookline.toml", expanded(getattr(project, key))


def _listed(key: _Key, path: str, guard: GuardContext) -> str:
    """The policy that lists an absolute path, or ""."""
    config = guard.config_of(path) if path.startswith("/") else guard.context.config
    root = config.repo.root if config.repo else guard.root_of(path)
    for where, patterns in _lists(key, config, guard):
        if any(_matches(patterns, each, root, guard) for each in _in_project(path, root)):
            return where
    return ""


def _in_project(path: str, root: str | None) -> list[str]:
    """`$DIR/uv.lock` may well be the project's, and so may what follows any later unknown piece."""
    if not path.startswith("⟦"):
        return [path]
    return [f"{root}/{path[end.end() :].lstrip('/')}" for end in re.finditer("⟧", path)] if root else []


def _matches(patterns: tuple[str, ...], path: str, root: str | None, guard: GuardContext) -> bool:
    fold = folds_case(os.path.dirname(path))
    path += "/" if os.path.isdir(path) else ""
    if root and path.startswith(f"{root}/") and gitignore_matcher(patterns, fold)(path[len(root) + 1 :]):
        return True
    # `~/x` and `/x/y` may also name a place outside the project.
    anywhere = tuple(_absolute(each, guard) for each in patterns if each.lstrip("!").startswith(("~/", "/")))
    return bool(anywhere) and gitignore_matcher(anywhere, fold)(path[1:])


def _absolute(pattern: str, guard: GuardContext) -> str:
    home = "".join(f"\\{character}" if character in "[]*?\\" else character for character in guard.home)
    return pattern.replace("~", home, 1) if pattern.lstrip("!").startswith("~") else pattern


def protected(path: str, guard: GuardContext) -> str:
    return _listed("protect", path, guard)


def secret(path: str, guard: GuardContext) -> str:
    return _listed("secrets", path, guard)


def files_under(key: _Key, folder: str, guard: GuardContext) -> Iterator[str]:
    """The listed files beneath a folder, which may be a link."""
    real = os.path.realpath(folder)
    for top in places_under(key, real, guard):
        yield from (folder + path[len(real) :] for path in disk.files_under(top) if _listed(key, path, guard))


def places_under(key: _Key, folder: str, guard: GuardContext) -> list[str]:
    """Where in a folder the listed files may be, so that a pattern such as `config/prod/**` spares a full walk."""
    config = guard.config_of(f"{folder}/.")
    root = config.repo.root if config.repo else folder
    places = set()
    for pattern in (pattern for _, patterns in _lists(key, config, guard) for pattern in patterns):
        fixed = _fixed_parts(pattern)
        place = os.path.join(guard.home, *fixed[1:]) if fixed[:1] == ["~"] else os.path.join(root, *fixed)
        if is_within(place, folder) or is_within(folder, place):
            places.add(max(place, folder, key=len))
    return [folder] if folder in places else sorted(places)


def _fixed_parts(pattern: str) -> list[str]:
    """The names at the start of a pattern that match only themselves. A pattern with no slash matches at any depth."""
    if "/" not in pattern.rstrip("/"):
        return []
    parts = pattern.removeprefix("./").strip("/").split("/")
    return list(takewhile(lambda part: part.isascii() and not set(part) & set("*?[\\!"), parts))
