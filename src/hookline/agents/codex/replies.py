"""How Codex reads a hook's reply. It rejects the whole output for one key that it does not know."""

from collections.abc import Iterator, Mapping
from typing import Any

from hookline.agents.hookjson.events import JsonEventSpec
from hookline.agents.hookjson.simulator.replies import ReplyReader, crash, no_block
from hookline.agents.hookjson.simulator.schema import OutputSchema, Shape
from hookline.agents.outcomes import Outcome, Problem, Reply


class CodexReplies(ReplyReader):
    first_denial_wins = True
    blocks_without_halting = True

    def interpret(self, spec: JsonEventSpec, reply: Reply) -> Outcome:
        text = reply.stdout.strip()
        if reply.status == 2 and spec.effect and spec.refusal != "halt":
            if reply.stderr.strip():
                return self.decided(spec, "block", reply.stderr)
            silent = Problem("block-without-reason", "Codex ignores exit status 2 when stderr is empty.")
            return self.failure(spec, reply, silent)
        if reply.status:
            return self.failure(spec, reply, no_block(spec) if reply.status == 2 else crash(reply))
        if text.startswith(("{", "[")) or (text and spec.effect == "continue"):
            output, broken = self.parse(spec, text)
            return self.failure(spec, reply, broken) if broken else self.accepted(spec, output or {})
        return self.plain(spec, reply)


class CodexSchema(OutputSchema):
    null_is_unset = True

    def top_level(self, spec: JsonEventSpec) -> dict[str, Shape]:
        unread = [] if spec.outputs else ["hookSpecificOutput"]
        if spec.refusal not in ("permission", "decision") and spec.effect != "replace":
            unread += ["decision", "reason"]
        return {key: shape for key, shape in super().top_level(spec).items() if key not in unread}

    def event_names(self, spec: JsonEventSpec) -> list[str]:
        return list(self.agent.events)

    def rejections(self, spec: JsonEventSpec, output: Mapping[str, Any]) -> Iterator[str]:
        own = output.get("hookSpecificOutput")
        yield from super().rejections(spec, output)
        yield from _unsupported(spec, output, own if isinstance(own, dict) else {})
        yield from (message for _, message in self.strays(spec, output))


def _unsupported(spec: JsonEventSpec, top: Mapping[str, Any], own: Mapping[str, Any]) -> Iterator[str]:
    """What fits Codex's schema, and fails all the same."""
    permission, rewrite = own.get("permissionDecision"), own.get("updatedInput")
    request = own["decision"] if isinstance(own.get("decision"), dict) else {}
    on_call = spec.effect in ("call", "replace")
    refused = {
        f'Codex has no "{permission}"': permission in ("ask", "defer"),
        'Codex takes "allow" only with updatedInput': permission == "allow" and rewrite is None,
        'Codex takes updatedInput only with "allow"': rewrite is not None and permission in (None, "deny"),
        '"deny" needs a permissionDecisionReason': permission == "deny" and _blank(own.get("permissionDecisionReason")),
        'Codex has no "approve"': top.get("decision") == "approve",
        '"block" needs a reason': top.get("decision") == "block" and _blank(top.get("reason")),
        f'{spec.name} takes no "continue": false': spec.effect == "call" and top.get("continue") is False,
        f'{spec.name} takes no "stopReason"': spec.effect == "call" and top.get("stopReason") is not None,
        f'{spec.name} takes no "suppressOutput"': on_call and top.get("suppressOutput") is True,
        "Codex takes only behavior and message in a decision": any(
            request.get(key) for key in ("updatedInput", "updatedPermissions", "interrupt")
        ),
    }
    return (message for message, applies in refused.items() if applies)


def _blank(reason: object) -> bool:
    return not str(reason or "").strip()
