"""What the readers of every language share: recording steps, and finding files."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple, Protocol

from hookline.agents import AGENTS
from hookline.agents.hookjson.simulator.settings import Handler
from hookline.agents.site import Site
from hookline.doctor.analysis import values
from hookline.doctor.analysis.steps import (
    Arm,
    At,
    Compare,
    Exit,
    Field,
    Flaw,
    Frame,
    Input,
    Leave,
    Open,
    Say,
    Sketch,
    Step,
    Stream,
    Variable,
    Way,
    exclusive,
)
from hookline.doctor.analysis.values import PAYLOAD, made_from
from hookline.doctor.findings import Edit

MOST_STEPS = 5000
MOST_WAYS = 12
DEEPEST = 12
PROGRAM = "⟦program⟧"
"""The stdin of an interpreter that has read its program from there."""
_OWN_STREAMS = {"/dev/stdout": 1, "/dev/fd/1": 1, "/dev/stderr": 2, "/dev/fd/2": 2}
_OWN_INPUT = ("/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")


class TooLong(Exception):
    pass


class LanguageReader(Protocol):
    def read(self, code: str, frame: Frame) -> None: ...


class Setting(NamedTuple):
    """The hook, and the world in which it would run."""

    handler: Handler
    site: Site
    env: Mapping[str, str]
    """What the agent and its settings give the hook."""
    readers: Mapping[str, Callable[..., LanguageReader]] = {}
    """The reader of each language. Any language can start another, so `read_handler` gives them all to each."""

    def on_disk(self, path: str, cwd: str = "") -> str | None:
        """Where a path leads when the agent is in its start directory. None if only a run would show."""
        folders = {
            "root": self.site.root,
            "env:HOME": self.site.home,
            "env:CODEX_HOME": AGENTS["codex"].files(self.site.home, self.site.env).folder,
            "env:CLAUDE_PROJECT_DIR": self.site.directory,
        } | {f"env:{name}": self.handler.source.plugin_root for name in self.env if name.endswith("PLUGIN_ROOT")}
        whole = os.path.join(cwd, path) if values.is_relative(path) else path
        whole = re.sub(values.MARKER, lambda found: folders.get(found[1], found[0]), whole)
        usable = values.known(whole) and "\0" not in whole and whole.isprintable()
        return os.path.normpath(os.path.join(self.site.directory, whole)) if usable else None


class Reader:
    """Reads one piece of code: a command, a script, or the program after `python -c`."""

    def __init__(self, setting: Setting, sketch: Sketch, at: At, inline: bool) -> None:
        self.setting, self.sketch = setting, sketch
        self.file, self.line, self.cwd = at.file, at.line, at.cwd
        self.inline = inline
        """The code has no lines of its own: every step is placed where it is written."""
        self.seen: list[str] = []
        """The values that were looked at, from which a condition takes its origins."""
        self.either = 0
        self.status = made_from()
        """What `$?` would come from."""
        self.choices: dict[str, list[Way]] = {}
        """What each value that depends on a branch can be."""

    def move_to(self, line: int) -> None:
        if not self.inline:
            self.line = line

    def at(self, frame: Frame) -> At:
        return At(self.file, self.line, frame.arms, frame.scopes, self.cwd)

    def add(self, step: Step) -> None:
        if len(self.sketch.steps) > MOST_STEPS:
            raise TooLong
        self.sketch.steps.append(step)

    def number(self) -> int:
        if (number := next(self.sketch.numbers)) > 4 * MOST_STEPS:
            raise TooLong
        return number

    def flaw(self, frame: Frame, code: str, message: str, edit: Edit | None = None, note: bool = False) -> None:
        self.add(Flaw(self.at(frame), code, message, edit, note))

    def arm(self, frame: Frame, fork: int, side: int, test: str, otherwise: bool = False) -> Frame:
        return frame._replace(arms=(*frame.arms, Arm(fork, side, test, otherwise)))

    def scope(self, frame: Frame) -> Frame:
        return frame._replace(scopes=(*frame.scopes, self.number()))

    def process(self, frame: Frame, swallower: str) -> Frame:
        """The frame of a child, whose status is the hook's only if nothing comes between."""
        inner = self.scope(frame)
        swallowed_by = frame.swallowed_by or ("" if frame.fate == "final" else swallower)
        return inner._replace(process=inner.scopes[-1], swallowed_by=swallowed_by, fate="final")

    def say(self, frame: Frame, text: str, to: Stream | None = None, by: str = "") -> None:
        to = frame.out if to is None else to
        if isinstance(to, list):
            to.append(Say(self.at(frame), "", text))
        else:
            self.add(Say(self.at(frame), to, text, frame.appends, by))

    def exit(self, frame: Frame, status: int | None) -> None:
        if frame.process and (status == 0 or frame.swallowed_by):
            self.add(Leave(self.at(frame), frame.process, status, frame.swallowed_by))
        else:
            self.add(Exit(self.at(frame), status))

    def take_input(self, frame: Frame, how: str = "") -> str:
        if frame.stdin == PROGRAM:
            self.flaw(frame, "stdin-twice", "The program itself came on stdin, so the payload is not there.")
        if frame.stdin is not None:
            return frame.stdin
        self.add(Input(self.at(frame), how))
        return PAYLOAD

    def field(self, frame: Frame, value: str, key: str) -> str:
        """`value[key]`"""
        parent = values.field_of(value)
        if parent is None or not re.fullmatch(r"\w+", key):
            return made_from(value)
        path = f"{parent}.{key}".lstrip(".")
        self.add(Field(self.at(frame), path, self.either))
        self.seen.append(marker := f"⟦in:{path}⟧")
        return self.setting.handler.event if path == "hook_event_name" else marker

    def variable(self, frame: Frame, name: str, default: str | None = None) -> str:
        if name in frame.exported:
            return frame.exported[name]
        if name == "PWD":
            return self.cwd or "."
        self.add(Variable(self.at(frame), name, default is not None))
        self.seen.append(marker := f"⟦env:{name}⟧")
        if default is None or name in self.setting.env or name == "HOME":
            return marker
        is_path = "/" in default or default == "." or not values.known(default)
        return default if is_path else made_from(marker, default)

    def read_file(self, frame: Frame, path: str) -> str:
        if path in _OWN_INPUT:
            self._opens_a_socket(frame, path, frame.stdin is None)
            return self.take_input(frame)
        self.stream(frame, path)
        self.add(Open(self.at(frame), path))
        written = [say.text for say in self.sketch.all(Say) if say.to == path]
        return PAYLOAD if written == [PAYLOAD] else made_from(path, f"⟦file:{len(self.sketch.steps) - 1}⟧")

    def stream(self, frame: Frame, path: str) -> Stream:
        """Where a write to the path goes."""
        if path == "/dev/tty":
            self.flaw(frame, "no-terminal", "It opens /dev/tty, and a hook has no terminal.")
        if path not in _OWN_STREAMS:
            return path
        stream = frame.out if _OWN_STREAMS[path] == 1 else frame.err
        self._opens_a_socket(frame, path, stream in (Frame().out, Frame().err))
        return stream

    def compare(
        self, frame: Frame, value: str, how: Literal["equal", "prefix", "search"], literals: Iterable[str]
    ) -> None:
        if not values.known(value):
            self.add(Compare(self.at(frame), value, how, given := tuple(literals)))
            if any(given) and values.comes_from(value, "in:tool_input", "in:prompt"):
                self.seen.append("⟦match⟧")

    def verdict(self, frame: Frame) -> str:
        """A flag that is set under a test of the payload, or of a check, stands for that test."""
        return "⟦match⟧" * values.comes_from(frame.arms[-1].test if frame.arms else "", "match", "out:checker")

    def either_value(self, frame: Frame, earlier: str, value: str) -> str:
        """What a name holds after a branch has set it again. A fallback for a field leaves it that field."""
        if exact := [each for each in (earlier, value) if values.field_of(each) is not None]:
            return exact[0]
        usual = value if frame.arms and frame.arms[-1].otherwise else earlier
        return made_from(earlier, value, self.verdict(frame), values.by_default(usual))

    def choice(self, merged: str, ways: Iterable[Way]) -> str:
        """The merged value, marked so that an exit or a print can tell its ways apart again."""
        if values.field_of(merged) is not None:
            return merged
        marker = made_from(f"⟦choice:{self.number()}⟧", merged)
        self.choices[marker] = [
            (tuple(dict.fromkeys((*arms, *inner))), each)
            for arms, value in ways
            for inner, each in self.ways_of(value) or [((), value)]
        ][:MOST_WAYS]
        return marker

    def ways_of(self, value: object) -> list[Way]:
        return self.choices.get(value, []) if isinstance(value, str) else []

    def exit_where_chosen(self, frame: Frame, status: object) -> None:
        """A status of 1 that a branch has saved for later counts as that branch's, unless another saves a 2."""
        ways = [(arms, str(value)) for arms, value in self.ways_of(status)]
        for arms, value in ways if all(value != "2" for _, value in ways) else ():
            if value == "1" and not exclusive(At("", 0, arms), self.at(frame)):
                self.exit(frame._replace(arms=tuple(dict.fromkeys((*frame.arms, *arms)))), 1)

    def asks(self, frame: Frame) -> None:
        self.flaw(frame, "no-terminal", "It asks a question, but its stdin is the payload and it has no terminal.")

    def test_since(self, mark: int, source: str) -> str:
        return f"{source[:200]} {made_from(*self.seen[mark:])}"

    def _opens_a_socket(self, frame: Frame, path: str, is_the_hooks: bool) -> None:
        if is_the_hooks and self.setting.handler.agent.name == "claude":
            message = f"Claude Code's stdio are sockets, so on Linux opening {path} fails."
            self.flaw(frame, "stdio-device", message)
