"""One settings file as an agent loads it: its handlers, and the defects for which it drops some or all of them."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hookline.agents.hookjson.events import JsonEventSpec
from hookline.agents.hookjson.protocol import JsonAgent
from hookline.agents.hookjson.simulator.located import Pointer, Span, json_spans, toml_spans
from hookline.system import files

_REQUIRED = {
    "command": ("command",),
    "http": ("url",),
    "mcp_tool": ("server", "tool"),
    "prompt": ("prompt",),
    "agent": ("prompt",),
}
_NUMBER = (int, float)
_SHARED_OPTIONS: dict[str, Any] = {"timeout": _NUMBER, "async": bool, "statusMessage": str}
_OPTIONS = {
    "claude": _SHARED_OPTIONS | {"if": str, "once": bool, "args": list, "asyncRewake": bool, "headers": dict},
    "codex": _SHARED_OPTIONS | {"timeout": int, "additionalContextLimit": int},
}
_CHOICES = {"onFailure": ("continue", "block"), "shell": ("bash", "powershell")}
# Claude Code skips a file in which any setting has the wrong type. These are the ones that people edit by hand.
_OTHER_SETTINGS: dict[Pointer, Any] = {
    ("env",): dict,
    ("permissions",): dict,
    ("permissions", "allow"): list,
    ("permissions", "deny"): list,
    ("permissions", "ask"): list,
    ("permissions", "additionalDirectories"): list,
    ("model",): str,
    ("outputStyle",): str,
    ("statusLine",): dict,
    ("enabledPlugins",): dict,
    ("cleanupPeriodDays",): _NUMBER,
    ("disableAllHooks",): bool,
    ("includeCoAuthoredBy",): bool,
    ("enableAllProjectMcpServers",): bool,
}
_KIND_NAMES = {dict: "an object", list: "a list", str: "a string", bool: "true or false", int: "a whole number"}
_VOIDING_EVENTS = ("PreToolUse", "PermissionRequest")
_NO_GROUP = 'Each entry must be a group, with its handlers in a list: {"hooks": [{"type": "command", ...}]}.'
_EMPTY = "The handler is empty."


class Defect(NamedTuple):
    code: str
    pointer: Pointer
    message: str
    voids: bool
    """The agent skips the whole file for it, and not only the entry."""
    line: int = 0


@dataclass(eq=False)
class Source:
    agent: JsonAgent
    layer: str
    """managed, user, project, local or plugin."""
    path: str
    plugin_root: str = ""
    text: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    spans: dict[Pointer, Span] = field(default_factory=dict)
    handlers: list["Handler"] = field(default_factory=list)
    defects: list[Defect] = field(default_factory=list)
    off: str = ""
    """Why the agent runs none of its hooks."""

    def line(self, pointer: Pointer) -> int:
        """The line of a value, or of the nearest thing around it."""
        while pointer and pointer not in self.spans:
            pointer = pointer[:-1]
        return self.text.count("\n", 0, self.spans[pointer].key) + 1 if pointer else 1

    def get(self, *pointer: str | int) -> Any:
        value: Any = self.data
        for key in pointer:
            value = value.get(key) if isinstance(value, dict) else None
        return value


@dataclass(eq=False)
class Handler:
    source: Source
    pointer: Pointer
    event: str
    matcher: str
    fields: dict[str, Any]
    dropped: str = ""
    """Why the agent does not run this one, though it may run the file's others."""
    review: str = ""
    """Codex only: "new" or "changed" where the person has yet to trust it."""

    @property
    def agent(self) -> JsonAgent:
        return self.source.agent

    @property
    def spec(self) -> JsonEventSpec:
        return self.agent.spec(self.event)

    @property
    def group(self) -> dict[str, Any]:
        group: dict[str, Any] = self.source.data["hooks"][self.event][self.pointer[2]]
        return group

    @property
    def off(self) -> str:
        return self.dropped or self.source.off

    @property
    def kind(self) -> str:
        return str(self.fields.get("type", "command"))

    @property
    def command(self) -> str:
        command = self.fields.get("command")
        return command if self.kind == "command" and isinstance(command, str) else ""

    @property
    def args(self) -> list[str] | None:
        """The arguments of the exec form, which has no shell."""
        args = self.fields.get("args")
        return list(map(str, args)) if isinstance(args, list) and self.agent.name == "claude" else None

    @property
    def background(self) -> bool:
        return self.fields.get("async") is True or self.rewakes

    @property
    def rewakes(self) -> bool:
        """It runs in the background, and its exit status 2 wakes the model."""
        return self.agent.name == "claude" and self.fields.get("asyncRewake") is True

    @property
    def fail_closed(self) -> bool:
        return self.fields.get("onFailure") == "block"

    @property
    def timeout(self) -> float:
        given = self.fields.get("timeout")
        if not isinstance(given, int | float) or (self.event == "SessionEnd" and self.source.plugin_root):
            return self.spec.timeout
        return min(given, self.spec.max_timeout or given)

    @property
    def label(self) -> str:
        """What it runs, in a line."""
        if self.command:
            return " ".join((self.command, *(self.args or ())))
        return " ".join((f"{self.kind}:", *(str(self.fields.get(key, "")) for key in _REQUIRED.get(self.kind, ()))))

    @property
    def line(self) -> int:
        return self.source.line((*self.pointer, "command"))


def load(agent: JsonAgent, layer: str, path: str, plugin_root: str = "") -> Source | None:
    """None if there is no such file."""
    source = Source(agent, layer, path, plugin_root)
    try:
        if (content := files.read(path)) is None:
            return None
        source.text = content.decode("utf-8", "surrogateescape")
        _parse(source)
    except (OSError, ValueError, RecursionError) as error:
        place = re.search(r"line (\d+)", str(error))
        kind = "TOML" if path.endswith(".toml") else "JSON"
        message = f"It cannot be read as {kind} ({error})."
        source.defects.append(Defect("invalid-file", (), message, True, int(place[1]) if place else 1))
    else:
        source.defects += [*_top_level(source), *_events(source)]
    if any(defect.voids for defect in source.defects):
        source.off = "the file is skipped"
    return source


def _parse(source: Source) -> None:
    # A space in its place keeps every offset true. Codex does not accept a BOM in JSON.
    accepts_bom = source.agent.name == "claude" or source.path.endswith(".toml")
    text = re.sub("^\ufeff", " ", source.text) if accepts_bom else source.text
    if source.path.endswith(".toml"):
        source.data, source.spans = tomllib.loads(text), toml_spans(text)
    elif text.strip():
        if not isinstance(data := json.loads(text, parse_constant=_no_constant), dict):
            raise ValueError("it must hold an object")
        source.data = data
        source.spans, repeated = json_spans(text)
        for pointer in (pointer for pointer in repeated if pointer[0] == "hooks"):
            message = f'"{pointer[-1]}" stands twice in one object, so the first is lost.'
            source.defects.append(Defect("duplicate-key", pointer, message, source.agent.name == "codex"))


def _no_constant(word: str) -> None:
    raise ValueError(f"{word} is not a JSON value")


def _top_level(source: Source) -> Iterator[Defect]:
    codex = source.agent.name == "codex"
    if codex and source.path.endswith("hooks.json"):
        for key in (key for key in source.data if key not in ("hooks", "description")):
            yield Defect("invalid-setting", (key,), f'Codex allows only "hooks" and "description", not "{key}".', True)
    expected = {} if codex or source.plugin_root else dict(_OTHER_SETTINGS)
    if not source.path.endswith("plugin.json"):
        expected[("hooks",)] = dict
    for pointer, kind in expected.items():
        if (value := source.get(*pointer)) is not None and not _is(value, kind):
            yield Defect("invalid-setting", pointer, _must_be(".".join(map(str, pointer)), kind), True)


def _events(source: Source) -> Iterator[Defect]:
    hooks = source.get("hooks")
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        known = event in source.agent.events
        voids = source.agent.name == "codex" or event in _VOIDING_EVENTS
        for pointer, message in _groups(source, event, groups):
            # Codex takes a handler outside a group for an empty group, and both agents pass over an empty command.
            harmless = message == _EMPTY or (message == _NO_GROUP and source.agent.name == "codex")
            if known:
                yield Defect("invalid-entry", pointer, message, voids and not harmless)


def _groups(source: Source, event: str, groups: object) -> Iterator[tuple[Pointer, str]]:
    """Adds the event's handlers to the source, and yields what is wrong with them."""
    if not isinstance(groups, list):
        yield ("hooks", event), f'{event} must be a list of groups: [{{"hooks": [...]}}].'
        return
    for number, group in enumerate(groups):
        at: Pointer = ("hooks", event, number)
        if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
            yield at, _NO_GROUP
            continue
        matcher = group.get("matcher", "")
        matcher = "" if matcher is None and source.agent.name == "codex" else matcher
        bad_matcher = "" if isinstance(matcher, str) else 'The matcher must be one string, such as "Edit|Write".'
        if bad_matcher:
            yield (*at, "matcher"), bad_matcher
        for index, fields in enumerate(group["hooks"]):
            pointer = (*at, "hooks", index)
            if not isinstance(fields, dict):
                yield pointer, 'A handler must be an object: {"type": "command", "command": "..."}.'
                continue
            faults = list(_handler_faults(source.agent, fields))
            yield from (((*pointer, key), message) for key, message in faults)
            handler = Handler(source, pointer, event, "" if bad_matcher else matcher, fields)
            handler.dropped = "the entry is invalid" if faults or bad_matcher else _never_runs(handler)
            source.handlers.append(handler)


def _handler_faults(agent: JsonAgent, fields: dict[str, Any]) -> Iterator[tuple[str, str]]:
    kinds = [kind for kind in _REQUIRED if agent.name == "claude" or kind != "http"]
    if (kind := fields.get("type")) not in kinds:
        said = f"has no handler of type {json.dumps(kind, default=str)}" if kind else 'needs a "type" in each handler'
        yield "type", f"{agent.title} {said}."
        return
    for key in _REQUIRED[str(kind)]:
        if not isinstance(fields.get(key), str):
            yield key, f'A handler of type "{kind}" needs "{key}", as one string.'
        elif not fields[key].strip():
            yield key, _EMPTY
    for key, wanted in _OPTIONS[agent.name].items():
        if key in fields and not _is(fields[key], wanted) and not (agent.name == "codex" and fields[key] is None):
            yield key, _must_be(key, wanted)
    if _is(fields.get("timeout"), _NUMBER) and fields["timeout"] < (0 if agent.name == "codex" else 1e-9):
        yield "timeout", '"timeout" must be more than 0.'
    for key, choices in _CHOICES.items():
        if fields.get(key, choices[0]) not in choices and (key, agent.name) != ("shell", "codex"):
            yield key, f'"{key}" must be "{choices[0]}" or "{choices[1]}".'


def _never_runs(handler: Handler) -> str:
    if handler.event not in handler.agent.events:
        return "the event is unknown"
    if handler.kind not in handler.spec.handlers.split():
        return f"a {handler.kind} handler does not run here"
    takes_it = handler.spec.effect or handler.spec.halts or handler.event in ("SubagentStart", "Interrupt")
    can_block = takes_it and not handler.background
    if handler.agent.name == "codex" and handler.fail_closed and not can_block:
        return 'a handler that cannot block does not run with "onFailure": "block"'
    return ""


def _is(value: object, kind: Any) -> bool:
    return isinstance(value, kind) and (kind is bool or not isinstance(value, bool))


def _must_be(key: str, kind: Any) -> str:
    return f'"{key}" must be {_KIND_NAMES.get(kind, "a number")}.'
