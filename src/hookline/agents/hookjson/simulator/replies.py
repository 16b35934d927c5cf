"""How an agent reads one hook's reply, and merges several. No I/O. The conformance test checks it against the agents.

A reply is read in two steps. First each agent, in its own `interpret`, chooses by the exit status and the output
whether it is a failure, a block, JSON or plain text. Then the methods here work out what the model and the user see.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from hookline.agents.hookjson.events import JsonEventSpec
from hookline.agents.hookjson.simulator.schema import OutputSchema
from hookline.agents.outcomes import Outcome, Problem, Reply, joined
from hookline.model.answer import Decision

Json = dict[str, Any]

_REASON_GOES_TO_MODEL = ("call", "feedback", "replace", "continue")
_STRICTEST_LAST = ("pass", "ask", "block")
_PERMISSIONS: dict[object, Decision] = {"deny": "block", "defer": "block", "ask": "ask"}
_MEANT_AS_JSON = r'\{\s*"(?:hookSpecificOutput|decision|continue|systemMessage|permissionDecision|additionalContext)"'
# Other unknown keys are taken for the author's own notes.
_MEANT_TO_ACT = r"(?i)decision|context|permission|updated|watch|block|deny|allow|specific|behavior|system_?message"
_PREVIEW = 2000


class ReplyReader(ABC):
    first_denial_wins: bool
    """Of several hooks that deny a call, the model hears the first or the last."""
    blocks_without_halting: bool
    """Whether `continue: false` blocks a prompt, a result or an action even where it does not end the turn."""
    silent_blocks: tuple[str, ...] = ()
    """The events on which the user does not see the reason for a block."""

    def __init__(self, schema: OutputSchema) -> None:
        self.schema = schema
        self.agent = schema.agent

    @abstractmethod
    def interpret(self, spec: JsonEventSpec, reply: Reply) -> Outcome:
        """The reply of a hook that ended in time."""

    def failure_notice(self, spec: JsonEventSpec, reply: Reply) -> str:
        return f"{spec.name} hook failed"

    def failure_blocks(self, spec: JsonEventSpec, reply: Reply) -> bool:
        return reply.fail_closed and bool(spec.effect)

    def read(self, event: str, reply: Reply) -> Outcome:
        spec = self.agent.spec(event)
        if reply.timed_out:
            return self.failure(spec, reply, Problem("hook-timeout", "It timed out, so its output is dropped."))
        result = self.interpret(spec, reply)
        if reply.background and result.decision != "pass":
            lost = Problem("cannot-block", "It runs in the background, so its decision is ignored.")
            return Outcome(problems=(*result.problems, lost))
        return result

    def merge(self, event: str, outcomes: Sequence[Outcome]) -> Outcome:
        if len(outcomes) == 1:
            return outcomes[0]
        decision, reasons = self._winner(self.agent.spec(event), outcomes)
        problems = [problem for each in outcomes for problem in each.problems]
        rewrites = [each.rewrite for each in outcomes if each.rewrite is not None]
        if len(rewrites) > 1:
            message = "Several hooks rewrite the input. Only the last to finish counts."
            problems.append(Problem("rewrite-conflict", message))
        # The model gets every hook's context, but not the reasons that lost.
        heard = [each.model if each.reason in reasons else each.model.removeprefix(each.reason) for each in outcomes]
        return Outcome(
            decision=decision,
            reason=joined(*reasons),
            model=joined(*heard),
            person=joined(*(each.person for each in outcomes)),
            problems=tuple(problems),
            failed=any(each.failed for each in outcomes),
            approves=decision == "pass" and any(each.approves for each in outcomes),
            halts=any(each.halts for each in outcomes),
            rewrite=rewrites[-1] if rewrites and decision != "block" else None,
        )

    def _winner(self, spec: JsonEventSpec, outcomes: Sequence[Outcome]) -> tuple[Decision, list[str]]:
        if not outcomes or (spec.effect == "continue" and any(each.halts for each in outcomes)):
            return "pass", []
        decision = max(outcomes, key=lambda each: _STRICTEST_LAST.index(each.decision)).decision
        reasons = [each.reason for each in outcomes if each.decision == decision and each.reason]
        if spec.effect == "call":
            reasons = reasons[:1] if self.first_denial_wins else reasons[-1:]
        return decision, reasons

    def parse(self, spec: JsonEventSpec, text: str) -> tuple[Json | None, Problem | None]:
        """The output, or why the agent rejects it."""
        try:
            output = json.loads(text)
        except (ValueError, RecursionError):
            output = None
        faults = self.schema.rejections(spec, output) if isinstance(output, dict) else ["it is not one JSON object"]
        if said := "; ".join(faults):
            return None, Problem("output-rejected", f"{self.agent.title} drops the whole output: {said}.")
        return output, None

    def accepted(self, spec: JsonEventSpec, output: Json) -> Outcome:
        """The effect of JSON that the agent accepts."""
        specific = _object(output, "hookSpecificOutput")
        own = {key: value for key, value in specific.items() if key in spec.outputs.split()}
        halts = output.get("continue") is False and spec.halts
        decision, reason = self._final_decision(spec, output, own)
        base = self.decided(spec, decision, reason)
        context, cut = "", tuple[Problem, ...]()
        if spec.takes_context and (spec.effect, decision) != ("prompt", "block"):
            context, cut = self._capped(_text(own, "additionalContext"))
        message = _text(output, "systemMessage") if spec.shows_message else ""
        why_halted = _text(output, "stopReason") if halts and decision == "pass" else ""
        return base._replace(
            model=joined(base.model, context),
            person=joined(base.person, message, why_halted),
            problems=(*self._unread_keys(spec, output, decision), *_without_effect(spec, output, decision), *cut),
            approves=decision == "pass" and _approves(spec, output, own),
            halts=halts or base.halts,
            rewrite=own.get("updatedInput") if decision != "block" else None,
        )

    def _final_decision(self, spec: JsonEventSpec, output: Json, own: Json) -> tuple[Decision, str]:
        """Context and `continue: false` can change the decision that the hook stated."""
        decision, reason = _stated_decision(spec, output, own)
        context, stopped = _text(own, "additionalContext"), output.get("continue") is False
        if spec.effect == "continue" and stopped and spec.halts:
            return "pass", ""
        if spec.effect == "continue" and context:
            return "block", joined(reason, context)
        if stopped and spec.effect in ("prompt", "replace", "action") and (spec.halts or self.blocks_without_halting):
            return "block", reason or _text(output, "stopReason")
        return decision, reason

    def _unread_keys(self, spec: JsonEventSpec, output: Json, decision: Decision) -> Iterator[Problem]:
        title = self.agent.title
        for key, message in self.schema.strays(spec, output):
            # Once the hook has decided, only lost context still matters.
            if re.search(_MEANT_TO_ACT, key) and (decision == "pass" or "ontext" in key):
                yield Problem("output-ignored", f"{title} ignores part of the output: {message}.")
        says_something = re.search(r"false|block|den[yi]|\w \w", json.dumps(list(output.values())))
        if says_something and output.keys().isdisjoint(self.schema.top_level(spec).keys() - {"reason"}):
            if not any(re.search(_MEANT_TO_ACT, key) for key in output):
                yield Problem("output-ignored", f"{title} acts on none of the output's keys: {', '.join(output)}.")
        elif output.get("decision") == "block" and decision == "pass" and output.get("continue") is not False:
            yield no_block(spec, 'a top-level "decision"')

    def plain(self, spec: JsonEventSpec, reply: Reply) -> Outcome:
        """The effect of output that is not JSON."""
        kept, problems = self._capped(reply.stdout.strip() if spec.plain else "")
        if re.search(_MEANT_AS_JSON, reply.stdout):
            message = "Its JSON is cut short or has other text around it, so the agent takes it all for plain text."
            problems = (Problem("output-mixed", message), *problems)
        return Outcome(model=kept, problems=problems)

    def decided(self, spec: JsonEventSpec, decision: Decision, reason: str) -> Outcome:
        reason = "" if decision == "pass" else reason.strip()
        return Outcome(
            decision,
            reason,
            model=reason if decision == "block" and spec.effect in _REASON_GOES_TO_MODEL else "",
            person="" if spec.name in self.silent_blocks else reason,
            halts=decision == "block" and spec.effect == "turn",
        )

    def failure(self, spec: JsonEventSpec, reply: Reply, problem: Problem) -> Outcome:
        notice = self.failure_notice(spec, reply)
        if self.failure_blocks(spec, reply):
            return self.decided(spec, "block", notice)._replace(problems=(problem,), failed=True)
        return Outcome(person=notice if spec.shows_message else "", problems=(problem,), failed=True)

    def _capped(self, context: str) -> tuple[str, tuple[Problem, ...]]:
        limit, encoding = self.agent.text_cap
        if len(context.encode(encoding, "replace")) <= limit:
            return context, ()
        message = (
            f"Its context has {len(context):,} characters, over {self.agent.title}'s limit. The model gets only a part."
        )
        return f"{context[:_PREVIEW]}\n[...]", (Problem("context-too-long", message),)


def crash(reply: Reply) -> Problem:
    last = reply.stderr.strip().rpartition("\n")[2][:200]
    said = f" ({last})" if last else ""
    return Problem("hook-fails", f"It exits with status {reply.status}{said}. That is a failure, and not a block.")


def no_block(spec: JsonEventSpec, means: str = "exit status 2") -> Problem:
    return Problem("cannot-block", f"On {spec.name}, {means} blocks nothing.")


def _object(fields: Json, key: str) -> Json:
    """Empty where the value is unset, or is the doctor's stand-in for an unknown one."""
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def _text(fields: Json, key: str) -> str:
    return str(fields.get(key) or "")


def _stated_decision(spec: JsonEventSpec, top: Json, own: Json) -> tuple[Decision, str]:
    if permission := own.get("permissionDecision"):
        return _PERMISSIONS.get(permission, "pass"), _text(own, "permissionDecisionReason") or _text(top, "reason")
    if spec.refusal == "behavior":
        request = _object(own, "decision")
        return "block" if request.get("behavior") == "deny" else "pass", _text(request, "message")
    declines = own.get("action") in ("decline", "cancel")
    if declines or (top.get("decision") == "block" and spec.effect and spec.refusal != "exit"):
        return "block", _text(top, "reason")
    return "pass", ""


def _approves(spec: JsonEventSpec, top: Json, own: Json) -> bool:
    if _object(own, "decision").get("behavior") == "allow":
        return True
    return spec.can_ask and (own.get("permissionDecision") == "allow" or top.get("decision") == "approve")


def _without_effect(spec: JsonEventSpec, output: Json, decision: Decision) -> Iterator[Problem]:
    """Keys that the agent reads, but that do not do what the author expects."""
    has_context = _object(output, "hookSpecificOutput").get("additionalContext")
    if output.get("continue") is False and spec.name == "PreToolUse" and decision == "pass":
        yield Problem("cannot-block", '"continue": false ends the turn only after the tool has run.')
    if has_context and "additionalContext" in spec.outputs and not (spec.takes_context or spec.effect):
        yield Problem("output-ignored", f"On {spec.name}, additionalContext never reaches the model.")
    if output.get("decision") == "block" == decision and spec.effect == "continue" and not output.get("reason"):
        yield Problem("block-without-reason", 'With no "reason", the model goes on and is not told why.')
