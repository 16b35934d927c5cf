"""Where a call takes place: which folders are the project, the user's home and scratch space."""

import os
import re
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal, NamedTuple

from hookline.agents import AGENTS
from hookline.agents.base import AgentFiles
from hookline.config import EffectiveConfig
from hookline.context import HookContext
from hookline.effects.commands import effects_of
from hookline.effects.expand import matches
from hookline.effects.model import Write, WriteKind, landings
from hookline.git import Repo, find_repo
from hookline.guard.model import Harm, SessionWork
from hookline.shell import UNKNOWN_PATTERN, Glob, ShellCommand, is_known
from hookline.system.files import is_within

Zone = Literal["project", "temp", "outside"]
SYSTEM_TEMP = ("/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp")
_CREATORS = ("mkdir", "git", "cp", "mv", "tar", "unzip", "python", "python3", "uv", "npx", "cargo", "gh")


class Placed(NamedTuple):
    """How an earlier command of the line put something at a path."""

    source: str
    kind: WriteKind
    stretch: int
    """See `ShellCommand.stretch`."""


def real_parent(path: str) -> str:
    """The path with every link resolved but the last, which is what `rm` and `mv` act on."""
    folder, name = os.path.split(path)
    return os.path.realpath(path) if name in ("", ".", "..") else os.path.join(os.path.realpath(folder), name)


def folds_case(folder: str) -> bool:
    """Whether the volume ignores case, judged by the nearest name that has any."""
    while folder != "/":
        parent, name = os.path.split(folder)
        if name.swapcase() != name and os.path.lexists(folder):
            twin = os.path.join(parent, name.swapcase())
            return os.path.lexists(twin) and os.lstat(twin).st_ino == os.lstat(folder).st_ino
        folder = parent
    return False


class GuardContext:
    """Everything here is worked out on first use, because most calls need none of it."""

    def __init__(self, context: HookContext, work: SessionWork) -> None:
        self.context = context
        self.work = work
        self.earlier: list[ShellCommand] = []  # the commands of the line before the one being judged
        self.families: set[str] = set()  # the default families that apply to what is being judged
        self.user_lists_only = False  # a project's `allow` has lifted everything but the user's own lists
        self.own_paths: dict[Repo | None, dict[str, Harm]] = {}  # kept for `itself`, by worktree
        self.looked_at: set[str] = set()  # see `GuardVerdict.depends_on`
        self._repos: dict[str, Repo | None] = {}
        self._placed: dict[str, Placed] = {}
        self._made_folders: set[str] = set()
        self._placed_through = 0

    @cached_property
    def home(self) -> str:
        return os.path.realpath(self.context.variables.get("HOME") or self.context.places.home)

    @cached_property
    def roots(self) -> list[str]:
        """The worktrees that the agent is working in: the present one, and the one where it was started."""
        context = self.context
        roots = [context.config.repo.root] if context.config.repo else []
        started = context.event.project_dir
        if started and started not in roots:
            repo = find_repo(started)
            roots.append(repo.root if repo else os.path.realpath(started))
        roots = roots or [os.path.realpath(context.event.cwd)]
        is_scratch = self._in_temp(roots[0]) and not (context.config.repo or started or is_within(roots[0], self.home))
        return [] if is_scratch else [root for root in roots if not is_within(self.home, root)]

    @cached_property
    def agent_files(self) -> list[AgentFiles]:
        """Those of every agent, because one agent can change or read the files of another."""
        return [agent.files(self.home, self.context.variables) for agent in AGENTS.values()]

    @cached_property
    def temp_folders(self) -> list[str]:
        own = os.path.realpath(self.context.variables.get("TMPDIR") or "/tmp")
        return [*SYSTEM_TEMP] if is_within(self.home, own) else [own, *SYSTEM_TEMP]

    def _in_temp(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self.temp_folders)

    def root_of(self, path: str) -> str | None:
        """The worktree of the project that holds a real path."""
        own = next((root for root in self.roots if is_within(path, root)), None)
        return own or self.worktree_of(path)

    def worktree_of(self, path: str) -> str | None:
        """The worktree of the project's clone that holds a real path, unless the home is inside it."""
        repo = self.context.config.repo
        root = repo.worktree_holding(path) if repo else None
        return root if root and not is_within(self.home, root) else None

    def zone(self, path: str) -> Zone:
        """For a real path. In a temp directory, the folder that holds a project or a home is not scratch."""
        if self.root_of(path):
            return "project"
        for temp in self.temp_folders:
            if path == temp:
                return "temp"
            if is_within(path, temp):
                top = "/".join(path.split("/")[: temp.count("/") + 2])
                if not any(is_within(kept, top) for kept in (*self.roots, self.home)):
                    return "temp"
        return "outside"

    def shown(self, path: str) -> str:
        """A path as a message names it."""
        if self.roots and path.startswith(self.roots[0] + "/"):
            return path[len(self.roots[0]) + 1 :]
        return "~" + path[len(self.home) :] if is_within(path, self.home) and self.home != "/" else path

    def config_of(self, path: str) -> EffectiveConfig:
        """The rules of the worktree that holds a real path, which need not be the agent's own."""
        own = self.context.config
        folder = os.path.dirname(path)
        if folder not in self._repos:
            self._repos[folder] = find_repo(folder)
        repo = self._repos[folder]
        return own if not repo or (own.repo and repo.root == own.repo.root) else self.context.config_at(repo.root)

    def feeders(self, word: str) -> list[ShellCommand]:
        """The commands whose output stands in a word, as `find` does in `$(find ...)` and after `xargs`."""
        pieces = re.findall(UNKNOWN_PATTERN, word) if not is_known(word) else ()
        return [feeder for piece in pieces for feeder in self.context.analysis.sources.get(piece, ())]

    def is_new(self, path: str) -> bool:
        """Whether it is not there yet, and an earlier command of the line, such as `mktemp`, may make it."""
        named = (each.path(arg) for each in self.earlier if each.program in _CREATORS for arg in each.args)
        return not os.path.lexists(path) and ("XXX" in path or any(is_within(made, path) for made in named))

    def in_each_directory(self, command: ShellCommand, trusts_line: bool = True) -> list[ShellCommand]:
        """The command, and its twin in the former directory if an unchecked `cd` before it would fail.

        With `trusts_line`, a directory that the line sets out to make is taken to be there.
        """
        cwd = command.cwd
        if not (command.fallback and cwd) or command.remote or os.path.isdir(cwd) or (trusts_line and self.is_new(cwd)):
            return [command]
        return [command, replace(command, directory=command.fallback)]

    def placed(self) -> dict[str, Placed]:
        """What the line has copied, moved or linked so far, by the new path."""
        for command in self.earlier[self._placed_through :]:
            for write in effects_of(command).writes:
                if write.copy_of:
                    self._placed[write.path] = Placed(write.copy_of, "copy", command.stretch)
                elif write.sources:
                    for path, source in self._landings(write):
                        self._placed[path] = Placed(source, write.kind, command.stretch)
                elif command.program == "mkdir":
                    self._made_folders.add(write.path)
        self._placed_through = len(self.earlier)
        return self._placed

    def _landings(self, write: Write) -> list[tuple[str, str]]:
        """As `landings`, but a glob gives its files, and a folder that the line has just made counts."""
        sources = [path for source in write.source_paths for path in self._files_for(source)]
        if write.word.endswith("/") or write.path in self._made_folders:
            return [(os.path.normpath(f"{write.path}/{os.path.basename(source)}"), source) for source in sources]
        return landings(write.path, sources)

    def _files_for(self, source: str) -> list[str]:
        if not isinstance(source, Glob) or not is_known(source):
            return [source]
        placed = [path for path in self._placed if fnmatchcase(path, source)]
        return [*matches(source), *placed] or [source]

    def origin(self, path: str, *kinds: WriteKind) -> str:
        """Where the content at a path came from, if a write of these kinds put it there earlier in the line."""
        placed, folder = self.placed(), path
        while placed and folder not in ("/", ""):
            if folder in placed and placed[folder].kind in kinds:
                return placed[folder].source + path[len(folder) :]
            folder = os.path.dirname(folder)
        return path
