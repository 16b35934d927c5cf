"""Payloads as the agents really send them: each is a captured one, with the caller's values put in.

Every builder takes the agent's name first, `cwd` and `session` as keywords, and any other keyword as a field.
"""

import json
import os
from typing import Any

from hookline.agents.hookjson.agents import JSON_AGENTS
from hookline.errors import HooklineError, nearest

Payload = dict[str, Any]

SESSION = "00000000-0000-4000-8000-000000000000"
_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_CAPTURED_IN = {"claude": "/home/user/project", "codex": "/project"}
# Where an event has no capture of its bare name, the usual case is the one with the first of these suffixes.
_USUAL = ("", ".Bash", ".startup", ".other", ".session_start", ".change", ".permission_prompt", ".project_settings")


def event(agent: str, name: str, *, cwd: str, session: str = SESSION, **fields: Any) -> Payload:
    """Any event by its name, such as "SessionEnd", or one capture of it, such as "PreToolUse.Grep"."""
    kind = name.partition(".")[0]
    spec = JSON_AGENTS[agent].events.get(kind)
    if spec is None:
        raise HooklineError(
            f'{JSON_AGENTS[agent].title} has no event "{kind}". {nearest(kind, list(JSON_AGENTS[agent].events))}'
        )
    known = [capture for capture in captures(agent) if capture.partition(".")[0] == kind]
    if name != kind and name not in known:
        raise HooklineError(f'There is no captured payload "{name}". {nearest(name, known)}')
    if known:
        payload = _load(agent, next((name + suffix for suffix in _USUAL if name + suffix in known), known[0]), cwd)
    else:
        payload = _load(agent, "SessionEnd.other", cwd) | dict.fromkeys(spec.fields.split(), "example")
        del payload["reason"]
    if "tool_use_id" in payload:
        payload["tool_use_id"] = f"{payload['tool_use_id'].partition('_')[0]}_{os.urandom(6).hex()}"
    return payload | {"hook_event_name": kind, "cwd": cwd, "session_id": session} | fields


def bash(agent: str, command: str, *, after: bool = False, **fields: Any) -> Payload:
    """Before a shell command or, with `after`, once it has run."""
    fields.setdefault("tool_input", {"command": command})
    return event(agent, _call(after), **fields)


def edit(agent: str, path: str, *, cwd: str, after: bool = False, text: str = "", **fields: Any) -> Payload:
    """Before or after an edit. A file that does not exist is created with the text; in another, the text is new."""
    full = os.path.normpath(os.path.join(cwd, path))
    exists = os.path.exists(full)
    if agent == "codex":
        shown = os.path.relpath(full, cwd)
        header = f"Update File: {shown}\n@@" if exists else f"Add File: {shown}"
        lines = "".join(f"+{line}\n" for line in text.splitlines() or [""])
        payload = event(agent, f"{_call(after)}.apply_patch", cwd=cwd)
        payload["tool_input"] = {"command": f"*** Begin Patch\n*** {header}\n{lines}*** End Patch\n"}
        if after:
            report = payload["tool_response"].partition("files:\n")[0]
            payload["tool_response"] = f"{report}files:\n{'M' if exists else 'A'} {shown}\n"
        return event(agent, f"{_call(after)}.apply_patch", cwd=cwd, **_of_call(payload) | fields)
    payload = event(agent, f"{_call(after)}.{'Edit' if exists else 'Write'}", cwd=cwd)
    payload["tool_input"] |= {"file_path": full, "new_string" if exists else "content": text}
    if after:
        payload["tool_response"] |= {"filePath": full, "newString" if exists else "content": text}
    return event(agent, f"{_call(after)}.{payload['tool_name']}", cwd=cwd, **_of_call(payload) | fields)


def read(agent: str, path: str, *, cwd: str, after: bool = False, **fields: Any) -> Payload:
    """Codex has no tool for this: it reads with a shell command."""
    if agent == "codex":
        import shlex

        return bash(agent, f"cat {shlex.quote(path)}", cwd=cwd, after=after, **fields)
    full = os.path.normpath(os.path.join(cwd, path))
    fields.setdefault("tool_input", {"file_path": full})
    payload = event(agent, f"{_call(after)}.Read", cwd=cwd, **fields)
    if after and "tool_response" not in fields:
        payload["tool_response"]["file"]["filePath"] = full
    return payload


def prompt(agent: str, text: str, **fields: Any) -> Payload:
    return event(agent, "UserPromptSubmit", prompt=text, **fields)


def stop(agent: str, *, active: bool = False, **fields: Any) -> Payload:
    """`active` is a stop that follows a hook's block."""
    fields.setdefault("stop_hook_active", active)
    return event(agent, "Stop", **fields)


def start(agent: str, source: str = "startup", **fields: Any) -> Payload:
    capture = f"SessionStart.{source}"
    return event(agent, capture if capture in captures(agent) else "SessionStart", source=source, **fields)


def captures(agent: str) -> list[str]:
    """The names of the captured payloads."""
    return sorted(name.removesuffix(".json") for name in os.listdir(os.path.join(_FOLDER, agent, "payloads")))


def _load(agent: str, name: str, cwd: str) -> Payload:
    with open(os.path.join(_FOLDER, agent, "payloads", f"{name}.json"), encoding="utf-8") as file:
        text = file.read()
    payload: Payload = json.loads(text.replace(f'"{_CAPTURED_IN[agent]}', json.dumps(cwd)[:-1]))
    return payload


def _call(after: bool) -> str:
    return "PostToolUse" if after else "PreToolUse"


def _of_call(payload: Payload) -> Payload:
    return {key: payload[key] for key in ("tool_input", "tool_response") if key in payload}
