"""Where an agent starts, and in what environment."""

import glob
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hookline import git
from hookline.system import files


class Site(NamedTuple):
    directory: str
    env: Mapping[str, str]
    repo: git.Repo | None = None
    managed: Mapping[str, str] = {}
    """By an agent's name: where the administrator's settings are, if not in the usual folder."""

    @classmethod
    def at(cls, directory: str, env: Mapping[str, str]) -> "Site":
        return cls(os.path.realpath(directory), env, git.find_repo(directory))

    @property
    def root(self) -> str:
        return self.repo.root if self.repo else self.directory

    @property
    def home(self) -> str:
        return self.env.get("HOME") or os.path.expanduser("~")

    def shown(self, path: str) -> str:
        for folder, prefix in ((self.directory, ""), (self.home, "~/")):
            if path != folder and files.is_within(path, folder):
                return prefix + os.path.relpath(path, folder)
        return path

    def project_files(self, *pathspecs: str) -> list[str]:
        """The files that git does not ignore, relative to the root."""
        return git.run(self.root, "ls-files", "-zco", "--exclude-standard", "--", *pathspecs).split("\0")[:-1]

    def files_like(self, patterns: Sequence[str]) -> list[str]:
        """The files that match a glob, in any folder and in any case. Hidden files are left out."""
        names = self.project_files(*(f":(glob,icase)**/{pattern}" for pattern in patterns))
        # A user's own files at the root are often ignored by git.
        for pattern in patterns:
            names += glob.glob(pattern, root_dir=self.root, recursive=True)
        visible = {name for name in names if not os.path.basename(name).startswith(".")}
        return sorted(name for name in visible if os.path.isfile(f"{self.root}/{name}"))
