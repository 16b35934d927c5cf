"""A payload, in the same form for every agent."""

import json
import os
from typing import Any, NamedTuple

from hookline.agents.patch import patched_paths
from hookline.agents.table import Agent, EventSpec
from hookline.errors import HooklineError

BEFORE_CALL = ("PreToolUse", "PreSkillShellCommand")
AFTER_CALL = ("PostToolUse", "PostToolUseFailure")


class BadPayload(HooklineError):
    pass


class HookEvent(NamedTuple):
    agent: Agent
    name: str
    """The agent's own name for the event."""
    session: str
    cwd: str
    raw: dict[str, Any]
    subagent: str = ""
    tool: str = ""
    call: str = ""
    """The id that a call's before and after share."""
    command: str | None = None
    """The command line, if the tool is a shell."""
    edits: tuple[str, ...] = ()
    """The absolute paths that an edit tool or a patch writes or deletes."""
    reads: tuple[str, ...] = ()
    """The absolute paths that a reading tool opens."""
    prompt: str | None = None
    """What the person typed. None for other events, and for the prompts that the agent sends itself."""

    @property
    def spec(self) -> EventSpec:
        return self.agent.spec(self.name)

    @property
    def before_call(self) -> bool:
        return self.name in BEFORE_CALL

    @property
    def after_call(self) -> bool:
        return self.name in AFTER_CALL

    @property
    def tool_input(self) -> dict[str, Any]:
        given = self.raw.get("tool_input")
        return given if isinstance(given, dict) else {}

    @property
    def tool_names(self) -> tuple[str, ...]:
        """The tool's name and its aliases, so that `Edit` also means a Codex patch."""
        return (self.tool, *self.agent.tool_aliases.get(self.tool, ()))

    def batch(self) -> list["HookEvent"]:
        """Each call of a PostToolBatch, as an event of its own."""
        calls = self.raw.get("tool_calls")
        calls = calls if isinstance(calls, list) else []
        return [_event(self.agent, self.raw | call, self.name, self.cwd) for call in calls if isinstance(call, dict)]


def read_event(agent: Agent, payload: bytes, name: str = "", cwd: str = "/") -> HookEvent:
    """`name` and `cwd` stand in where the payload lacks its own. Unknown events and fields pass."""
    try:
        raw = json.loads(payload.decode(errors="surrogateescape").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise BadPayload(f"the agent's payload is not JSON ({error})") from None
    if not isinstance(raw, dict):
        raise BadPayload("the agent's payload is not a JSON object")
    event = _event(agent, raw, name, cwd)
    if not _is_path(event.cwd):
        raise BadPayload("the agent's payload has a directory that cannot exist")
    if event.before_call and not event.tool:
        raise BadPayload("the agent's payload names no tool")
    if event.before_call and event.tool == "Bash" and event.command is None:
        raise BadPayload("the agent's payload has no command")
    return event


def _event(agent: Agent, raw: dict[str, Any], name: str, cwd: str) -> HookEvent:
    name, tool = _text(raw, "hook_event_name") or name, _text(raw, "tool_name")
    cwd = os.path.normpath(os.path.join(cwd, _text(raw, "cwd")))
    arguments = given if isinstance(given := raw.get("tool_input"), dict) else {}
    command = arguments.get("command")

    def resolved(*paths: str) -> tuple[str, ...]:
        return tuple(os.path.normpath(os.path.join(cwd, path)) for path in paths if path)

    if tool in agent.patch_tools:
        edits = resolved(*patched_paths(_text(arguments, "command")))
    else:
        edits = resolved(_text(arguments, agent.edit_tools[tool])) if tool in agent.edit_tools else ()
    prompt = _text(raw, "prompt")
    typed = name == "UserPromptSubmit" and not prompt.startswith("<task-notification>")
    return HookEvent(
        agent=agent,
        name=name,
        session=_text(raw, "session_id"),
        cwd=cwd,
        raw=raw,
        subagent=_text(raw, "agent_id"),
        tool=tool,
        call=_text(raw, "tool_use_id"),
        command=command if tool in agent.shell_tools and isinstance(command, str) else None,
        edits=edits,
        reads=resolved(_text(arguments, agent.read_tools[tool])) if tool in agent.read_tools else (),
        prompt=prompt if typed else None,
    )


def _is_path(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeError:
        return False


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""
