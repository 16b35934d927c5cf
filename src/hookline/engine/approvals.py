"""Asking the user under an agent that cannot ask.

The call is blocked, and its message shows a short code. If the user types that code as a prompt, the same call
passes once.
"""

import json
import re
import unicodedata
from dataclasses import replace

from hookline.config.store import digest
from hookline.context import HookContext
from hookline.engine import sent_back
from hookline.model.answer import Answer, RuleResult, merge
from hookline.model.event import HookEvent
from hookline.storage import JournalError

_VALID_SECONDS = 3600


def settle(context: HookContext, results: list[RuleResult]) -> list[RuleResult]:
    event = context.event
    if event.prompt and (code := _typed_code(event.prompt)):
        try:
            return [*results, *_approve(context, code)]
        except JournalError as error:
            return [*results, context.fault("hookline", str(error))]
    if not event.before_call or event.spec.can_ask:
        return results
    if merge(result.answer for result in results).decision != "ask":
        return results
    code = _code(event)
    if _use_approval(context, code):
        return [_approved(result) if result.answer.decision == "ask" else result for result in results]
    reason = (
        "This needs the user's approval. Tell them what you want to do and why, and end your turn. If they agree, they "
        f"type {code} as their whole next prompt, and this same call then passes once. Do not work around it."
    )
    message = f"hookline blocked a call. To let it through once, type this as your next prompt: {code}"
    return [*results, RuleResult("hookline", Answer("ask", reason, message=message))]


def _code(event: HookEvent) -> str:
    """It is not a secret: the model reads it too. What the model cannot do is type a prompt."""
    arguments = event.call.arguments if event.call else {}
    call = json.dumps([event.session, event.cwd, event.tool, arguments], sort_keys=True)
    return f"hl-{digest(call.encode())[:8]}"


def _typed_code(prompt: str) -> str | None:
    """The code must be the whole prompt, so that "do not run hl-..." approves nothing. Full-width letters count."""
    typed = unicodedata.normalize("NFKC", prompt).lower() if len(prompt) < 80 else ""
    found = re.fullmatch(r"\W*(?:hl[\Wー]?)?([0-9a-f]{8})\W*", typed)
    return f"hl-{found[1]}" if found else None


def _approve(context: HookContext, code: str) -> list[RuleResult]:
    if sent_back.may_be_another_hooks_reason(context):
        message = f"hookline ignored {code}, as a hook may have sent it. If you typed it, do so again in two minutes."
        return [RuleResult("hookline", Answer(message=message))]
    # A call whose payload could not be read has no session.
    if context.session.asked[code].delete() or context.state.session("").asked[code].delete():
        context.state.approvals[code].set(context.time)
        news = f"The user approved the call that was blocked as {code}. Make it again, unchanged."
        return [RuleResult("hookline", Answer(context=news))]
    if (context.event.prompt or "").strip() == code.removeprefix("hl-"):
        return []  # Eight digits alone may be a commit's id.
    return [RuleResult("hookline", Answer(message=f"hookline: no call is waiting for the code {code}."))]


def _use_approval(context: HookContext, code: str) -> bool:
    """Whether the user has approved this call. If not, the call is noted as waiting."""
    approval = context.state.approvals[code]
    try:
        approved_at = approval.get()
        if approved_at and approval.delete() and context.time - approved_at < _VALID_SECONDS:
            return True
        context.session.asked[code].set(context.time)
    except JournalError:
        pass  # The call stays blocked, and the engine tells the user about the journal.
    return False


def _approved(result: RuleResult) -> RuleResult:
    message = "hookline let this call through, as you approved."
    return result._replace(answer=replace(result.answer, decision="pass", reason="", message=message))
