"""What a worktree's index and branches would be after some git commands, worked out beside the repository."""

import os
import shutil
from collections.abc import Sequence

from hookline.git.call import run, succeeds
from hookline.git.repo import Repo

_AUTHOR = {"NAME": "hookline", "EMAIL": "hookline@localhost"}


class TrialRepo:
    """The index is a copy, and new objects go to the scratch folder, so the repository is never written to."""

    def __init__(self, repo: Repo, scratch: str) -> None:
        self.repo = repo
        self._scratch = scratch
        self.env: dict[str, str] = {}
        """What git needs in order to see the copy. Empty until something was staged."""
        listing = run(repo.root, "for-each-ref", "--format=%(refname) %(objectname)")
        self.refs = dict(line.split(" ") for line in listing.split("\n") if line)
        self.branch = succeeds(repo.root, "symbolic-ref", "-q", "HEAD") or ""
        """The full name of the current branch, or "" if HEAD is detached."""
        self.head = self.refs.get(self.branch, "") if self.branch else run(repo.root, "rev-parse", "HEAD").strip()
        self.invented: set[str] = set()
        """The commits that exist only in the trial."""
        self._pathspecs: list[tuple[str, Sequence[str]]] = []
        self._staged = ""
        """The index that was changed last, if any differs from the real one."""

    def reader_env(self, with_index: bool) -> dict[str, str]:
        """What another program's git needs in order to read the invented commits, and what is staged by now."""
        env = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": _quoted(f"{self._scratch}/objects")} if self.env else {}
        if with_index and self._staged:
            env["GIT_INDEX_FILE"] = shutil.copy2(self._staged, f"{self._scratch}/index-{self.head}")
        return env

    def git(self, *args: str, cwd: str = "", index: str = "index") -> str:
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
        output = run(cwd or self.repo.root, *settings, *args, env=env)
        if args[0] in ("add", "rm", "restore", "read-tree"):
            self._staged = env["GIT_INDEX_FILE"]
        return output.removesuffix("\n")

    def add(self, options: Sequence[str], paths: Sequence[str], cwd: str) -> None:
        self.git("add", *options, "--", *paths, cwd=cwd)
        self._pathspecs.append((cwd, paths or [":/"]))

    def added(self) -> set[str]:
        """The files that would be staged from the disk, whatever it then holds."""
        listings = (self.git("ls-files", "-z", "--full-name", "--", *paths, cwd=cwd) for cwd, paths in self._pathspecs)
        return {path for listing in listings for path in listing.split("\0")}

    def ask(self, *args: str) -> str | None:
        return succeeds(self.repo.root, *args, env=self.env)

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
        parents = (self.ask("rev-parse", f"{self.head}^@") or "").split() if amend else [self.head, merging]
        options = [word for parent in parents if parent for word in ("-p", parent)]
        tree = self.git("write-tree", index=index)
        self.head = self.git("commit-tree", "--no-gpg-sign", *options, "-m", message or "(to be written)", tree)
        self.invented.add(self.head)
        if self.branch:
            self.refs[self.branch] = self.head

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
