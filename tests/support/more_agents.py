"""Run the real Gemini CLI, Copilot CLI and OpenCode against a scripted model: no account, no network.

`scripts/setup-agents` installs them. Scripts and results are those of `rig`. A `Tool` step takes the agent's own tool
name and input keys. The folder is trusted and every tool is allowed. To test trust itself, put
`GEMINI_CLI_TRUST_WORKSPACE=""` or `COPILOT_ALLOW_ALL="1"` in `env`. A `model` whose name starts with "gpt-5" is offered
`apply_patch` in place of the write and edit tools.
"""

from __future__ import annotations

import json
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.rig import (
    Json,
    Reply,
    Run,
    Shell,
    Step,
    Tool,
    Write,
    _claude_events,
    _model,
    _run,
    _text,
    run_claude,
    run_codex,
)

INSTALLED = Path(__file__).parents[2] / ".tools/agents"


def run_gemini(
    cwd: Path, env: Mapping[str, str], script: Sequence[Step], *args: str, prompt: str = "go", resume: bool = False
) -> Run:
    args = (*args, "--resume", "latest") if resume else args
    sign_in_to_gemini(Path(env["HOME"]))
    trust = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}  # --skip-trust would leave the project's hooks out
    with _gemini_model(script) as (url, requests):
        output = _run(
            [_program("gemini"), "-m", "gemini-2.5-pro", "-p", prompt, "--yolo", *args],
            cwd,
            {**trust, **_with_node(env), "GEMINI_API_KEY": "test-key", "GOOGLE_GEMINI_BASE_URL": url},
        )
    parts = [part for content in (requests[-1]["contents"] if requests else []) for part in content["parts"]]
    responses = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
    return Run(requests, [response.get("output", response.get("error", "")) for response in responses], output)


def sign_in_to_gemini(home: Path) -> None:
    """It needs these in the user's own settings. A test that compares that file calls this before `init`."""
    path = home / ".gemini/settings.json"
    path.parent.mkdir(exist_ok=True)
    if path.exists() and "gemini-api-key" in path.read_text():
        return
    settings = json.loads(path.read_text()) if path.exists() else {}
    settings.setdefault("security", {})["auth"] = {"selectedType": "gemini-api-key"}
    settings["privacy"] = {"usageStatisticsEnabled": False}
    path.write_text(json.dumps(settings, indent=2) + "\n")


def run_copilot(
    cwd: Path,
    env: Mapping[str, str],
    script: Sequence[Step],
    *args: str,
    prompt: str = "go",
    resume: bool = False,
    model: str = "claude-sonnet-4.5",
) -> Run:
    def render(reply: Reply) -> list[Json]:
        if isinstance(reply, Shell):
            reply = Tool("bash", {"command": reply.command, "description": "run"})
        elif isinstance(reply, Write):
            reply = Tool("create", {"path": str(reply.path), "file_text": reply.text})
        return _claude_events(reply)

    args = (*args, "--continue") if resume else args
    with _model(script, render) as (url, requests):
        output = _run(
            [_program("copilot"), "-p", prompt, "--allow-all", *args],
            cwd,
            {
                "COPILOT_ALLOW_ALL": "true",  # trusts the repository; --trust-folder does not from a subdirectory
                **_with_node(env),
                "XDG_CACHE_HOME": str(INSTALLED / "cache"),  # or else it unpacks itself in each new home
                "COPILOT_MODEL": model,
                "COPILOT_OFFLINE": "true",
                "COPILOT_PROVIDER_TYPE": "anthropic",
                "COPILOT_PROVIDER_BASE_URL": url,
                "COPILOT_PROVIDER_API_KEY": "test-key",
            },
        )
    return Run(requests, _results(requests), output)


def run_opencode(
    cwd: Path,
    env: Mapping[str, str],
    script: Sequence[Step],
    *args: str,
    prompt: str = "go",
    resume: bool = False,
    model: str = "mock",
) -> Run:
    args = (*args, "--continue") if resume else args
    with opencode_command(cwd, env, script, model) as (argv, env, requests):
        output = _run([*argv, "run", prompt, "--auto", *args], cwd, env)
    return Run(requests, _results(requests), output)


@contextmanager
def opencode_command(
    cwd: Path, env: Mapping[str, str], script: Sequence[Step], model: str = "mock"
) -> Iterator[tuple[list[str], Mapping[str, str], list[Json]]]:
    """Its arguments and environment, and the list that collects its requests to the scripted model."""

    def render(reply: Reply) -> list[Json]:
        if isinstance(reply, Shell):
            reply = Tool("bash", {"command": reply.command} | ({"workdir": reply.workdir} if reply.workdir else {}))
        elif isinstance(reply, Write):
            reply = Tool("write", {"filePath": str(reply.path), "content": reply.text})
        return _claude_events(reply)

    with _model(script, render) as (url, requests):
        provider = {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": url, "apiKey": "test-key"},
            "models": {model: {}},
        }
        config = {"provider": {"mock": provider}, "model": f"mock/{model}", "enabled_providers": ["mock"]}
        own = {
            "PWD": str(cwd),
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",  # so that its attempt to install its own plugin package fails at once
        }
        yield [_program("opencode")], {**env, **own}, requests


RUNNERS = {
    "claude": run_claude,
    "codex": run_codex,
    "gemini": run_gemini,
    "copilot": run_copilot,
    "opencode": run_opencode,
}
"""Each takes a directory, an environment and a script, and also `prompt` and `resume`."""


def _program(name: str) -> str:
    path = INSTALLED / "node_modules/.bin" / name
    assert path.exists(), "run scripts/setup-agents"
    return str(path)


def _with_node(env: Mapping[str, str]) -> dict[str, str]:
    """A test's own PATH has only the system's folders, and Node may be somewhere else."""
    node = shutil.which("node")
    assert node, "Gemini CLI and Copilot CLI need Node"
    return {**env, "PATH": f"{env['PATH']}:{Path(node).parent}"}


def _results(requests: list[Json]) -> list[str]:
    messages = requests[-1]["messages"] if requests else []
    blocks = [b for m in messages if isinstance(m["content"], list) for b in m["content"]]
    return [_text(b["content"]) for b in blocks if b["type"] == "tool_result"]


@contextmanager
def _gemini_model(script: Sequence[Step]) -> Iterator[tuple[str, list[Json]]]:
    steps = iter(script)
    requests: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            streamed = "streamGenerateContent" in self.path
            step: Step = "{}"  # a request that is not streamed is housekeeping, such as a loop check
            if streamed:
                requests.append(request)
                step = next(steps, "done")
            content = {"role": "model", "parts": [_gemini_part(step() if callable(step) else step)]}
            usage = {"promptTokenCount": 10, "candidatesTokenCount": 1, "totalTokenCount": 11}
            reply = json.dumps({"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage})
            body = (f"data: {reply}\n\n" if streamed else reply).encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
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


def _gemini_part(reply: Reply) -> Json:
    if isinstance(reply, Shell):
        reply = Tool(
            "run_shell_command", {"command": reply.command} | ({"dir_path": reply.workdir} if reply.workdir else {})
        )
    elif isinstance(reply, Write):
        reply = Tool("write_file", {"file_path": str(reply.path), "content": reply.text})
    return {"functionCall": {"name": reply.name, "args": reply.input}} if isinstance(reply, Tool) else {"text": reply}
