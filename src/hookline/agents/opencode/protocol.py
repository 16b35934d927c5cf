"""OpenCode as an `Agent`: what the plugin sends, and what it is told to do.

Every payload has the `directory` in which OpenCode was started, the `session`, and its `lineage`: its own id and then
those of the sessions above it. A hook's two arguments are `input` and `output`, as OpenCode gave them.

An answer may have `block` (throw this), `context` (for the model), `message` (for the user), `result` (in place of a
call's output) and `prompt` (start a new turn with this).
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hookline.agents.base import Agent, AgentFiles, BadPayload, Output, spec_of
from hookline.agents.hookjson import results
from hookline.agents.hookjson.payload import Fields, decode, directory, objects, text
from hookline.agents.opencode.events import EVENTS, IN_SUBAGENT
from hookline.agents.opencode.files import opencode_files
from hookline.agents.opencode.tools import ALIASES, neutral_call
from hookline.model.answer import Answer
from hookline.model.event import EventKind, HookEvent
from hookline.model.tools import ShellCall, ToolCall
from hookline.text import fit, visible

if TYPE_CHECKING:
    from hookline.agents.installing import Installer

_MOST_BYTES = 10_000
"""OpenCode does not shorten what a plugin adds, so one long failure could fill the model's context."""
_NOT_SENT_BACK = "hookline cannot send the agent back to work under `opencode run`. Still failing:"


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    events = EVENTS
    shell_tools = ("bash",)
    file_tools = ("edit", "write", "apply_patch", "read", "grep", "glob")
    tool_aliases = ALIASES
    variables = ("XDG_CONFIG_HOME", "XDG_DATA_HOME")
    shell_markers = ("OPENCODE",)
    called_everywhere = True

    def parse(self, event: str, payload: bytes, variables: Mapping[str, str]) -> HookEvent:
        raw = decode(payload)
        began_in = directory({"cwd": raw.get("directory")}, variables.get("PWD", "/"))
        own, lineage = text(raw, "session"), _texts(raw, "lineage")
        session = lineage[-1] if lineage else own
        subagent = own if own != session else ""
        if subagent:
            event = IN_SUBAGENT.get(event, event)
        elif event == "session.idle":
            event = _how_the_turn_ended(_object(raw, "turn"))
        common = HookEvent(
            agent=self.name,
            spec=spec_of(self, event),
            cwd=began_in,
            session=session,
            subagent=subagent,
            project_dir=began_in,
            raw=raw,
            holds_prompt="parts" in _object(raw, "output"),
        )
        return _with_call(common) if common.spec.has_tool else _with_turn(common)

    def render(self, event: HookEvent, answer: Answer) -> Output:
        spec = event.spec
        reason = "" if answer.decision == "pass" else answer.reason.strip() or "hookline stopped this."
        said: dict[str, list[str]] = {"context": [], "message": [], "block": [], "prompt": []}
        if reason and spec.block_resumes and event.raw.get("unattended"):
            said["message"].append(f"{_NOT_SENT_BACK}\n{reason}")
        elif spec.can_block:
            said["prompt" if spec.block_resumes else "block"].append(reason)
            # OpenCode shows the user neither a prompt that a plugin sent, nor why a prompt was dropped.
            said["message"].append("" if event.before_call else reason)
        else:
            said["context" if spec.takes_context else "message"].append(reason)
        if spec.takes_context:
            said["context"].append(answer.context)
        said["message"].append(answer.message)

        reply: dict[str, Any] = {key: joined for key, texts in said.items() if (joined := _joined(texts))}
        if answer.output is not None and spec.replaces_output:
            reply["result"] = results.with_texts(
                _result(event.raw), dict(zip(event.output, answer.output, strict=True))
            )
        return Output(json.dumps(reply, separators=(",", ":")) if reply else "")

    def files(self, home: str, variables: Mapping[str, str]) -> AgentFiles:
        return opencode_files(home, variables)

    def loaded_instructions(self, event: HookEvent, variables: Mapping[str, str]) -> Sequence[Mapping[str, Any]]:
        return ()

    def installer(self) -> "Installer":
        from hookline.agents.opencode.install import OpenCodeInstaller

        return OpenCodeInstaller()

    def inspector(self) -> None:
        return None


def _how_the_turn_ended(turn: Fields) -> str:
    """OpenCode is idle after an error too, and after the user stopped it. It must not be sent back to work then."""
    error = text(turn, "error")
    if error == "MessageAbortedError":
        return "session.interrupt"
    if text(turn, "finish") not in ("", "tool-calls", "error"):
        return "session.idle"
    return "session.error" if error else "session.interrupt"


def _with_turn(event: HookEvent) -> HookEvent:
    raw = event.raw
    if event.kind is EventKind.PROMPT:
        # A session whose parent could not be looked up may be a subagent.
        typed = _typed_parts(_object(raw, "output")) if raw.get("lineage") else []
        prompt = "\n".join(filter(None, (text(part, "text") for part in typed)))
        return replace(event, prompt=prompt if typed else None, internal=not typed)
    if event.kind in (EventKind.STOP, EventKind.SUBAGENT_STOP):
        was_typed = bool(_typed_parts(_object(raw, "prompt")))
        return replace(event, reply=text(_object(raw, "turn"), "reply"), after_block=not was_typed)
    if event.kind is EventKind.PERMISSION_REQUEST and not raw.get("unattended"):
        return replace(event, waiting="question")
    return event


def _typed_parts(prompt: Fields) -> list[Fields]:
    """What OpenCode or a plugin adds to a prompt is marked as synthetic."""
    return [part for part in objects(prompt, "parts") if not part.get("synthetic")]


def _with_call(event: HookEvent) -> HookEvent:
    raw = event.raw
    output, state = _object(raw, "output"), _object(_object(raw, "part"), "state")
    about = _object(raw, "part") or _object(raw, "input")
    arguments = _object(output, "args") or _object(about, "args") or _object(state, "input")
    name = text(about, "tool")
    if not name:
        raise BadPayload("the agent's payload names no tool")
    plain = ToolCall(name=name, id=text(about, "callID"), aliases=ALIASES.get(name, ()), arguments=arguments)
    call = neutral_call(plain, event.cwd, _texts(raw, "servers"))
    if isinstance(call, ShellCall):
        event = replace(event, cwd=directory({"cwd": arguments.get("workdir")}, event.cwd))
    elif name == "bash" and event.before_call:
        raise BadPayload("the agent's payload has no command")
    if event.before_call:
        return replace(event, call=call)
    # A command that was killed has the exit status null.
    failed = bool(state) or _object(output, "metadata").get("exit", 0) != 0 or output.get("isError") is True
    return replace(event, call=call, failed=failed, output=results.texts(_result(raw)))


def _result(raw: Fields) -> Fields:
    """What the model reads of a call's result, under the key that `results` looks for."""
    output = _object(raw, "output")
    read = {key: output[key] for key in ("output", "content", "structuredContent") if key in output}
    return {"tool_response": read or _object(_object(raw, "part"), "state").get("error")}


def _object(fields: Fields, key: str) -> Fields:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def _texts(fields: Fields, key: str) -> list[str]:
    value = fields.get(key)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _joined(texts: list[str]) -> str:
    return fit(visible("\n\n".join(filter(None, texts)).replace("\r\n", "\n")), _MOST_BYTES)
