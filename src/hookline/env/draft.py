"""An environment while it is being worked out. Sources write to it from the root down, so the nearest wins."""

import os
import re
import time
from collections.abc import Mapping, Set

from hookline.env import names
from hookline.env.facts import MAX_BYTES, FactRecorder, is_pipe
from hookline.env.model import Change, overrides
from hookline.git import Repo
from hookline.system import programs

_TOOL_SECONDS = 60
_RETRY_SECONDS = 60
_VARIABLE = r"(?a)\b[A-Z][A-Z0-9_]*\b|(?:(?<=export )|(?<=unset ))\w+"
_SCANNED_BYTES = 16_000
"""A larger file is a lock file or the like."""


class Draft:
    def __init__(self, recorder: FactRecorder, repo: Repo, session_began: float | None) -> None:
        self.recorder = recorder
        self.repo = repo
        self.session_began = session_began
        """Set when a hook works the environment out ahead of the shell. A hook runs outside the agent's sandbox."""
        self.changes: list[Change] = []
        self.problems: list[str] = []
        self.from_mise: Set[tuple[str, str]] = frozenset()
        """The variables and PATH entries that mise gave for an outer folder."""
        self.activated: str | None = None
        """The virtualenv or conda environment that the user activated, if it fits the directory."""
        self.unapproved: set[str] = set()
        """The entries of PATH whose programs the agent may have written."""
        self.failures: list[str] = []
        """Those of the problems that may go away by themselves."""
        self.timed_out = False
        """Whether the last tool had to be stopped."""

    def get(self, name: str) -> str | None:
        so_far = self.overrides()
        if name in so_far:
            return so_far[name]
        return self.recorder.environ.get(name) if name == "PATH" else self.depend_on(name)

    def depend_on(self, name: str) -> str | None:
        """PATH is left out, as it differs between the hook and the shell, and is changed entry by entry."""
        if name == "PATH" or not names.is_valid(name) or names.is_shells_own(name):
            return self.recorder.environ.get(name)
        return self.recorder.variable(name)

    def overrides(self) -> dict[str, str | None]:
        return overrides(self.changes, self.recorder.environ)

    def set(self, name: str, value: str | None, source: str) -> None:
        self.update({name: value}, source)

    def update(self, values: Mapping[str, str | None], source: str) -> None:
        """None unsets."""
        self.changes = [change for change in self.changes if change.name not in values] + [
            Change("unset" if value is None else "set", name, value or "", source)
            for name, value in values.items()
            if names.can_be_set(name) and "\0" not in (value or "")
        ]

    def prepend(self, entry: str, source: str) -> None:
        if ":" in entry:
            self.report(
                source, "is not applied, because PATH cannot hold a folder with a colon in its name. Rename it."
            )
        else:
            self.changes.insert(0, Change("prepend", "PATH", entry, source))

    def remove(self, entry: str, source: str) -> None:
        self.withdraw(entry)
        self.changes.append(Change("remove", "PATH", entry, source))

    def withdraw(self, entry: str) -> None:
        """Take back an entry that an outer source gave."""
        self.changes = [change for change in self.changes if (change.name, change.value) != ("PATH", entry)]

    def prefer_users_own(self, program: str) -> None:
        """Let the user's own copy of a program come before those that outer sources gave."""
        self.changes = [
            change._replace(action="append")
            if change.action == "prepend" and self.recorder.exists(f"{change.value}/{program}")
            else change
            for change in self.changes
        ]

    def move_path(self, old: str, new: str, source: str) -> None:
        """Do to PATH what a tool did, in a form that fits a PATH other than the one that the tool saw."""
        front, whole, back = f":{new}:".partition(f":{old}:")
        if not whole:
            before, after = old.split(":"), new.split(":")
            front = ":".join(entry for entry in after if entry not in before)
            for entry in before:
                if entry not in after:
                    self.remove(entry, source)
        for entry in filter(None, reversed(front.split(":"))):
            self.prepend(entry, source)
        self.changes += [Change("append", "PATH", entry, source) for entry in back.split(":") if entry]

    def text(self, path: str) -> str:
        """An env file's text. If it has none that can be used, that is reported."""
        if self.refuse_pipe(path):
            return ""
        content = self.recorder.read(path) or b""
        if os.path.isfile(path) and not os.access(path, os.R_OK):
            self.fail(path, "is not applied, because you may not read it. Change its permissions.")
        elif len(content) > MAX_BYTES:
            self.report(path, f"is not applied, because it is larger than {MAX_BYTES:,} bytes. Make it smaller.")
        elif b"\0" in content:
            self.report(path, "is not applied, because it is not UTF-8 text. Save it as UTF-8.")
        else:
            return content.decode("utf-8-sig", "surrogateescape")
        self.recorder.listing(os.path.dirname(path))  # An older file may be moved into its place.
        return ""

    def refuse_pipe(self, path: str) -> bool:
        """Reading a pipe may wait for ever, or make a password manager ask the user."""
        if not is_pipe(path):
            return False
        self.recorder.read(path)
        advice = "Let the program that needs it read it, or use a regular file."
        self.report(path, f"is not applied, because it is a named pipe, which hookline never opens. {advice}")
        return True

    def run(self, argv: list[str], folder: str, changes: Mapping[str, str | None]) -> programs.Result:
        result = programs.run(argv, folder, env={**changes, "PWD": folder}, timeout=_TOOL_SECONDS)
        self.timed_out = bool(result.problem)
        return result

    def depend_on_program(self, path: str) -> None:
        """Note a file that direnv or mise reads, and every variable that it may mention."""
        text = os.fsdecode(self.recorder.read(path) or b"")
        if len(text) <= _SCANNED_BYTES:
            for name in dict.fromkeys(re.findall(_VARIABLE, re.sub(r"(?m)^\s*#.*", "", text))):
                self.depend_on(name)

    def report(self, path: str, what: str) -> None:
        self.problems.append(f"{os.path.relpath(path, self.repo.root)} {what}")

    def fail(self, path: str, what: str) -> None:
        """Report something that may go away while no file changes, such as a lost network."""
        self.report(path, what)
        self.failures.append(self.problems[-1])
        self.recorder.expires(time.time() + _RETRY_SECONDS)
