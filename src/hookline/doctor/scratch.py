"""A scratch copy of the project and of the user's hooks, in which hooks can run without touching either."""

import dataclasses
import glob
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence

from hookline import git
from hookline.agents.hookjson.simulator import running
from hookline.agents.hookjson.simulator.settings import Handler
from hookline.agents.site import Site
from hookline.doctor.analysis import read_handler
from hookline.doctor.analysis.reader import Setting
from hookline.doctor.analysis.steps import ProgramCall
from hookline.errors import HooklineError
from hookline.system import files
from hookline.system.places import LAUNCHER

MOST_BYTES = 2 << 30
_IDENTITY = ("-c", "user.name=hookline", "-c", "user.email=hookline@localhost", "-c", "commit.gpgsign=false")
_NO_GIT_HOOKS = ("-c", "core.hooksPath=/dev/null")
_HOOK_FOLDERS = (".claude", ".codex")
# Git ignores them, and hooks need them to run. They are copied, as `npm ci` would empty a linked one.
_DEPENDENCIES = ("node_modules", ".venv", "venv")
_LEFT_BEHIND = ("worktrees", ".git", *_DEPENDENCIES)
_CODE = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts")


class Scratch:
    def __init__(self, site: Site, base: str) -> None:
        self.site, self.base = site, base
        self.project, self.home = f"{base}/project", f"{base}/home"

    def fill(self, handlers: Sequence[Handler]) -> None:
        scripts, programs = [], []
        for handler in handlers:
            env = running.environment(handler, running.Stage(self.site.directory, {}), "", "")
            sketch = read_handler(setting := Setting(handler, self.site, env))
            scripts += list(sketch.scripts)
            programs += [setting.on_disk(call.argv[0]) or "" for call in sketch.all(ProgramCall) if "/" in call.argv[0]]
        self._copy_home(scripts, programs, {handler.source.plugin_root for handler in handlers})
        self._copy_project(scripts)
        installed = (path for name in (".venv", "venv") for path in _walk(f"{self.project}/{name}/bin"))
        for path in (*dict.fromkeys(map(self._place, scripts)), *installed):
            self._rewrite(path)
        branch = git.succeeds(self.site.root, "symbolic-ref", "--short", "-q", "HEAD") if self.site.repo else None
        git.run(self.project, "init", "-q", "--template=", "-b", branch or "main")
        files.replace(f"{self.project}/.git/info/exclude", "\n".join(f"/{name}" for name in _DEPENDENCIES).encode())
        git.run(self.project, "add", "-A")
        git.run(self.project, *_IDENTITY, *_NO_GIT_HOOKS, "commit", "-qm", "copy", "--allow-empty")

    def twin(self, name: str) -> str:
        """The project again, under another name."""
        target = f"{self.base}/{name}"
        shutil.copytree(self.project, target, True, lambda folder, _: _DEPENDENCIES if folder == self.project else ())
        return self._with_dependencies(target)

    def worktree(self) -> str:
        target = f"{self.base}/worktree"
        git.run(self.project, *_NO_GIT_HOOKS, "worktree", "add", "-q", "-b", "hookline-worktree", target)
        return self._with_dependencies(target)

    def handler(self, handler: Handler) -> Handler:
        changed: dict[str, object] = {"command": self.moved(handler.command)} if handler.command else {}
        if handler.args:
            changed["args"] = list(map(self.moved, handler.args))
        source = dataclasses.replace(handler.source, plugin_root=self._place(handler.source.plugin_root))
        return dataclasses.replace(handler, source=source, fields=handler.fields | changed)

    def moved(self, text: str) -> str:
        """The text, with each path in the project or the home leading to the copy. Installed programs stay."""

        def move(found: re.Match[str]) -> str:
            real = found[0].replace("\\ ", " ")
            copy = self._place(real)
            installed = files.is_within(copy, self.home) and re.search("/(?:s?bin|shims)(?:/|$)", found[1])
            return found[0] if installed and (os.path.islink(real) or not os.path.isfile(copy)) else copy

        longest_first = sorted((self.site.root, self.site.home), key=len, reverse=True)
        folders = "|".join(r"\\? ".join(map(re.escape, folder.split(" "))) for folder in longest_first)
        return re.sub(rf"""(?<![\w./])(?:{folders})(?![\w.-])((?:/[^\s'":;&|()]*)?)""", move, text)

    def inherited(self, value: str) -> str:
        """A variable such as PATH or VIRTUAL_ENV. It must go on finding the toolchains in the real home."""
        places = ((part, self._place(part)) for part in value.split(":"))
        return ":".join(
            new if files.is_within(new, self.project) and os.path.exists(new) else old for old, new in places
        )

    def _place(self, path: str) -> str:
        for real, copy in ((self.site.root, self.project), (self.site.home, self.home)):
            if path and files.is_within(path, real):
                return copy + path[len(real) :]
        return path

    def _rewrite(self, path: str) -> None:
        """A script, like a virtual environment's `pip`, may name the real folders in full."""
        if os.path.isfile(path) and files.is_within(os.path.realpath(path), self.base):
            content = files.read(path) or b""
            if b"\0" not in content:
                files.replace(path, os.fsencode(self.moved(os.fsdecode(content))), os.stat(path).st_mode & 0o777)

    def _with_dependencies(self, target: str) -> str:
        for name in _DEPENDENCIES:
            if os.path.isdir(f"{self.project}/{name}"):
                os.symlink(f"{self.project}/{name}", f"{target}/{name}")
        return target

    def _copy_project(self, scripts: Sequence[str]) -> None:
        """What git does not ignore, the agents' folders, the hooks' scripts and the dependencies."""
        root = self.site.root
        paths = [path for folder in (_HOOK_FOLDERS if self.site.repo else ("",)) for path in _walk(f"{root}/{folder}")]
        if self.site.repo:
            listed = git.run(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
            paths += [f"{root}/{name}" for name in listed if name and name.partition("/")[0] not in _DEPENDENCIES]
        ours = [script for script in scripts if files.is_within(script, root)]
        # A submodule or a linked folder is listed as one name.
        folders = [path for path in paths if any(script.startswith(path.rstrip("/") + "/") for script in ours)]
        paths += [*ours, *(path for folder in folders for path in _walk(folder))]
        dependencies = [f"{root}/{name}" for name in _DEPENDENCIES if os.path.isdir(f"{root}/{name}")]
        _copy(root, paths, dependencies, self.project)

    def _copy_home(self, scripts: Sequence[str], programs: Sequence[str], plugins: Iterable[str]) -> None:
        """Only the hooks' code, and the folders that are theirs alone. No credential is copied."""
        home = self.site.home

        def at_home(paths: Iterable[str]) -> list[str]:
            return [path for path in paths if files.is_within(self._place(path), self.home)]

        paths = [f"{home}/{LAUNCHER}", *(path for agent in _HOOK_FOLDERS for path in _walk(f"{home}/{agent}/hooks"))]
        paths += [path for script in at_home(scripts) for path in (script, *_code_beside(script))]
        _copy(home, paths, at_home(plugins), self.home, keep_links=False)
        for agent in _HOOK_FOLDERS:
            files.make_folder(f"{self.home}/{agent}")
        for program in at_home(programs):
            if os.path.isfile(program) and os.access(program, os.X_OK) and not os.path.lexists(self._place(program)):
                # Behind a link, a virtual environment's Python would not find its packages.
                forwarder = f'#!/bin/sh\nexec {shlex.quote(program)} "$@"\n'
                files.replace(self._place(program), os.fsencode(forwarder), 0o755)


def _code_beside(script: str) -> Iterator[str]:
    """What it may import."""
    folder = glob.escape(os.path.dirname(script))
    packages = [os.path.dirname(path) for path in glob.glob(f"{folder}/*/__init__.py")]
    packages += [path for name in ("lib", "utils") for path in glob.glob(f"{folder}/{name}")]
    found = (*glob.glob(f"{folder}/*"), *(path for package in packages for path in _walk(package)))
    return (path for path in found if path.endswith(_CODE))


def _walk(folder: str, without: Sequence[str] = _LEFT_BEHIND) -> Iterator[str]:
    """Files, and links to folders."""
    for parent, folders, names in os.walk(os.path.normpath(folder)):
        folders[:] = [name for name in folders if name not in without]
        yield from (f"{parent}/{name}" for name in names if name != ".git")
        yield from filter(os.path.islink, (f"{parent}/{name}" for name in folders))


def _copy(root: str, paths: Sequence[str], wholes: Sequence[str], target: str, keep_links: bool = True) -> None:
    """`wholes` are folders that are copied as they are, since programs in them find each other through links."""
    present = [path for path in dict.fromkeys(paths) if os.path.exists(path)]
    size = sum(os.path.getsize(path) for path in present)
    size += sum(os.lstat(path).st_size for folder in wholes for path in _walk(folder, ()))
    if size > MOST_BYTES:
        raise HooklineError(f"{root} contains over {MOST_BYTES >> 30} GB, too much to copy. Use `hookline try` there.")
    files.make_folder(target)
    for folder in wholes:
        shutil.copytree(folder, target + folder[len(root) :], symlinks=True, dirs_exist_ok=True)
    for path in sorted(present, key=os.path.isdir):
        copy = target + path[len(root) :]
        # A link that leads out of the copy would let a hook write to the real file.
        is_relative_link = keep_links and os.path.islink(path) and not os.path.isabs(os.readlink(path))
        stays_inside = is_relative_link and files.is_within(os.path.realpath(path), root)
        if (stays_inside or os.path.isfile(path)) and not os.path.lexists(copy):
            files.make_folder(os.path.dirname(copy), 0o755)
            shutil.copy2(path, copy, follow_symlinks=not stays_inside)
