"""How often a rule may send the agent back to work."""

from collections.abc import Callable

from hookline import history
from hookline.agents import Answer, RuleResult
from hookline.config import Rule
from hookline.context import HookContext
from hookline.storage import JournalError


def within_budget(
    context: HookContext, rule: Rule, state: str, step: Callable[[], RuleResult | None]
) -> RuleResult | None:
    """Claude Code's own cap resets on any tool call, and Codex has none. `state` tells whether anything changed."""
    result = step()
    if not result or result.answer.decision != "block":
        return result
    event, journal = context.event, context.journal
    key = f"blocks:{rule.key}:{event.name}:{event.subagent}:{event.raw.get('task_id', '')}"
    try:
        turn, held = history.turn_start(journal, event.session), journal.get(event.session, key)
        # By hook call, so that a replay, or a second directory, counts once.
        blocks: dict[str, str] = held["blocks"] if held and held["turn"] == turn else {}
        earlier = [before for uid, before in blocks.items() if uid != context.uid]
        if len(earlier) >= rule.max_blocks:
            why = f"after {len(earlier)} {'try' if len(earlier) == 1 else 'tries'}"
        elif state and earlier[-1:] == [state]:
            why = "as it changed nothing since it was sent back"
        else:
            journal.put(event.session, key, record := {"turn": turn, "blocks": blocks | {context.uid: state}})
            if journal.get(event.session, key) == record or not event.raw.get("stop_hook_active"):
                return result
            why = "as the journal cannot count its tries"
    except JournalError:
        why = "as the journal cannot count its tries"
    return RuleResult(
        rule.name,
        Answer(message=f"hookline let the agent stop {why}. Still failing:\n{result.answer.reason}"),
        "report",
        result.ms,
    )
