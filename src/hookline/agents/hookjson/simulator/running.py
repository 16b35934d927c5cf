"""Run hooks as an agent does: all at once, in its shell, with its variables and its kind of stdio."""

import json
import os
import re
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from hookline.agents.hookjson.simulator.settings import Handler
from hookline.agents.outcomes import Outcome, Reply
from hookline.system.child import Child

_MOST_HTTP_BYTES = 8 << 20
_GRACE = 0.5
"""How long an agent waits for a child that keeps a finished hook's output open."""


class Stage(NamedTuple):
    """Where the hooks run."""

    project: str
    """The directory in which the agent started."""
    env: Mapping[str, str]
    limit: float = float("inf")
    """Seconds after which to give up on a hook, where its own timeout is longer."""
    tidy: bool = False
    """End what a hook leaves running."""


class Run(NamedTuple):
    handler: Handler
    reply: Reply
    outcome: Outcome
    ms: float = 0
    held_open: bool = False
    """A child kept the hook's output open after the hook had exited."""
    skipped: str = ""
    """Why it could not be tried."""


def fire(handlers: Sequence[Handler], payload: Mapping[str, Any], stage: Stage) -> list[Run]:
    with ThreadPoolExecutor(max(len(handlers), 1)) as pool:
        return list(pool.map(lambda handler: run(handler, payload, stage), handlers))


def run(handler: Handler, payload: Mapping[str, Any], stage: Stage) -> Run:
    if handler.kind not in ("command", "http"):
        return Run(handler, Reply(), Outcome(), skipped=f"a {handler.kind} handler needs the real agent")
    data = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"
    timeout, started, held_open = min(handler.timeout, stage.limit), time.monotonic(), False
    if handler.kind == "http":
        reply, ended = _post(handler, data, stage, timeout), time.monotonic()
    else:
        with tempfile.TemporaryDirectory(prefix="hookline-try-") as scratch:
            env = environment(handler, stage, str(payload.get("session_id", "")), scratch)
            cwd = str(payload.get("cwd", "")) if handler.traits.follows_cd else ""
            cwd = cwd if os.path.isdir(cwd) else stage.project
            reply, ended, held_open = _execute(handler, data, cwd, env, timeout, stage.tidy)
    ms = (ended - started) * 1000
    if reply.timed_out and timeout < handler.timeout:
        return Run(handler, reply, Outcome(), ms, skipped=f"it was still running after {timeout:g} s")
    reply = reply._replace(fail_closed=handler.fail_closed, background=handler.background and not handler.rewakes)
    return Run(handler, reply, handler.traits.replies.read(handler.event, reply), ms, held_open)


def environment(handler: Handler, stage: Stage, session: str, scratch: str) -> dict[str, str]:
    # When an agent runs this command, its own variables must not reach another agent's hooks.
    theirs = r"CLAUDECODE|CLAUDE_(PROJECT_DIR|ENV_FILE|PLUGIN_\w+)|CODEX_(SESSION|THREAD|TOOL_CALL)_ID"
    env = {name: value for name, value in stage.env.items() if not re.fullmatch(theirs, name)}
    env["HOOKLINE_TRY"] = "1"
    if root := handler.source.plugin_root:
        for prefix in handler.traits.plugin_prefixes:
            env |= {f"{prefix}PLUGIN_ROOT": root, f"{prefix}PLUGIN_DATA": scratch}
    env |= handler.traits.hook_variables(stage.project, session)
    if handler.spec.env_file:
        env["CLAUDE_ENV_FILE"] = f"{scratch}/env.sh"
    return env


def _argv(handler: Handler, env: Mapping[str, str]) -> list[str]:
    if handler.args is not None:
        placeholder = r"\$\{(CLAUDE_(?:PROJECT_DIR|PLUGIN_ROOT|PLUGIN_DATA))\}"
        words = (handler.command, *handler.args)
        return [re.sub(placeholder, lambda found: env.get(found[1], found[0]), word) for word in words]
    if handler.option("shell") == "powershell":
        return ["pwsh", "-NoProfile", "-Command", handler.command]
    return [handler.agent.hook_shell, "-c", handler.command]


def _execute(
    handler: Handler, data: bytes, cwd: str, env: Mapping[str, str], timeout: float, tidy: bool
) -> tuple[Reply, float, bool]:
    """The reply, when the hook exited, and whether its output was still open after that."""
    try:
        child = Child(_argv(handler, env), cwd, env, group="own", capped=True, sockets=handler.traits.stdio_sockets)
    except (OSError, ValueError) as error:
        status = 126 if isinstance(error, PermissionError) else 127
        return Reply(status, "", str(error)), time.monotonic(), False
    try:
        child.send(data, last=True)
        child.wait(timeout, linger=_GRACE)
        timed_out = child.exited_at is None
        left_open = child.output_is_open and not timed_out
    finally:
        if tidy or child.exited_at is None:
            child.kill_group()
        status = child.close()
    reply = Reply(status, child.output.decode(errors="replace"), child.errors.decode(errors="replace"), timed_out)
    return reply, child.exited_at or time.monotonic(), left_open


def _post(handler: Handler, data: bytes, stage: Stage, timeout: float) -> Reply:
    """A reply of 2xx is read as stdout. Anything else is a failure."""
    import http.client
    import urllib.request

    allowed = handler.fields.get("allowedEnvVars") or ()
    headers = {"Content-Type": "application/json"} | {
        name: re.sub(r"\$\{?(\w+)\}?", lambda found: stage.env.get(found[1], "") * (found[1] in allowed), str(value))
        for name, value in handler.fields.get("headers", {}).items()
    }
    url = handler.fields["url"]
    if not url.startswith(("http://", "https://")):
        return Reply(1, "", "unsupported protocol")
    try:
        with urllib.request.urlopen(urllib.request.Request(url, data, headers), timeout=timeout) as response:
            body = response.read(_MOST_HTTP_BYTES).decode(errors="replace").strip()
    except (OSError, ValueError, http.client.HTTPException) as error:
        return Reply(1, "", str(error), timed_out=isinstance(error, TimeoutError))
    return Reply(0, body) if not body or body.startswith("{") else Reply(1, "", "the reply is not JSON")
