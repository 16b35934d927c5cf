"""Following a worktree through the commands of a line, before any of them runs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from hookline import git, shell
from hookline.effects.writes import reads_only, writes
from hookline.git import Repo
from hookline.git.trial import TrialRepo
from hookline.history import intent
from hookline.rules.gates.gitlines import COMMIT_OPTIONS, tree_of
from hookline.shell import GitCall, Options, ShellCommand, parse_options
from hookline.system import files

_INTERACTIVE = ("patch", "interactive", "edit", "pathspec-from-file")
_BUILD_TOOLS = shell.names(
    "build ruff black isort tsc eslint prettier biome stylelint rubocop gofmt rustfmt golangci-lint"
)
_BUILD_TASKS = shell.names("lint typecheck type-check build fmt format clippy vet")


class Prediction:
    def __init__(self, repo: Repo, scratch: str) -> None:
        self.trial = TrialRepo(repo, scratch)
        self.lost_at: ShellCommand | None = None
        """After this command, neither HEAD nor the index is known."""
        self.neighbour_moved_by: ShellCommand | None = None
        """After this command, in another worktree of the clone, the other branches are not known."""
        self.commits: list[tuple[ShellCommand, str]] = []
        """Each commit on the line, with the head that it was made on."""
        self._unstagers: list[ShellCommand] = []
        self._rewritten_by: ShellCommand | None = None
        """After this command, the files on disk are not known. That matters only if something stages them."""
        self._followers: dict[str, Callable[[GitCall], bool]] = {
            **dict.fromkeys(("add", "stage"), self._add),
            **dict.fromkeys(("checkout", "switch"), self._new_branch),
            **dict.fromkeys(("branch", "tag"), self._name),
            **dict.fromkeys(("reset", "restore"), self._unstage),
            **dict.fromkeys(("push", "remote", "config", "notes"), lambda _: True),
            "fetch": lambda call: not any(":" in word for word in parse_options(call.args).operands[1:]),
            "rm": self._remove,
        }

    def follow(self, command: ShellCommand, call: GitCall | None) -> None:
        if self.lost_at or reads_only(command):
            return
        repo, kind = self.trial.repo, intent.kind_of(command)
        if not call:
            written = (os.path.realpath(write.path) for write in writes(command).known)
            if kind == "thin" or _is_build_tool(command):
                self._rewritten_by = self._rewritten_by or command
            elif kind in ("script", "git"):
                self.lost_at = command
            elif any(files.is_within(path, repo.root) for path in written):
                self._rewritten_by = self._rewritten_by or command
        elif (tree := tree_of(command, call)) is None:
            self.lost_at = command
        elif tree == repo:
            self._follow_git(command, call)
        elif tree.common_dir == repo.common_dir and call.subcommand not in ("add", "push", "fetch"):
            self.neighbour_moved_by = self.neighbour_moved_by or command

    def _follow_git(self, command: ShellCommand, call: GitCall) -> None:
        follower, head = self._followers.get(call.subcommand), self.trial.head
        if call.subcommand == "commit":
            follower = partial(self._commit, stdin=command.stdin or "")
        if reads_only(replace(command, redirections=())):
            self._rewritten_by = self._rewritten_by or command
        elif self._rewritten_by and (call.subcommand in ("add", "stage") or _commits_from_disk(call)):
            self.lost_at = self._rewritten_by
        elif doubtful := [earlier for earlier in self._unstagers if earlier.stretch != command.stretch]:
            self.lost_at = doubtful[0]  # If it did not run, more is carried than the trial shows.
        elif not (follower and self._attempt(follower, call)):
            self.lost_at = command
        elif call.subcommand in ("reset", "restore", "rm"):
            self._unstagers += [command] * (call.subcommand != "rm" or "--cached" in call.args)
        elif self.trial.head != head:
            self.commits.append((command, head))
            self._unstagers.clear()

    def _attempt(self, follower: Callable[[GitCall], bool], call: GitCall) -> bool:
        """A command that would fail changes nothing, but what follows a `;` still runs."""
        try:
            return follower(call)
        except git.GitError:
            return call.subcommand != "commit"

    def _add(self, call: GitCall) -> bool:
        options = parse_options(call.args, "p|patch i|interactive e|edit pathspec-from-file= chmod=")
        if options.has(*_INTERACTIVE) or (paths := _expanded(call, options.operands)) is None:
            return False
        self.trial.add(
            [word for word in call.args if word != "--" and word not in options.operands], paths, call.directory
        )
        return True

    def _remove(self, call: GitCall) -> bool:
        if (words := _expanded(call, call.args)) is None:
            return False
        self.trial.git("rm", "--cached", "--force", *words, cwd=call.directory)
        return True

    def _unstage(self, call: GitCall) -> bool:
        options = parse_options(call.args, "S|staged q|quiet")
        paths = _expanded(call, [word for word in options.operands if word != "HEAD"])
        wanted = {"staged"} if call.subcommand == "restore" else set()
        if (
            paths is None
            or options.given.keys() - {"quiet"} != wanted
            or not all(os.path.lexists(call.path(path)) for path in paths)
        ):
            return False
        self.trial.git(
            "restore", "--staged", f"--source={self.trial.head}", "--", *(paths or [":/"]), cwd=call.directory
        )
        return True

    def _new_branch(self, call: GitCall) -> bool:
        options = parse_options(call.args, "b|B|c|C|force-create|create= q|quiet")
        name, trial = options.value("create"), self.trial
        if not name or not shell.is_literal(name) or options.operands or options.given.keys() - {"create", "quiet"}:
            return False
        if f"refs/heads/{name}" in trial.refs and not {"-B", "-C", "--force-create"} & set(call.args):
            return False
        trial.branch = f"refs/heads/{name}"
        trial.refs[trial.branch] = trial.head
        return True

    def _name(self, call: GitCall) -> bool:
        is_tag, trial = call.subcommand == "tag", self.trial
        options = parse_options(call.args, "m|message= F|file= u=" if is_tag else "m|M|move u|set-upstream-to=")
        if options.has("d", "D", "delete", "set-upstream-to", "l", "list", "v", "verify") or not options.operands:
            return True
        name, *start = options.operands
        if not all(map(shell.is_literal, options.operands)) or (options.has("move") and start):
            return False
        ref = f"refs/{'tags' if is_tag else 'heads'}/{name}"
        if ref in trial.refs and not (options.has("f", "force") or "-M" in call.args):
            return True
        trial.refs[ref] = trial.commit_of(start[0] if start else "HEAD") or ""
        if options.has("move"):
            trial.branch = ref
        return True

    def _commit(self, call: GitCall, stdin: str) -> bool:
        options = parse_options(call.args, COMMIT_OPTIONS)
        if options.has("dry-run", "short", "porcelain", "help"):
            return True
        if options.has(*_INTERACTIVE) or (paths := _expanded(call, options.operands)) is None:
            return False
        if options.has("all", "include"):
            self.trial.add(["-u"], paths, call.directory)
        message = "\n\n".join(filter(shell.is_known, options.values("message"))) or self._message(call, options, stdin)
        self.trial.commit(message, options.has("amend"), () if options.has("include") else paths, call.directory)
        return True

    def _message(self, call: GitCall, options: Options, stdin: str) -> str:
        """Of a commit that has no `-m`, if it can be known."""
        if (file := options.value("file")) == "-":
            return stdin
        if file:
            return (files.read(call.path(file)) or b"").decode(errors="replace")
        source = options.value("reuse-message") or (self.trial.head if options.has("amend") else "")
        return (source and self.trial.ask("log", "-1", "--format=%B", "--end-of-options", source)) or ""


def _is_build_tool(command: ShellCommand) -> bool:
    """Whether it is known to leave git alone, whatever files it writes."""
    tasks = intent.tasks_of(command)
    builds = bool(tasks & _BUILD_TASKS) or (command.program == "make" and not tasks)
    return builds or intent.tool_of(command) in _BUILD_TOOLS


def _commits_from_disk(call: GitCall) -> bool:
    options = parse_options(call.args, COMMIT_OPTIONS) if call.subcommand == "commit" else None
    return bool(options and (options.has("all") or options.operands))


def _expanded(call: GitCall, words: Sequence[str]) -> list[str] | None:
    """The words as the shell would pass them, or None if one cannot be known."""
    import glob

    if not all(map(shell.is_known, words)):
        return None
    matches = (
        sorted(glob.glob(word, root_dir=call.directory)) if isinstance(word, shell.Glob) else [] for word in words
    )
    return [name for word, found in zip(words, matches, strict=True) for name in found or [word]]
