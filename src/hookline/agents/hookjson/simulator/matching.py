"""Which handlers an event reaches."""

import fnmatch
import json
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from hookline.agents.hookjson.simulator.settings import Handler

RULE = r"(?s)([\w*-]+)(?:\((.*)\))?"
"""A permission rule, which is the value of `if`: a tool, and perhaps a pattern."""
TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied")


def plain_names(handler: Handler) -> list[str] | None:
    """The names that its matcher lists, or None if the agent takes the matcher for a regex."""
    matcher = handler.matcher
    if not handler.traits.allows_commas(handler.event):
        return matcher.split("|") if re.fullmatch(r"[A-Za-z0-9_|]*", matcher) else None
    if re.fullmatch(r"[A-Za-z0-9_|, -]*", matcher):
        return [name.strip() for name in re.split("[|,]", matcher)]
    return None


def regex(handler: Handler) -> re.Pattern[str] | None:
    """Its matcher as a regex. None if the agent cannot compile it."""
    if re.search(handler.traits.foreign_regex, re.sub(r"\\[^1-9]", "x", handler.matcher)):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", handler.matcher))
    except (re.error, OverflowError, RecursionError):
        return None


def matches(handler: Handler, value: str) -> bool:
    field = handler.spec.matcher
    if handler.matcher in ("", "*") or not field:
        return True
    values = (value, *handler.agent.tool_aliases.get(value, ())) if field == "tool_name" else (value,)
    if (names := plain_names(handler)) is not None:
        return any(each in names for each in values)
    pattern = regex(handler)
    return pattern is not None and any(pattern.search(each) for each in values)


def select(handlers: Iterable[Handler], payload: Mapping[str, Any], project: str) -> list[Handler]:
    """The handlers that run for a payload."""
    chosen: dict[object, Handler] = {}
    for handler in handlers:
        if handler.event != payload.get("hook_event_name"):
            continue
        value = str(payload.get(handler.spec.matcher, ""))
        if handler.spec.matcher == "file_path":
            value = os.path.basename(value)
        if matches(handler, value) and _condition(handler, payload, project):
            chosen.setdefault(identity(handler) if handler.traits.merges_duplicates else handler, handler)
    return list(chosen.values())


def identity(handler: Handler) -> str:
    return json.dumps([handler.source.plugin_root, handler.label, handler.fields.get("if")])


def _condition(handler: Handler, payload: Mapping[str, Any], project: str) -> bool:
    rule = handler.option("if")
    if not rule:
        return True
    parsed = re.fullmatch(RULE, rule)
    tool, given = str(payload.get("tool_name", "")), payload.get("tool_input")
    if not (parsed and handler.event in TOOL_EVENTS and isinstance(given, dict)):
        return False
    if not (fnmatch.fnmatchcase(tool, parsed[1]) or tool.startswith(f"{parsed[1]}__")):
        return False
    if parsed[2] in (None, "", "*"):
        return True
    if isinstance(given.get("command"), str):
        return _command_fits(given["command"], parsed[2])
    if isinstance(path := given.get("file_path") or given.get("notebook_path"), str):
        from hookline.patterns import gitignore_matcher

        absolute = parsed[2].startswith("//")
        return gitignore_matcher((parsed[2][absolute:],))(path[1:] if absolute else os.path.relpath(path, project))
    return True


def _command_fits(line: str, pattern: str) -> bool:
    """The agent tests each command of the line, and lets through a line that it cannot read."""
    from hookline.shell import analyse, is_known

    if re.search(r"\$\(|`|<<", line):
        return True
    pattern = re.sub(r":\*$", " *", pattern).replace("[", "[[]").replace("?", "[?]")
    for command in analyse(line, "/", {"HOME": "/home"}).commands:
        text = " ".join(command.argv)
        fits = fnmatch.fnmatchcase(text, pattern) or text == pattern.removesuffix(" *") or not is_known(text)
        if fits and not command.is_under("bash", "sh", "zsh"):
            return True
    return False
