"""Which handlers an event reaches."""

import fnmatch
import json
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from hookline.agents.hookjson.protocol import JsonAgent
from hookline.agents.hookjson.simulator.settings import Handler

RULE = r"(?s)([\w*-]+)(?:\((.*)\))?"
"""A permission rule, which is what `if` holds: a tool, and perhaps a pattern."""
TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied")

# What Python's regexes have, and the agent's (JavaScript's and Rust's) lack.
_FOREIGN = {"claude": r"\(\?[a-zA-Z]+\)|\(\?P|\(\?[>#]|[*+?]\+", "codex": r"\(\?<?[=!]|\\[1-9]"}


def plain_names(agent: JsonAgent, event: str, matcher: str) -> list[str] | None:
    """The names that a matcher lists, or None if the agent takes it for a regex."""
    if agent.name == "codex" or event in ("FileChanged", "StopFailure"):
        return matcher.split("|") if re.fullmatch(r"[A-Za-z0-9_|]*", matcher) else None
    if re.fullmatch(r"[A-Za-z0-9_|, -]*", matcher):
        return [name.strip() for name in re.split("[|,]", matcher)]
    return None


def regex(agent: JsonAgent, matcher: str) -> re.Pattern[str] | None:
    """None if the agent cannot compile it."""
    if re.search(_FOREIGN[agent.name], re.sub(r"\\[^1-9]", "x", matcher)):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", matcher))
    except (re.error, OverflowError, RecursionError):
        return None


def matches(agent: JsonAgent, event: str, matcher: str, value: str) -> bool:
    field = agent.spec(event).matcher
    if matcher in ("", "*") or not field:
        return True
    values = (value, *agent.tool_aliases.get(value, ())) if field == "tool_name" else (value,)
    if (names := plain_names(agent, event, matcher)) is not None:
        return any(each in names for each in values)
    pattern = regex(agent, matcher)
    return pattern is not None and any(pattern.search(each) for each in values)


def select(handlers: Iterable[Handler], payload: Mapping[str, Any], project: str) -> list[Handler]:
    """The handlers that run for a payload. Claude Code runs identical ones once, and Codex each."""
    chosen: dict[object, Handler] = {}
    for handler in handlers:
        value = str(payload.get(handler.spec.matcher, ""))
        value = os.path.basename(value) if handler.event == "FileChanged" else value
        if handler.event != payload.get("hook_event_name"):
            continue
        if matches(handler.agent, handler.event, handler.matcher, value) and _condition(handler, payload, project):
            chosen.setdefault(identity(handler) if handler.agent.name == "claude" else handler, handler)
    return list(chosen.values())


def identity(handler: Handler) -> str:
    return json.dumps([handler.source.plugin_root, handler.label, handler.fields.get("if")])


def _condition(handler: Handler, payload: Mapping[str, Any], project: str) -> bool:
    rule = handler.fields.get("if")
    if not rule or handler.agent.name == "codex":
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
        from hookline.patterns import matcher

        absolute = parsed[2].startswith("//")
        return matcher((parsed[2][absolute:],))(path[1:] if absolute else os.path.relpath(path, project))
    return True


def _command_fits(line: str, pattern: str) -> bool:
    """Claude Code tests each command of the line, and lets through a line that it cannot read."""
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
