"""How each agent reads one hook's reply, and merges several. No I/O. The conformance test holds this to both."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from hookline.agents.hookjson.agents import JSON_AGENTS
from hookline.agents.hookjson.events import JsonEventSpec
from hookline.agents.hookjson.protocol import JsonAgent
from hookline.agents.hookjson.simulator import schema
from hookline.agents.outcomes import Outcome, Problem, Reply, joined
from hookline.model.answer import Decision

Json = dict[str, Any]

_REASON_GOES_TO_MODEL = ("call", "feedback", "replace", "continue")
_STRICT: tuple[Decision, ...] = ("block", "ask")
_PASS: Decision = "pass"
_PERMISSIONS: dict[object, Decision] = {"deny": "block", "defer": "block", "ask": "ask"}
_MEANT_AS_JSON = r'\{\s*"(?:hookSpecificOutput|decision|continue|systemMessage|permissionDecision|additionalContext)"'
# Other keys that Claude Code does not know are taken for the author's own notes.
_MEANT_TO_ACT = r"(?i)decision|context|permission|updated|watch|block|deny|allow|specific|behavior|system_?message"
_PREVIEW = 2000


def outcome(agent: str, event: str, *replies: Reply | tuple[int, str, str]) -> Outcome:
    """What the agent does when its hooks reply so: each with an exit status, stdout and stderr."""
    return merge(agent, event, [read_reply(agent, event, Reply(*reply)) for reply in replies])


def read_reply(agent: str, event: str, reply: Reply) -> Outcome:
    host = JSON_AGENTS[agent]
    spec = host.spec(event)
    if reply.timed_out:
        late = Problem("hook-timeout", "It timed out, so its output is dropped.")
        return _failure(host, spec, reply._replace(fail_closed=reply.fail_closed or event == "PreModelSwitch"), late)
    result = (_read_as_codex if agent == "codex" else _read_as_claude)(host, spec, reply)
    if reply.background and result.decision != "pass":
        lost = Problem("cannot-block", "It runs in the background, so its decision is ignored.")
        return Outcome(problems=(*result.problems, lost))
    return result


def merge(agent: str, event: str, outcomes: Sequence[Outcome]) -> Outcome:
    """The outcomes are in the order in which the hooks finish for Claude Code, and are configured for Codex."""
    if len(outcomes) == 1:
        return outcomes[0]
    effect = JSON_AGENTS[agent].spec(event).effect
    halts = any(each.halts for each in outcomes)
    decision = next((strictest for strictest in _STRICT if any(o.decision == strictest for o in outcomes)), _PASS)
    reasons = [each.reason for each in outcomes if each.decision == decision and each.reason]
    if halts and effect == "continue":
        decision, reasons = "pass", []
    elif effect == "call":
        reasons = reasons[:1] if agent == "codex" else reasons[-1:]
    rewrites = [each.rewrite for each in outcomes if each.rewrite is not None]
    clash = Problem("rewrite-conflict", "Several hooks rewrite the input. Only the last to finish counts.")
    return Outcome(
        decision=decision,
        reason=joined(*reasons),
        model=joined(*(each.model.removeprefix("" if each.reason in reasons else each.reason) for each in outcomes)),
        person=joined(*(each.person for each in outcomes)),
        problems=(*(problem for each in outcomes for problem in each.problems), *[clash] * (len(rewrites) > 1)),
        failed=any(each.failed for each in outcomes),
        approves=decision == "pass" and any(each.approves for each in outcomes),
        halts=halts,
        rewrite=rewrites[-1] if rewrites and decision != "block" else None,
    )


def _read_as_claude(agent: JsonAgent, spec: JsonEventSpec, reply: Reply) -> Outcome:
    text = reply.stdout.strip().removeprefix("\ufeff")
    if spec.name == "WorktreeCreate":
        none = Problem("worktree-hook", "It must create the worktree and print its path, or no worktree is made.")
        return Outcome() if text and not reply.status else Outcome("block", problems=(none,), failed=True)
    output, broken = _parse(agent, spec, text) if text.startswith("{") and text.endswith("}") else (None, None)
    if reply.status == 2:
        return _exit_2(agent, spec, reply, output or {})
    if output is not None:
        return _apply(agent, spec, output)
    if broken or reply.status:
        return _failure(agent, spec, reply, broken or _crash(reply))
    return _plain(agent, spec, reply)


def _read_as_codex(agent: JsonAgent, spec: JsonEventSpec, reply: Reply) -> Outcome:
    text = reply.stdout.strip()
    if reply.status == 2 and spec.effect and spec.refusal != "halt":
        if reply.stderr.strip():
            return _decided(spec, "block", reply.stderr)
        silent = Problem("block-without-reason", "Codex ignores exit status 2 when stderr is empty.")
        return _failure(agent, spec, reply, silent)
    if reply.status:
        return _failure(agent, spec, reply, _no_block(spec) if reply.status == 2 else _crash(reply))
    if text.startswith(("{", "[")) or (text and spec.effect == "continue"):
        output, broken = _parse(agent, spec, text)
        return _failure(agent, spec, reply, broken) if broken else _apply(agent, spec, output or {})
    return _plain(agent, spec, reply)


def _parse(agent: JsonAgent, spec: JsonEventSpec, text: str) -> tuple[Json | None, Problem | None]:
    try:
        output = json.loads(text)
    except (ValueError, RecursionError):
        output = None
    faults = schema.rejections(agent, spec, output) if isinstance(output, dict) else ["it is not one JSON object"]
    if said := "; ".join(faults):
        return None, Problem("output-rejected", f"{agent.title} drops the whole output: {said}.")
    return output, None


def _apply(agent: JsonAgent, spec: JsonEventSpec, output: Json) -> Outcome:
    """The effect of JSON that the agent accepts."""
    own = _object(output, "hookSpecificOutput")
    own = {key: value for key, value in own.items() if key in spec.outputs.split()}
    decision, reason = _decision(spec, output, own)
    context, stopped = own.get("additionalContext") or "", output.get("continue") is False
    halts = stopped and spec.halts
    if spec.effect == "continue" and (halts or context):
        decision, reason = ("pass", "") if halts else ("block", joined(reason, context))
    elif stopped and spec.effect in ("prompt", "replace", "action") and (halts or agent.name == "codex"):
        decision, reason = "block", reason or output.get("stopReason") or ""
    base = _decided(spec, decision, reason)
    kept, cut = _capped(agent, context if spec.takes_context and (spec.effect, decision) != ("prompt", "block") else "")
    granted = _object(own, "decision").get("behavior") == "allow"
    allowed = own.get("permissionDecision") == "allow" or output.get("decision") == "approve"
    return base._replace(
        model=joined(base.model, kept),
        person=joined(
            base.person,
            (output.get("systemMessage") or "") * spec.shows_message,
            (output.get("stopReason") or "") * (halts and decision == "pass"),
        ),
        problems=(*_dropped(agent, spec, output, decision), *cut),
        approves=decision == "pass" and (granted or (allowed and spec.can_ask)),
        halts=halts or base.halts,
        rewrite=own.get("updatedInput") if decision != "block" else None,
    )


def _object(fields: Json, key: str) -> Json:
    """Empty where the value is unset, or is the doctor's stand-in for an unknown one."""
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def _decision(spec: JsonEventSpec, top: Json, own: Json) -> tuple[Decision, str]:
    if permission := own.get("permissionDecision"):
        return _PERMISSIONS.get(permission, "pass"), own.get("permissionDecisionReason") or top.get("reason") or ""
    if spec.refusal == "behavior":
        request = _object(own, "decision")
        return "block" if request.get("behavior") == "deny" else "pass", str(request.get("message") or "")
    if own.get("action") in ("decline", "cancel") or (
        top.get("decision") == "block" and spec.effect and spec.refusal != "exit"
    ):
        return "block", top.get("reason") or ""
    return "pass", ""


def _dropped(agent: JsonAgent, spec: JsonEventSpec, output: Json, decision: Decision) -> Iterator[Problem]:
    """The parts of accepted JSON that do nothing."""
    for key, message in schema.strays(agent, spec, output):
        if re.search(_MEANT_TO_ACT, key) and not (decision != "pass" and "ontext" not in key):
            yield Problem("output-ignored", f"{agent.title} ignores part of the output: {message}.")
    own = _object(output, "hookSpecificOutput")
    says_something = re.search(r"false|block|den[yi]|\w \w", json.dumps(list(output.values())))
    if says_something and output.keys().isdisjoint(schema.top_level(agent, spec).keys() - {"reason"}):
        if not any(re.search(_MEANT_TO_ACT, key) for key in output):
            yield Problem("output-ignored", f"{agent.title} acts on none of the output's keys: {', '.join(output)}.")
    elif output.get("decision") == "block" and decision == "pass" and output.get("continue") is not False:
        yield _no_block(spec, 'a top-level "decision"')
    if output.get("continue") is False and spec.name == "PreToolUse" and decision == "pass":
        yield Problem("cannot-block", '"continue": false ends the turn only after the tool has run.')
    if own.get("additionalContext") and "additionalContext" in spec.outputs and not (spec.takes_context or spec.effect):
        yield Problem("output-ignored", f"On {spec.name}, additionalContext never reaches the model.")
    if output.get("decision") == "block" == decision and spec.effect == "continue" and not output.get("reason"):
        yield Problem("block-without-reason", 'With no "reason", the model goes on and is not told why.')


def _exit_2(agent: JsonAgent, spec: JsonEventSpec, reply: Reply, output: Json) -> Outcome:
    base = _apply(agent, spec, output)
    if base.decision == "block":
        return base
    if not spec.effect or spec.refusal == "behavior":
        return base._replace(
            person=joined(base.person, reply.stderr * spec.shows_message), problems=(_no_block(spec),), failed=True
        )
    blocked = _decided(spec, "block", reply.stderr)
    silent = Problem("block-without-reason", "It blocks with nothing on stderr, so nobody is told why.")
    return blocked._replace(
        model=joined(blocked.model, base.model * (spec.effect != "prompt")),
        person=joined(blocked.person, base.person * (base.decision == "pass")),
        problems=() if reply.stderr.strip() or spec.effect == "action" else (silent,),
    )


def _plain(agent: JsonAgent, spec: JsonEventSpec, reply: Reply) -> Outcome:
    kept, problems = _capped(agent, reply.stdout.strip() * spec.plain)
    if re.search(_MEANT_AS_JSON, reply.stdout):
        spoilt = "Its JSON is cut short or has other text around it, so the agent takes it all for plain text."
        problems = (Problem("output-mixed", spoilt), *problems)
    return Outcome(model=kept, problems=problems)


def _decided(spec: JsonEventSpec, decision: Decision, reason: str) -> Outcome:
    reason = "" if decision == "pass" else reason.strip()
    to_model = decision == "block" and spec.effect in _REASON_GOES_TO_MODEL
    halts = decision == "block" and spec.effect == "turn"
    return Outcome(decision, reason, reason * to_model, reason * (spec.name != "ConfigChange"), halts=halts)


def _failure(agent: JsonAgent, spec: JsonEventSpec, reply: Reply, problem: Problem) -> Outcome:
    notice = f"{spec.name} hook failed"
    if agent.name == "claude":
        notice = ": ".join(filter(None, (notice, reply.stderr.strip().partition("\n")[0])))
    exempt = agent.name == "claude" and (spec.effect == "continue" or spec.name == "TaskCompleted")
    if reply.fail_closed and spec.effect and not exempt:
        return _decided(spec, "block", notice)._replace(problems=(problem,), failed=True)
    return Outcome(person=notice * spec.shows_message, problems=(problem,), failed=True)


def _crash(reply: Reply) -> Problem:
    last = reply.stderr.strip().rpartition("\n")[2][:200]
    said = f" ({last})" if last else ""
    return Problem("hook-fails", f"It exits with status {reply.status}{said}. That is a failure, and not a block.")


def _no_block(spec: JsonEventSpec, means: str = "exit status 2") -> Problem:
    return Problem("cannot-block", f"On {spec.name}, {means} blocks nothing.")


def _capped(agent: JsonAgent, context: str) -> tuple[str, tuple[Problem, ...]]:
    limit, encoding = agent.text_cap
    if len(context.encode(encoding, "replace")) <= limit:
        return context, ()
    message = f"Its context has {len(context):,} characters, over {agent.title}'s limit. The model gets only a part."
    return f"{context[:_PREVIEW]}\n[...]", (Problem("context-too-long", message),)
