"""Claude Code's instruction files in a repository, and why one may not have loaded."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from hookline.agents.claude.frontmatter import expanded, rule_paths
from hookline.agents.hookjson.simulator.base import JsonSimulator
from hookline.agents.inspecting import InstructionFile
from hookline.agents.instruction_files import read
from hookline.agents.site import Site
from hookline.patterns import gitignore_matcher

_FALLBACK = "AGENTS.md"
"""Claude Code reads this in a project that has no CLAUDE.md."""
_NAMES = ("CLAUDE.md", "CLAUDE.local.md", _FALLBACK)
_IMPORT = r"(?<!\S)@((?:\\ |[^\s`])+?\.md)(?![\w/])"


class ClaudeInstructions:
    def __init__(self, site: Site, simulator: JsonSimulator) -> None:
        self._site, self._simulator = site, simulator

    def files(self) -> Iterator[InstructionFile]:
        parents = dict.fromkeys(self._site.files_like((*_NAMES, ".claude/CLAUDE.md", ".claude/rules/**")), "")
        waiting = list(parents)
        while waiting:
            for name in self._imports(parent := waiting.pop()):
                if name not in parents:
                    parents[name] = parent
                    waiting.append(name)
        for name, parent in parents.items():
            yield InstructionFile(name, parent, rule_paths(self._text(name)) if _is_rule(name) else [])

    def causes(self, file: InstructionFile, last_start: float, parent_loaded: bool) -> Iterator[str]:
        folder, base = os.path.split(file.name)
        yield from _wrong_name(file)
        if base == _FALLBACK and not file.parent:
            if os.path.isfile(self._path("CLAUDE.md")):
                yield "Claude Code reads CLAUDE.md instead."
            if folder:
                return
        yield from self._exclusions(self._path(file.name))
        if file.parent and not parent_loaded:
            yield f"{file.parent} imports it, and has never loaded either."
        if file.parent and file.name.startswith("../"):
            yield "It is outside the project, and such an import needs your approval in Claude Code."
        yield from self._never_needed(file, last_start)
        yield "No cause was found. `/memory` in Claude Code lists what a session has loaded."

    def _never_needed(self, file: InstructionFile, last_start: float) -> Iterator[str]:
        owner, globs = _owner(file.name), ", ".join(file.globs)
        if globs and not self._matches_a_file(file.globs, owner):
            hint = " Leave out the leading ./." if any(pattern.startswith("./") for pattern in file.globs) else ""
            yield f"No file matches its paths ({globs}).{hint}"
        if not last_start:
            yield "No Claude Code session has been recorded here."
        if os.path.getmtime(self._path(file.name)) > last_start:
            yield "It was written after the last session began."
        if globs:
            yield f"No session has read a file that matches its paths ({globs})."
        if owner and not file.parent:
            yield f"It loads when a file under {owner}/ is read, and none has been."

    def _exclusions(self, path: str) -> Iterator[str]:
        for source, pattern in self._excludes:
            # Claude Code compares with the absolute path, so a relative pattern excludes nothing.
            if pattern.startswith(("/", "**")) and _matches(expanded(pattern), [path[1:]], fold_case=False):
                yield f'`claudeMdExcludes` in {source} has "{pattern}".'

    @cached_property
    def _excludes(self) -> list[tuple[str, str]]:
        found = []
        for source in self._simulator.sources(self._site):
            if isinstance(patterns := source.get("claudeMdExcludes"), list):
                found += [(self._site.shown(source.path), str(pattern)) for pattern in patterns]
        return found

    @cached_property
    def _all_files(self) -> list[str]:
        return self._site.project_files()

    def _matches_a_file(self, globs: Sequence[str], owner: str) -> bool:
        prefix = f"{owner}/" if owner else ""
        names = [name.removeprefix(prefix) for name in self._all_files if name.startswith(prefix)]
        # As in a .gitignore, but in any case, and a folder's name stands for it at any depth.
        patterns = [each.removesuffix("/**") for each in globs if not each.startswith("./")]
        return _matches(patterns, names, fold_case=True)

    def _imports(self, name: str) -> Iterator[str]:
        if os.path.basename(name) == _FALLBACK:
            return
        prose = re.sub(r"(?s)```.*?```|<!--.*?-->|`[^`\n]*`", "", self._text(name))
        for target in re.findall(_IMPORT, prose, re.ASCII):
            if not target.startswith(("~", "/")):
                yield os.path.normpath(os.path.join(os.path.dirname(name), target.replace("\\ ", " ")))

    def _path(self, name: str) -> str:
        return os.path.join(self._site.root, name)

    def _text(self, name: str) -> str:
        return (read(self._path(name)) or b"").decode("utf-8-sig", "replace")


def _is_rule(name: str) -> bool:
    return "/.claude/rules/" in f"/{name}"


def _owner(name: str) -> str:
    """The folder that the file applies to. A nested folder's rules and globs start from there."""
    before, found, _ = f"/{name}".partition("/.claude/")
    return before.lstrip("/") if found else os.path.dirname(name)


def _wrong_name(file: InstructionFile) -> Iterator[str]:
    base = os.path.basename(file.name)
    if _is_rule(file.name):
        if not base.endswith(".md"):
            yield "Only files that end in .md are rules."
    elif not file.parent and base not in _NAMES:
        yield from (f"The name must be {right}." for right in _NAMES if right.lower() == base.lower())


def _matches(patterns: Sequence[str], names: Sequence[str], *, fold_case: bool) -> bool:
    try:
        return any(map(gitignore_matcher(tuple(patterns), fold_case), names))
    except (ValueError, re.error):
        return False
