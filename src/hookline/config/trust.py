"""Trusting a worktree's hookline.toml: hookline keeps a copy of it, and of the Python that it calls."""

import ast
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from hookline.config import choice, store
from hookline.config.model import FILE_NAME, Config, ConfigError, PatternList, Rule
from hookline.config.parse import parse
from hookline.errors import nearest
from hookline.git import find_repo
from hookline.patterns import TooManyAlternatives, alternatives, matcher
from hookline.system import files
from hookline.system.places import Places


class Candidate(NamedTuple):
    """A validated hookline.toml, with every file that trusting it would cover."""

    config: Config
    contents: dict[str, bytes]
    root: str
    """The worktree that it was read from."""

    @property
    def version(self) -> store.Version:
        return {path: store.digest(content) for path, content in self.contents.items()}


def examine(root: str, content: bytes | None = None) -> Candidate:
    """`content` stands in for a hookline.toml that has not been written yet."""
    path = f"{root}/{FILE_NAME}"
    content = files.read(path) if content is None else content
    if content is None:
        return Candidate(Config(), {}, root)
    config, contents = parse(content, path, root), {FILE_NAME: content}
    for listed in config.pattern_lists():
        _check_patterns(path, listed)
    for rule in config.rules:
        if rule.call and rule.enabled:
            _add_call(rule, root, contents)
    return Candidate(config, contents, root)


def trusted_contents(places: Places, version: store.Version) -> dict[str, bytes]:
    return {path: files.read(f"{store.copy_of(places, version)}/{path}") or b"" for path in version}


def activate(places: Places, clone: store.Clone, candidate: Candidate) -> None:
    version, repo = candidate.version, find_repo(candidate.root)
    if not repo:
        raise ConfigError(f"{candidate.root} is no longer a git worktree.")
    for path, content in candidate.contents.items():
        copy = f"{store.copy_of(places, version)}/{path}"
        if files.read(copy) != content:
            files.replace(copy, content)
    updated = clone if choice.is_trusted(repo, clone, version) else choice.with_trusted(repo, clone, version)
    if updated != store.load(places, clone.path):
        store.save(places, updated)


def _check_patterns(path: str, listed: PatternList) -> None:
    place = f'{path}: {listed.table}, key "{listed.key}"'
    for pattern in listed.patterns:
        try:
            matcher((pattern,))
        except TooManyAlternatives as error:
            raise ConfigError(f"{place}: {error}") from None
        except (ValueError, re.error):
            message = f"{pattern!r} is not a gitignore pattern. Folders have / between them."
            raise ConfigError(f"{place}: {message}") from None
        if listed.key == "dir" and any(".." in each.split("/") for each in alternatives(pattern)):
            raise ConfigError(f"{place}: it must be a relative path inside the repository.")


def _add_call(rule: Rule, root: str, contents: dict[str, bytes]) -> None:
    file, _, function = rule.call.rpartition(":")
    file = os.path.normpath(file)
    place = f'{root}/{FILE_NAME}: rule "{rule.name}", key "call"'
    pending, seen = [file], {file}
    while pending:
        path = pending.pop()
        if (content := files.read(f"{root}/{path}")) is None:
            raise ConfigError(f"{place}: there is no file {path}.")
        try:
            tree = ast.parse(content, path)
        except (SyntaxError, ValueError) as error:
            raise ConfigError(f"{place}: {path}:{getattr(error, 'lineno', 1)}: {error}") from None
        if path == file and not {function, "*"} & (names := set(_bound_names(tree))):
            raise ConfigError(f'{place}: {file} defines no "{function}". {nearest(function, sorted(names))}')
        contents[path] = content
        local = {found for found in _imported_files(tree, file, path) if os.path.isfile(f"{root}/{found}")}
        pending += local - seen
        seen |= local


def _bound_names(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def _imported_files(tree: ast.Module, called: str, importer: str) -> Iterator[str]:
    """Where each import would be found, if it is the project's own: beside the called file, or from the root."""
    for node in ast.walk(tree):
        folders = [os.path.dirname(called), ""]
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules = [f"{node.module or ''}.{alias.name}".strip(".") for alias in node.names]
            if node.level:
                folders = [os.path.join(importer, *[".."] * node.level)]
                yield os.path.normpath(f"{folders[0]}/__init__.py").replace("../", "")
        else:
            continue
        for folder in folders:
            for parts in (module.split(".") for module in modules):
                for depth in range(1, len(parts) + 1):
                    stem = os.path.normpath(os.path.join(folder, *parts[:depth]))
                    if not stem.startswith(".."):
                        yield from (f"{stem}.py", f"{stem}/__init__.py")
