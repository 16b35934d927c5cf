"""How often a rule may send the agent back to work. An agent's own limit may be missing, or reset by any tool call."""

from collections.abc import Callable

from hookline.config import Rule
from hookline.context import HookContext
from hookline.model.answer import Answer, RuleResult
from hookline.storage import JournalError
from hookline.storage.state import Blocks

_CANNOT_COUNT = "because the journal cannot count its tries"


def within_budget(
    context: HookContext, rule: Rule, changes: str, step: Callable[[], RuleResult | None]
) -> RuleResult | None:
    """Run the step. A block past the budget becomes a report. `changes` is a digest of the session's work."""
    result = step()
    if not result or result.answer.decision != "block":
        return result
    try:
        why = _why_give_up(context, rule, changes)
    except JournalError:
        why = _CANNOT_COUNT
    if not why:
        return result
    message = f"hookline let the agent stop {why}. Still failing:\n{result.answer.reason}"
    return RuleResult(rule.name, Answer(message=message), "report", result.ms)


def _why_give_up(context: HookContext, rule: Rule, changes: str) -> str:
    """Returns "" if the rule may block once more, and then counts that block."""
    event = context.event
    slot = context.session.blocks[f"{rule.key}:{event.name}:{event.subagent}:{event.task}"]
    turn, stored = context.session.turn_began.get() or 0.0, slot.get()
    blocks = stored["blocks"] if stored and stored["turn"] == turn else {}
    # Blocks are kept by hook call, so that a replayed event, or a second directory, counts once.
    earlier = [digest for uid, digest in blocks.items() if uid != context.uid]
    if len(earlier) >= rule.max_blocks:
        return f"after {len(earlier)} {'try' if len(earlier) == 1 else 'tries'}"
    if changes and earlier[-1:] == [changes]:
        return "because it changed nothing since it was sent back"
    counted = Blocks(turn=turn, blocks=blocks | {context.uid: changes})
    slot.set(counted)
    # A write to a locked journal is only put aside. Without the count, the blocks would never end.
    return _CANNOT_COUNT if event.after_block and slot.get() != counted else ""
