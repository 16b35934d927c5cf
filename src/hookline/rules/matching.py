"""One rule, about to fire in one directory."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from hookline.config import TRIGGERS, EffectiveConfig, Rule
from hookline.context import HookContext
from hookline.model.answer import RuleResult
from hookline.patterns import folders_matching, matcher
from hookline.shell import matches
from hookline.system import files

Step = tuple[Rule, Callable[[], RuleResult | None]]
"""A rule, and the work of running it once."""


class RuleMatch(NamedTuple):
    rule: Rule
    trigger: str
    root: str
    """The worktree that the event is about."""
    directory: str
    """The root, or a directory that matches the rule's `dir`."""
    files: tuple[str, ...] = ()
    """The existing files that match `paths`, relative to the directory."""
    deleted: tuple[str, ...] = ()
    facts: Mapping[str, str] = {}
    """What else the trigger knows: `base` and `head`, or a waiting agent's `message`."""
    env: Mapping[str, str] = {}

    @property
    def title(self) -> str:
        where = "" if self.directory == self.root else f" in {os.path.relpath(self.directory, self.root)}"
        return f'hookline rule "{self.rule.name}"{where}'

    @property
    def paths(self) -> list[str]:
        """The files and the deleted ones, absolute."""
        return [os.path.normpath(f"{self.directory}/{path}") for path in (*self.files, *self.deleted)]

    @property
    def own_paths(self) -> list[str]:
        """Those that are the session's already, so that whatever the rule makes of them is too."""
        return self.paths if self.trigger in ("edit", "stop") else []

    def covers(self, path: str) -> bool:
        """Whether the rule's `paths` match an absolute path here."""
        inside = files.is_within(path, self.directory)
        return inside and (not self.rule.paths or matcher(self.rule.paths)(os.path.relpath(path, self.directory)))


def rules_on(config: EffectiveConfig, trigger: str) -> list[Rule]:
    return [rule for rule in config.rules if trigger in rule.on]


def root_of(context: HookContext) -> str:
    return context.config.repo.root if context.config.repo else context.event.cwd


def narrows_to(rule: Rule, context: HookContext) -> bool:
    """Whether the rule's `tools` and `command` let this call through."""
    event = context.event
    names = (event.call.name, *event.call.aliases) if event.call else ("",)
    if rule.tools and not any(fnmatchcase(name, pattern) for pattern in rule.tools for name in names):
        return False
    if not rule.command:
        return True
    commands = context.analysis.commands if event.command else ()
    return any(matches(pattern, command) for pattern in rule.command for command in commands)


def everywhere(rule: Rule, trigger: str, root: str) -> Iterator[RuleMatch]:
    """For a trigger that has no files: the root, or each existing directory that matches `dir`."""
    if not rule.dir:
        yield RuleMatch(rule, trigger, root, root)
        return
    for folder in folders_matching(rule.dir, root):
        yield RuleMatch(rule, trigger, root, folder)


def for_files(
    rule: Rule, trigger: str, root: str, paths: Iterable[str], deleted: Sequence[str] | None = None
) -> Iterator[RuleMatch]:
    """One match for each directory that has a matching file. Without `deleted`, the disk says which are."""
    gone = None if deleted is None else set(deleted)
    groups: dict[str, tuple[list[str], list[str]]] = {}
    for path in sorted(set(paths)):
        directory = directory_for(rule, root, path) if files.is_within(path, root) else None
        if directory is None:
            continue
        relative = path[len(directory) + 1 :] or "."
        if not rule.paths or matcher(rule.paths)(relative + "/" * os.path.isdir(path)):
            is_gone = not os.path.lexists(path) if gone is None else path in gone
            groups.setdefault(directory, ([], []))[is_gone].append(relative)
    for directory, (present, absent) in sorted(groups.items()):
        # A directory that was deleted has nothing to check. One that only another branch has must not go unnoticed.
        if present or os.path.isdir(directory):
            yield RuleMatch(rule, trigger, root, directory, tuple(present), tuple(absent))


def for_call(rule: Rule, trigger: str, context: HookContext, paths: Sequence[str]) -> Iterator[RuleMatch]:
    """For an event that may or may not be about files."""
    root = root_of(context)
    if paths or rule.paths:
        found = list(for_files(rule, trigger, root, paths))
        if found or rule.paths or rule.dir:
            yield from found
            return
    if not TRIGGERS[trigger].allows("tools"):
        yield from everywhere(rule, trigger, root)
    elif directory := directory_for(rule, root, os.path.realpath(context.event.cwd)):
        yield RuleMatch(rule, trigger, root, directory)


def directory_for(rule: Rule, root: str, path: str) -> str | None:
    """The outermost directory above the path that matches `dir`."""
    pattern = os.path.normpath(rule.dir).strip("/")
    if pattern == ".":
        return root
    parts, matches = os.path.relpath(path, root).split("/"), matcher((f"/{pattern}",))
    folders = ("/".join(parts[:depth]) for depth in range(1, len(parts) + os.path.isdir(path)))
    return next((f"{root}/{folder}" for folder in folders if parts[0] != ".." and matches(folder)), None)


def listed(paths: Sequence[str], start: str, most: int = 20) -> str:
    names = [os.path.relpath(path, start) for path in paths[:most]]
    return ", ".join(names) + (f" and {len(paths) - most} more" if len(paths) > most else "")
