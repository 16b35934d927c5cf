"""Run the real Claude Code and Codex against a scripted model: no account, no network.

A script is a list of steps, one per model reply. A step is a `Shell`, `Write` or `Tool` call, a
string (the reply that ends a turn), or a function that does something on the side and returns a step.
"""

from __future__ import annotations

import json
import socket
import subprocess
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Command = tuple[list[str], Mapping[str, str], list[Json]]
"""An agent's arguments and environment, and the list that collects its requests to the scripted model."""


@dataclass(frozen=True)
class Shell:
    command: str
    workdir: str | None = None  # Codex only


@dataclass(frozen=True)
class Write:
    path: Path  # a file that does not exist yet
    text: str


@dataclass(frozen=True)
class Tool:
    name: str  # Claude Code only
    input: Json


@dataclass(frozen=True)
class Patch:
    body: str  # Codex only: the lines between "Begin Patch" and "End Patch"


@dataclass(frozen=True)
class Code:
    source: str  # Codex only: JavaScript, from which its newer models call their tools


Reply = Shell | Write | Tool | Patch | Code | str
Step = Reply | Callable[[], Reply]


@dataclass(frozen=True)
class Run:
    requests: list[Json]  # what the model was sent, in order
    results: list[str]  # what each tool call returned to the model
    output: str

    def model_saw(self, text: str) -> int:
        """How often the text stands in the last request."""
        return json.dumps(self.requests[-1], ensure_ascii=False).count(text)


def run_agent(agent: str, cwd: Path, env: Mapping[str, str], script: Sequence[Step], **options: Any) -> Run:
    return {"claude": run_claude, "codex": run_codex}[agent](cwd, env, script, **options)


def run_claude(
    cwd: Path,
    env: Mapping[str, str],
    script: Sequence[Step],
    *args: str,
    prompt: str = "go",
    resume: bool = False,
    tools: str = "Bash,Edit,Write,Read,Agent,EnterWorktree",
) -> Run:
    args = (*args, "--continue") if resume else args
    with claude_command(env, script, tools) as ((binary, *flags), env, requests):
        output = _run([binary, "-p", prompt, *args, *flags], cwd, env)
    messages = requests[-1]["messages"] if requests else []
    blocks = [b for m in messages if isinstance(m["content"], list) for b in m["content"]]
    return Run(requests, [_text(b["content"]) for b in blocks if b["type"] == "tool_result"], output)


def run_codex(
    cwd: Path,
    env: Mapping[str, str],
    script: Sequence[Step],
    sandbox: str = "danger-full-access",
    *,
    prompt: str = "go",
    resume: bool = False,
    model: str = "gpt-5.5",
) -> Run:
    turn = ["resume", "--last", prompt] if resume else [prompt]
    with codex_command(cwd, env, script, sandbox, model) as ((binary, *flags), env, requests):
        output = _run([binary, "exec", *flags, *turn], cwd, env)
    items = requests[-1]["input"] if requests else []
    return Run(requests, [_text(i["output"]) for i in items if i.get("type", "").endswith("call_output")], output)


@contextmanager
def claude_command(env: Mapping[str, str], script: Sequence[Step], tools: str) -> Iterator[Command]:
    spec = find_spec("claude_agent_sdk")
    assert spec and spec.origin, "pip install claude-agent-sdk"
    binary = Path(spec.origin).parent / "_bundled" / "claude"
    with _model(script, _claude_events) as (url, requests):
        own = {
            "ANTHROPIC_API_KEY": "test-key",
            "ANTHROPIC_BASE_URL": url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        yield [str(binary), "--permission-mode", "default", "--allowedTools", tools], {**env, **own}, requests


@contextmanager
def codex_command(
    cwd: Path, env: Mapping[str, str], script: Sequence[Step], sandbox: str, model: str
) -> Iterator[Command]:
    from codex_cli_bin import bundled_codex_path

    Path(env["HOME"], ".codex").mkdir(exist_ok=True)
    root = next(str(folder) for folder in (cwd, *cwd.parents) if (folder / ".git").exists())
    with _model(script, _codex_events) as (url, requests):
        settings = [
            f'model="{model}"',
            'model_provider="mock"',
            f'model_providers.mock={{name="mock",base_url="{url}/v1",env_key="MOCK_KEY"}}',
            f'projects={{{json.dumps(root, ensure_ascii=False)}={{trust_level="trusted"}}}}',
            "analytics.enabled=false",
        ]
        flags = [word for setting in settings for word in ("-c", setting)]
        argv = [str(bundled_codex_path()), *flags, "-s", sandbox, "--dangerously-bypass-hook-trust"]
        yield argv, {**env, "MOCK_KEY": "test-key"}, requests


def _run(argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str]) -> str:
    done = subprocess.run(argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    return (done.stdout + done.stderr).decode()


def _text(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


@contextmanager
def _model(script: Sequence[Step], render: Callable[[Reply], list[Json]]) -> Iterator[tuple[str, list[Json]]]:
    interfaces = [name for _, name in socket.if_nameindex()]
    assert interfaces == ["lo"], "run inside a network namespace that has only loopback"
    steps = iter(script)
    requests: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            step: Step = "ok"  # a request without tools is housekeeping, such as a title
            has_tools = request.get("tools") or any(item.get("tools") for item in request.get("input", ()))
            if has_tools and "count_tokens" not in self.path and not (request.get("text") or {}).get("format"):
                requests.append(request)
                step = next(steps, "done")
            events = render(step() if callable(step) else step)
            body = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def _claude_events(reply: Reply) -> list[Json]:
    if isinstance(reply, Shell):
        reply = Tool("Bash", {"command": reply.command})
    elif isinstance(reply, Write):
        reply = Tool("Write", {"file_path": str(reply.path), "content": reply.text})
    key = uuid.uuid4().hex
    block: Json
    if isinstance(reply, Tool):
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": reply.name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply.input)}, "tool_use"
    else:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _codex_events(reply: Reply) -> list[Json]:
    key = uuid.uuid4().hex
    item: Json
    if isinstance(reply, Write):
        reply = Patch(f"*** Add File: {reply.path}\n" + "".join(f"+{line}\n" for line in reply.text.splitlines()))
    if isinstance(reply, Shell):
        arguments = {"cmd": reply.command} | ({"workdir": reply.workdir} if reply.workdir else {})
        item = {"type": "function_call", "call_id": key, "name": "exec_command", "arguments": json.dumps(arguments)}
    elif isinstance(reply, Code):
        item = {"type": "custom_tool_call", "call_id": key, "name": "exec", "input": reply.source}
    elif isinstance(reply, Patch):
        patch = f"*** Begin Patch\n{reply.body}*** End Patch\n"
        item = {"type": "custom_tool_call", "call_id": key, "name": "apply_patch", "input": patch}
    else:
        item = {"type": "message", "role": "assistant", "id": key, "content": [{"type": "output_text", "text": reply}]}
    usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
    return [
        {"type": "response.created", "response": {"id": key}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": key, "usage": usage}},
    ]
