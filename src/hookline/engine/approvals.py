"""Asking the person under an agent that cannot ask: the call is blocked, and a short code lifts that once."""

import json
import re
import unicodedata
from dataclasses import replace

from hookline.agents import Answer, HookEvent, RuleResult
from hookline.config.store import digest
from hookline.context import HookContext
from hookline.storage import JournalError

_SCOPE = "codes"
_GOOD_FOR = 3600


def settle(context: HookContext, results: list[RuleResult]) -> list[RuleResult]:
    event = context.event
    try:
        if event.prompt and (code := _typed_code(event.prompt)):
            return [*results, *_grant(context, code)]
    except JournalError as error:
        return [*results, context.fault("hookline", str(error))]
    decisions = {result.answer.decision for result in results}
    if not event.before_call or event.spec.asks or "ask" not in decisions or "block" in decisions:
        return results
    code = _code(event)
    if _redeem(context, code):
        return [_lifted(result) if result.answer.decision == "ask" else result for result in results]
    reason = (
        f"This needs the person's yes. Tell them what you want to do and why, and end your turn. If they agree, they "
        f"type {code} as their whole next prompt, and this same call then passes once. Do not work around it."
    )
    message = f"hookline held a call. To let it through once, type this as your next prompt: {code}"
    return [*results, RuleResult("hookline", Answer("ask", reason, message=message))]


def _code(event: HookEvent) -> str:
    """Not a secret: the model reads it too. What the model cannot do is type a prompt."""
    call = json.dumps([event.session, event.cwd, event.tool, event.tool_input], sort_keys=True)
    return f"hl-{digest(call.encode())[:8]}"


def _typed_code(prompt: str) -> str | None:
    """The code must be the whole prompt, so that "do not run hl-..." is no yes. An IME's full-width letters count."""
    typed = unicodedata.normalize("NFKC", prompt).lower() if len(prompt) < 80 else ""
    found = re.fullmatch(r"\W*(?:hl[\Wー]?)?([0-9a-f]{8})\W*", typed)
    return f"hl-{found[1]}" if found else None


def _grant(context: HookContext, code: str) -> list[RuleResult]:
    # A call whose payload could not be read has no session.
    if not any(context.journal.drop(session, f"asked:{code}") for session in (context.event.session, "")):
        meant = code[3:] != (context.event.prompt or "").strip()  # Eight digits alone may be a commit's id.
        return [RuleResult("hookline", Answer(message=f"hookline: no call is waiting for the code {code}."))] * meant
    context.journal.put(_SCOPE, f"granted:{code}", context.time)
    return [
        RuleResult(
            "hookline", Answer(context=f"The person approved the call held as {code}. Make it again, unchanged.")
        )
    ]


def _redeem(context: HookContext, code: str) -> bool:
    journal = context.journal
    try:
        granted = journal.get(_SCOPE, f"granted:{code}")
        if granted and journal.drop(_SCOPE, f"granted:{code}") and context.time - granted < _GOOD_FOR:
            return True
        journal.put(context.event.session, f"asked:{code}", context.time)
    except JournalError:
        pass  # The call stays blocked, and the engine tells the person about the journal.
    return False


def _lifted(result: RuleResult) -> RuleResult:
    answer = replace(
        result.answer, decision="pass", reason="", message="hookline let this call through, as you approved."
    )
    return result._replace(answer=answer)
