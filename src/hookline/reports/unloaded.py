"""A repository's instruction files that have never loaded, and why that may be."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from hookline import git
from hookline.agents.codex.instructions import CODEX_NAMES, codex_chain
from hookline.agents.instruction_files import read
from hookline.patterns import matcher
from hookline.reports.frontmatter import expanded, rule_paths
from hookline.storage import Journal
from hookline.storage.queries import select
from hookline.system.places import agent_folder

_NAMES = ("CLAUDE.md", "CLAUDE.local.md", *CODEX_NAMES)
_RULES = "/.claude/rules/"
_IMPORT = r"(?<!\S)@((?:\\ |[^\s`])+?\.md)(?![\w/])"


def never_loaded(journal: Journal, repo: git.Repo, env: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    """A load in any worktree of the clone counts, as far back as the journal goes."""
    sql = "SELECT DISTINCT root, subject FROM events WHERE clone = ? AND event = 'InstructionsLoaded'"
    rows = select(journal, sql, repo.clone)
    loaded = {path.removeprefix(start) for root, path in rows for start in (f"{root}/", f"{repo.clone}/", "")}
    survey = _Survey(journal, repo, env)
    for name, parent in survey.instruction_files().items():
        path = os.path.join(repo.root, name)
        # An agent may report a linked file by either of its names.
        if loaded.isdisjoint((name, os.path.relpath(os.path.realpath(path), repo.root))):
            globs = rule_paths(_text(path)) if _RULES in f"/{name}" else []
            yield {
                "status": "never",
                "path": path,
                "globs": globs,
                "parent": os.path.join(repo.root, parent) if parent else None,
                "cause": next(survey.causes(name, globs, parent, parent in loaded)),
            }


class _Survey:
    def __init__(self, journal: Journal, repo: git.Repo, env: Mapping[str, str]) -> None:
        self._journal, self._repo, self._env = journal, repo, env

    def instruction_files(self) -> dict[str, str]:
        """Each file, relative to the root, and the file that imports it."""
        patterns = (*_NAMES, f"{_RULES[1:]}**")
        listed = self._list(*(f":(glob,icase)**/{pattern}" for pattern in patterns))
        # Personal files are often ignored by git.
        for pattern in (*patterns, ".claude/CLAUDE.md"):
            listed += glob.glob(pattern, root_dir=self._repo.root, recursive=True)
        exists = (name for name in sorted(set(listed)) if os.path.isfile(f"{self._repo.root}/{name}"))
        found = {name: "" for name in exists if not os.path.basename(name).startswith(".")}
        waiting = list(found)
        while waiting:
            for name in self._imports(parent := waiting.pop()):
                if name not in found:
                    found[name] = parent
                    waiting.append(name)
        return found

    def causes(self, name: str, globs: Sequence[str], parent: str, parent_loaded: bool) -> Iterator[str]:
        """Likeliest first. There is always one."""
        path, (folder, base) = os.path.join(self._repo.root, name), os.path.split(name)
        is_rule = _RULES in f"/{name}"
        if (content := read(path)) is None:
            yield f"{parent} imports it, but there is no such file." if parent else "It cannot be read."
        elif not content.strip():
            yield "It is empty."
        if is_rule and not name.endswith(".md"):
            yield "Only files that end in .md are rules."
        if not (is_rule or parent or base in _NAMES):
            yield f"The name must be {next(right for right in _NAMES if right.lower() == base.lower())}."
        if base in CODEX_NAMES and not parent:
            yield from self._codex_causes(path, folder)
        yield from self._exclusions(path)
        if parent and not parent_loaded:
            yield f"{parent} imports it, and has never loaded either."
        if parent and name.startswith("../"):
            yield "It is outside the project, and such an import needs your approval in Claude Code."
        # A nested folder's rules and globs start from that folder.
        owner = f"/{name}".partition("/.claude/")[0].lstrip("/") if "/.claude/" in f"/{name}" else folder
        if globs and not self._matches_a_file(globs, owner):
            dotted = any(pattern.startswith("./") for pattern in globs)
            yield f"No file matches its paths ({', '.join(globs)})." + " Leave out the leading ./." * dotted
        if not self._last_start("claude"):
            yield "No Claude Code session has been recorded here."
        if os.path.getmtime(path) > self._last_start("claude"):
            yield "It was written after the last session began."
        if globs:
            yield f"No session has read a file that matches its paths ({', '.join(globs)})."
        if owner and not parent:
            yield f"It loads when a file under {owner}/ is read, and none has been."
        yield "No cause was found. `/memory` in Claude Code lists what a session has loaded."

    def _codex_causes(self, path: str, folder: str) -> Iterator[str]:
        directory, base = os.path.split(path)
        home = agent_folder("codex", self._env)
        if base == "AGENTS.md" and os.path.isfile(f"{directory}/AGENTS.override.md"):
            yield "Codex reads AGENTS.override.md in its place."
        if all(load["file_path"] != path for load in codex_chain(home, directory)):
            yield "The files above it use up Codex's `project_doc_max_bytes`."
        has_own = os.path.isfile(f"{self._repo.root}/CLAUDE.md")
        claude = " Claude Code reads CLAUDE.md instead." if has_own and base == "AGENTS.md" else ""
        if folder:
            yield f"Codex reads it only when it starts in {folder}/ or below.{claude}"
        if not self._last_start("codex") and (has_own or base != "AGENTS.md"):
            yield f"No Codex session has been recorded here.{claude}"
        if os.path.getmtime(path) > self._last_start("codex") > 0:
            yield "It was written after the last Codex session began."

    def _exclusions(self, path: str) -> Iterator[str]:
        for source, pattern in self._excludes:
            # Claude Code compares with the absolute path, so a relative pattern excludes nothing.
            if pattern.startswith(("/", "**")) and _matches(expanded(pattern), [path[1:]], fold_case=False):
                yield f'`claudeMdExcludes` in {source} has "{pattern}".'

    @cached_property
    def _excludes(self) -> list[tuple[str, str]]:
        from hookline.agents.hookjson.simulator.layers import Site, sources

        site = Site.at(self._repo.root, self._env)
        given = ((source, source.get("claudeMdExcludes")) for source in sources("claude", site))
        lists = ((site.shown(source.path), patterns) for source, patterns in given if isinstance(patterns, list))
        return [(shown, str(pattern)) for shown, patterns in lists for pattern in patterns]

    @cached_property
    def _all_files(self) -> list[str]:
        return self._list()

    def _matches_a_file(self, globs: Sequence[str], owner: str) -> bool:
        prefix = f"{owner}/" if owner else ""
        names = [name.removeprefix(prefix) for name in self._all_files if name.startswith(prefix)]
        # As in a .gitignore, but in any case, and a folder's name stands for it at any depth.
        return _matches(
            [each.removesuffix("/**") for each in globs if not each.startswith("./")], names, fold_case=True
        )

    def _list(self, *pathspecs: str) -> list[str]:
        return git.run(self._repo.root, "ls-files", "-zco", "--exclude-standard", "--", *pathspecs).split("\0")[:-1]

    def _imports(self, name: str) -> Iterator[str]:
        if os.path.basename(name) in CODEX_NAMES:
            return
        path = os.path.join(self._repo.root, name)
        prose = re.sub(r"(?s)```.*?```|<!--.*?-->|`[^`\n]*`", "", _text(path))
        for target in re.findall(_IMPORT, prose, re.ASCII):
            if not target.startswith(("~", "/")):
                yield os.path.normpath(os.path.join(os.path.dirname(name), target.replace("\\ ", " ")))

    def _last_start(self, agent: str) -> float:
        sql = (
            "SELECT time FROM events WHERE clone = ? AND event = 'SessionStart' AND agent = ? ORDER BY id DESC LIMIT 1"
        )
        return max((float(row[0]) for row in select(self._journal, sql, self._repo.clone, agent)), default=0)


def _matches(patterns: Sequence[str], names: Sequence[str], *, fold_case: bool) -> bool:
    try:
        return any(map(matcher(tuple(patterns), fold_case), names))
    except (ValueError, re.error):
        return False


def _text(path: str) -> str:
    return (read(path) or b"").decode("utf-8-sig", "replace")
