"""What a Python rule sees, and what it answers with."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hookline.model.answer import Answer

Fetch = Callable[..., Any]
"""Asks the engine for something by name, so that nothing is computed until a rule reads it."""


def block(reason: str) -> Answer:
    """Stop the call or drop the prompt; at a stop, send the agent back to work. After an edit, tell the model."""
    return Answer("block", reason)


def ask(reason: str) -> Answer:
    """Put a tool call to the user."""
    return Answer("ask", reason)


def say(text: str) -> Answer:
    """Tell the model."""
    return Answer(context=text)


def tell(text: str) -> Answer:
    """Tell the user."""
    return Answer(message=text)


@dataclass(frozen=True)
class Command:
    """One program that a shell line would run. A piece of a word that cannot be known stands as `⟦name⟧`."""

    program: str
    """Its base name, with wrappers such as `sudo` seen through."""
    args: tuple[str, ...]
    cwd: Path | None
    """None when that cannot be known."""


class Store(MutableMapping[str, Any]):
    """JSON values that last as long as the session. A value is a copy: assign it again after changing it."""

    def __init__(self, fetch: Fetch) -> None:
        self._fetch = fetch

    def __getitem__(self, key: str) -> Any:
        if found := self._fetch("stored", key):
            return found[0]
        raise KeyError(key)

    def __setitem__(self, key: str, value: Any) -> None:
        self._fetch("store", key, value)

    def __delitem__(self, key: str) -> None:
        if not self._fetch("unstore", key):
            raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._fetch("stored_keys"))

    def __len__(self) -> int:
        return len(self._fetch("stored_keys"))


class Event:
    """One event, in the same form under every agent."""

    def __init__(self, fields: Mapping[str, Any], fetch: Fetch) -> None:
        self._fields, self._fetch = fields, fetch
        self.agent: str = fields["agent"]
        """The agent's name, as in `hookline init --agent`."""
        self.name: str = fields["name"]
        """The agent's own name for the event."""
        self.trigger: str = fields["trigger"]
        """Which of the rule's `on` this is."""
        self.session: str = fields["session"]
        self.subagent: str | None = fields["subagent"] or None
        self.tool: str | None = fields["tool"] or None
        self.base: str | None = fields.get("base")
        """On `commit` and `push`: the commit that the changes are counted from."""
        self.head: str | None = fields.get("head")
        """On `commit` and `push`: the commit that would be made or pushed."""
        self.store = Store(fetch)

    @property
    def cwd(self) -> Path:
        """Where the agent is."""
        return Path(self._fields["cwd"])

    @property
    def root(self) -> Path:
        """The root of the worktree that the event is about."""
        return Path(self._fields["root"])

    @cached_property
    def command(self) -> str | None:
        """The shell line, if the tool is a shell."""
        return self._text("command")

    @cached_property
    def commands(self) -> tuple[Command, ...]:
        """What that line would run."""
        found = self._fetch("commands")
        return tuple(Command(program, tuple(args), Path(cwd) if cwd else None) for program, args, cwd in found)

    def runs(self, pattern: str) -> bool:
        """Whether the line would run a command that matches, as the guard's patterns do: "kubectl apply"."""
        return bool(self._fetch("runs", pattern))

    @cached_property
    def edited(self) -> tuple[Path, ...]:
        """The files that this call edits or plainly writes."""
        return self._paths("edited")

    @cached_property
    def files(self) -> tuple[Path, ...]:
        """What `{files}` would be: the existing files of this trigger that match the rule's `paths`."""
        return self._paths("files")

    @cached_property
    def changes(self) -> tuple[Path, ...]:
        """The files in this worktree that this session has surely changed. Reading it runs `git status`."""
        return self._paths("changes")

    @cached_property
    def prompt(self) -> str | None:
        """What the user typed, on a prompt."""
        return self._text("prompt")

    @cached_property
    def env(self) -> Mapping[str, str]:
        """The calling hook's variables. `os.environ` has none of them."""
        return dict(self._fetch("env"))

    @cached_property
    def raw(self) -> Mapping[str, Any]:
        """The agent's payload, for all else."""
        return dict(self._fetch("raw"))

    def __repr__(self) -> str:
        return f"<Event {self.name} from {self.agent} in {self.cwd}>"

    def _text(self, name: str) -> str | None:
        value = self._fetch(name)
        return None if value is None else str(value)

    def _paths(self, name: str) -> tuple[Path, ...]:
        return tuple(map(Path, self._fetch(name)))
