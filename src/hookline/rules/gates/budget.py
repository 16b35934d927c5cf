"""How often a rule may send the agent back to work. An agent's own limit may be missing, or reset by any tool call."""

import os
import re
from collections.abc import Callable

from hookline.config import Rule
from hookline.context import HookContext
from hookline.model.answer import Answer, RuleResult
from hookline.rules.matching import RuleMatch
from hookline.storage import JournalError
from hookline.storage.state import Blocks

_CANNOT_COUNT = "because the journal cannot count its tries"
_MOST_SCRIPT_BYTES = 100_000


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


def looks_at_reply(context: HookContext, match: RuleMatch) -> bool:
    """Whether a new reply may change the rule's result, so that it counts as a change.

    A function may always look. A command gets the reply on its standard input, and must name the field to find it. So
    that name is searched for in the command, and in the scripts that it names.
    """
    rule, event = match.rule, context.event
    if not rule.run:
        return bool(rule.call)
    fields = [name for name, value in event.raw.items() if value == event.reply] if event.reply else []
    paths = (os.path.join(match.directory, word) for word in re.findall(r"[^\s\"'<>|&;()]+", rule.run))
    texts = [rule.run, *map(_script, paths)] if fields else []
    return any(field in text for field in fields for text in texts)


def _script(path: str) -> str:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, "rb") as file:
        return file.read(_MOST_SCRIPT_BYTES).decode(errors="replace")
