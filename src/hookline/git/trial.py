"""What a worktree's index and branches would be after some git commands, worked out beside the repository."""

import os
import shutil
from collections.abc import Sequence

from hookline.git import commits
from hookline.git.call import ask, run
from hookline.git.repo import Repo

_AUTHOR = {"NAME": "hookline", "EMAIL": "hookline@localhost"}
Pathspecs = tuple[str, Sequence[str]]
"""A directory, and the words that select files from there."""


class TrialRepo:
    """The index is a copy, and new objects go to the scratch folder, so the repository is never written to."""

    def __init__(self, repo: Repo, scratch: str) -> None:
        self.repo = repo
        self._scratch = scratch
        self.env: dict[str, str] = {}
        """What git needs in order to see the copy. Empty until something was staged."""
        listing = run(repo.root, "for-each-ref", "--format=%(refname) %(objectname)")
        self.refs = dict(line.split(" ") for line in listing.split("\n") if line)
        self.branch = ask(repo.root, "symbolic-ref", "-q", "HEAD") or ""
        """The full name of the current branch, or "" if HEAD is detached."""
        self.head = self.refs.get(self.branch, "") if self.branch else run(repo.root, "rev-parse", "HEAD").strip()
        self.invented: set[str] = set()
        """The commits that exist only in the trial."""
        self.unknown_messages: set[str] = set()
        """Those of them whose real message is only known when the line runs."""
        self.pathspecs: list[Pathspecs] = []
        """What was staged from the disk, in order."""
        self._staged = ""
        """The index that was changed last, if any differs from the real one."""
        self._copies = 0

    def reader_env(self, with_index: bool) -> dict[str, str]:
        """What another program's git needs in order to read the invented commits, and what is staged by now."""
        env = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": _quoted(f"{self._scratch}/objects")} if self.env else {}
        if with_index and self._staged:
            self._copies += 1
            env["GIT_INDEX_FILE"] = shutil.copy2(self._staged, f"{self._scratch}/index-{self._copies}")
        return env

    def git(self, *args: str, cwd: str = "", index: str = "index", also_fine: int = 0) -> str:
        """Run a command that changes the index, or makes objects."""
        if not self.env:
            os.makedirs(f"{self._scratch}/objects")
            if os.path.exists(real := self.repo.git_path("index")):
                shutil.copy2(real, f"{self._scratch}/index")  # Git trusts an entry only if it is older than the index.
            self.env = {
                "GIT_INDEX_FILE": f"{self._scratch}/index",
                "GIT_OBJECT_DIRECTORY": f"{self._scratch}/objects",
                "GIT_ALTERNATE_OBJECT_DIRECTORIES": _quoted(self.repo.git_path("objects")),
                **{f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in _AUTHOR.items()},
            }
        settings = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={os.devnull}")
        env = self.env | {"GIT_INDEX_FILE": f"{self._scratch}/{index}"}
        output = run(cwd or self.repo.root, *settings, *args, env=env, also_fine=also_fine)
        if args[0] in ("add", "rm", "restore", "read-tree"):
            self._staged = env["GIT_INDEX_FILE"]
        return output.removesuffix("\n")

    def add(self, options: Sequence[str], paths: Sequence[str], cwd: str) -> None:
        # Status 1 then only means that a named file is ignored. The other files are staged all the same.
        self.git("add", *options, "--no-ignore-errors", "--", *paths, cwd=cwd, also_fine=1)
        self.pathspecs.append((cwd, paths or [":/"]))

    def tracked(self, pathspecs: Sequence[Pathspecs]) -> set[str]:
        """The files of the index that these select, relative to the root."""
        listings = (self.git("ls-files", "-z", "--full-name", "--", *paths, cwd=cwd) for cwd, paths in pathspecs)
        return {path for listing in listings for path in listing.split("\0")[:-1]}

    def names_missing_file(self, paths: Sequence[str], cwd: str) -> bool:
        """Whether one of the words selects no file at all. Git then refuses the whole command."""
        return ask(cwd, "ls-files", "--cached", "--others", "--error-unmatch", "--", *paths, env=self.env) is None

    def has_conflicts(self) -> bool:
        return bool(self.ask("ls-files", "--unmerged"))

    def ask(self, *args: str) -> str | None:
        return ask(self.repo.root, *args, env=self.env)

    def read(self, commit: str) -> commits.Commit:
        return commits.read(self.repo.root, commit, self.env)

    def differences(self, base: str, head: str) -> dict[str, str]:
        """Each absolute path that differs between two commits, with git's letter for how: "D" is deleted."""
        root = self.repo.root
        return {f"{root}/{path}": how for path, how in commits.differences(root, base, head, self.env).items()}

    def fork_point(self, one: str | None, other: str) -> str:
        """The latest commit that both have, or git's empty tree."""
        return (self.ask("merge-base", one, other) if one else None) or commits.empty_tree(self.repo.root)

    def would_conflict(self, base: str, theirs: str) -> bool:
        """Whether git would stop, if it applied the step from `base` to `theirs` to HEAD."""
        # Before version 2.40, `merge-tree` cannot be given the base. So both sides get it as their only parent.
        start = self._make_commit(f"{base}^{{tree}}", [], "base")
        sides = [self._make_commit(f"{side}^{{tree}}", [start], "side") for side in (self.head, theirs)]
        return self.ask("merge-tree", "--write-tree", *sides) is None

    def commit(self, message: str, amend: bool, only: Sequence[str], cwd: str) -> None:
        """Commit the index or, as `git commit PATH` does, just what is on disk at `only`."""
        index = "index"
        if only:
            self.add(["-u"], only, cwd)
            named = self.git("ls-files", "-z", "--full-name", "--", *only, cwd=cwd).split("\0")[:-1]
            index = "partial"
            self.git("read-tree", self.head or "--empty", index=index)
            gone = self.git("ls-files", "-z", "--full-name", "--deleted", "--", *only, cwd=cwd, index=index)
            paths = [*named, *gone.split("\0")[:-1]]
            for start in range(0, len(paths), 500):
                self.git("update-index", "--add", "--remove", "--", *paths[start : start + 500], index=index)
        merging = self.ask("rev-parse", "-q", "--verify", "MERGE_HEAD") if not self.invented else None
        parents = self.read(self.head).parents if amend else list(filter(None, [self.head, merging]))
        self.head = self._make_commit(self.git("write-tree", index=index), parents, message or "(to be written)")
        self.invented.add(self.head)
        if self.branch:
            self.refs[self.branch] = self.head

    def _make_commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        return self.git("commit-tree", "--no-gpg-sign", *options, "-m", message, tree)

    def full_name(self, name: str) -> str | None:
        if name in ("HEAD", "@"):
            return self.branch or None
        spellings = (name, f"refs/{name}", f"refs/tags/{name}", f"refs/heads/{name}", f"refs/remotes/{name}")
        return next((ref for ref in spellings if ref in self.refs), None)

    def commit_of(self, revision: str) -> str | None:
        """Like `git rev-parse`, with the branches as they are in the trial."""
        cut = min((revision.index(mark) for mark in "~^" if mark in revision), default=len(revision))
        name = revision[:cut]
        start = self.head if name in ("HEAD", "@") else self.refs.get(self.full_name(name) or "", name)
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{start}{revision[cut:]}^{{commit}}")


def _quoted(path: str) -> str:
    """The variable is a list with colons between, and takes C-style quotes."""
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'
