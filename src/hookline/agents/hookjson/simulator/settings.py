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
from hookline.agents.hookjson.simulator.traits import NUMBER, Traits
from hookline.system import files

_REQUIRED = {
    "command": ("command",),
    "http": ("url",),
    "mcp_tool": ("server", "tool"),
    "prompt": ("prompt",),
    "agent": ("prompt",),
}
_KIND_NAMES = {dict: "an object", list: "a list", str: "a string", bool: "true or false", int: "a whole number"}
_NO_GROUP = 'Each entry must be a group, with its handlers in a list: {"hooks": [{"type": "command", ...}]}.'


class Defect(NamedTuple):
    code: str
    pointer: Pointer
    message: str
    voids: bool
    """The agent skips the whole file for it, and not only the entry."""
    line: int = 0


@dataclass(eq=False)
class Source:
    traits: Traits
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

    @property
    def agent(self) -> JsonAgent:
        return self.traits.agent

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
    """"new" or "changed" where the agent waits for the user to trust it."""

    def option(self, key: str) -> Any:
        """None if it is unset, or if the agent has no such option."""
        known = key in self.traits.options or key in self.traits.choices
        return self.fields.get(key) if known else None

    @property
    def traits(self) -> Traits:
        return self.source.traits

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
        args = self.option("args")
        return list(map(str, args)) if isinstance(args, list) else None

    @property
    def background(self) -> bool:
        return self.fields.get("async") is True or self.rewakes

    @property
    def rewakes(self) -> bool:
        """It runs in the background, and its exit status 2 wakes the model."""
        return self.option("asyncRewake") is True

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


def load(traits: Traits, layer: str, path: str, plugin_root: str = "") -> Source | None:
    """None if there is no such file."""
    source = Source(traits, layer, path, plugin_root)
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
    # A space in place of the BOM keeps every offset true.
    accepts_bom = source.traits.accepts_bom or source.path.endswith(".toml")
    text = re.sub("^\ufeff", " ", source.text) if accepts_bom else source.text
    if source.path.endswith(".toml"):
        source.data, source.spans = tomllib.loads(text), toml_spans(text)
    elif text.strip():
        if not isinstance(data := json.loads(text, parse_constant=_no_constant), dict):
            raise ValueError("it must hold an object")
        source.data = data
        source.spans, repeated = json_spans(text)
        for pointer in (pointer for pointer in repeated if pointer[0] == "hooks"):
            message = f'"{pointer[-1]}" appears twice in one object, so the first is lost.'
            source.defects.append(Defect("duplicate-key", pointer, message, source.traits.rejects_repeated_keys))


def _no_constant(word: str) -> None:
    raise ValueError(f"{word} is not a JSON value")


def _top_level(source: Source) -> Iterator[Defect]:
    allowed = source.traits.hooks_file_keys
    if allowed and source.path.endswith("hooks.json"):
        listed = " and ".join(f'"{key}"' for key in allowed)
        for key in (key for key in source.data if key not in allowed):
            yield Defect("invalid-setting", (key,), f'{source.agent.title} allows only {listed}, not "{key}".', True)
    expected = {} if source.plugin_root else dict(source.traits.typed_settings)
    if not source.path.endswith("plugin.json"):
        expected[("hooks",)] = dict
    for pointer, kind in expected.items():
        if (value := source.get(*pointer)) is not None and not _is(value, kind):
            yield Defect("invalid-setting", pointer, _must_be(".".join(map(str, pointer)), kind), True)


class _EntryFault(NamedTuple):
    pointer: Pointer
    message: str
    harmless: bool = False
    """The agent passes over it, even on an event where another fault would make it skip the file."""


def _events(source: Source) -> Iterator[Defect]:
    hooks = source.get("hooks")
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        is_strict = event in source.traits.strict_events
        for fault in _groups(source, event, groups):
            if event in source.agent.events:
                yield Defect("invalid-entry", fault.pointer, fault.message, is_strict and not fault.harmless)


def _groups(source: Source, event: str, groups: object) -> Iterator[_EntryFault]:
    """Adds the event's handlers to the source, and yields what is wrong with them."""
    if not isinstance(groups, list):
        yield _EntryFault(("hooks", event), f'{event} must be a list of groups: [{{"hooks": [...]}}].')
        return
    for number, group in enumerate(groups):
        at: Pointer = ("hooks", event, number)
        if isinstance(group, dict) and isinstance(group.get("hooks"), list):
            yield from _group(source, event, at, group)
        else:
            yield _EntryFault(at, _NO_GROUP, source.traits.ignores_bare_handlers)


def _group(source: Source, event: str, at: Pointer, group: dict[str, Any]) -> Iterator[_EntryFault]:
    matcher = group.get("matcher", "")
    if matcher is None and source.traits.null_is_unset:
        matcher = ""
    bad_matcher = not isinstance(matcher, str)
    if bad_matcher:
        yield _EntryFault((*at, "matcher"), 'The matcher must be one string, such as "Edit|Write".')
    for index, fields in enumerate(group["hooks"]):
        pointer = (*at, "hooks", index)
        if not isinstance(fields, dict):
            yield _EntryFault(pointer, 'A handler must be an object: {"type": "command", "command": "..."}.')
            continue
        handler = Handler(source, pointer, event, "" if bad_matcher else matcher, fields)
        faults = list(_handler_faults(handler))
        yield from faults
        handler.dropped = "the entry is invalid" if faults or bad_matcher else _never_runs(handler)
        source.handlers.append(handler)


def _handler_faults(handler: Handler) -> Iterator[_EntryFault]:
    fields, at = handler.fields, handler.pointer
    if (kind := fields.get("type")) not in handler.traits.handler_types:
        said = f"has no handler of type {json.dumps(kind, default=str)}" if kind else 'needs a "type" in each handler'
        yield _EntryFault((*at, "type"), f"{handler.agent.title} {said}.")
        return
    for key in _REQUIRED[str(kind)]:
        if not isinstance(fields.get(key), str):
            yield _EntryFault((*at, key), f'A handler of type "{kind}" needs "{key}", as one string.')
        elif not fields[key].strip():
            yield _EntryFault((*at, key), "The handler is empty.", harmless=True)
    for key, message in _wrong_options(handler.traits, fields):
        yield _EntryFault((*at, key), message)


def _wrong_options(traits: Traits, fields: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, wanted in traits.options.items():
        is_unset = key not in fields or (fields[key] is None and traits.null_is_unset)
        if not is_unset and not _is(fields[key], wanted):
            yield key, _must_be(key, wanted)
    timeout: Any = fields.get("timeout")
    if _is(timeout, NUMBER) and (timeout < 0 or (timeout == 0 and not traits.allows_zero_timeout)):
        yield "timeout", '"timeout" must be more than 0.'
    for key, choices in traits.choices.items():
        if fields.get(key, choices[0]) not in choices:
            yield key, f'"{key}" must be "{choices[0]}" or "{choices[1]}".'


def _never_runs(handler: Handler) -> str:
    if handler.event not in handler.agent.events:
        return "the event is unknown"
    if handler.kind not in handler.spec.handlers.split():
        return f"a {handler.kind} handler does not run here"
    takes_it = handler.spec.effect or handler.spec.halts or handler.event in ("SubagentStart", "Interrupt")
    can_block = takes_it and not handler.background
    if handler.traits.fail_closed_needs_block and handler.fail_closed and not can_block:
        return 'a handler that cannot block does not run with "onFailure": "block"'
    return ""


def _is(value: object, kind: Any) -> bool:
    return isinstance(value, kind) and (kind is bool or not isinstance(value, bool))


def _must_be(key: str, kind: Any) -> str:
    return f'"{key}" must be {_KIND_NAMES.get(kind, "a number")}.'
