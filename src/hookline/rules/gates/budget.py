"""How often a rule may send the agent back to work."""

from collections.abc import Callable

from hookline import history
from hookline.agents import Answer, Firing
from hookline.config import Rule
from hookline.context import Situation
from hookline.storage import JournalError


def within_budget(situation: Situation, rule: Rule, state: str, step: Callable[[], Firing | None]) -> Firing | None:
    """Claude Code's own cap resets on any tool call, and Codex has none. `state` tells whether anything changed."""
    firing = step()
    if not firing or firing.answer.decision != "block":
        return firing
    event, journal = situation.event, situation.journal
    key = f"blocks:{rule.key}:{event.name}:{event.subagent}:{event.raw.get('task_id', '')}"
    try:
        turn, held = history.turn_start(journal, event.session), journal.get(event.session, key)
        # By hook call, so that a replay, or a second directory, counts once.
        blocks: dict[str, str] = held["blocks"] if held and held["turn"] == turn else {}
        earlier = [before for uid, before in blocks.items() if uid != situation.uid]
        if len(earlier) >= rule.max_blocks:
            why = f"after {len(earlier)} {'try' if len(earlier) == 1 else 'tries'}"
        elif state and earlier[-1:] == [state]:
            why = "as it changed nothing since it was sent back"
        else:
            journal.put(event.session, key, record := {"turn": turn, "blocks": blocks | {situation.uid: state}})
            if journal.get(event.session, key) == record or not event.raw.get("stop_hook_active"):
                return firing
            why = "as the journal cannot count its tries"
    except JournalError:
        why = "as the journal cannot count its tries"
    return Firing(
        rule.name,
        Answer(message=f"hookline let the agent stop {why}. Still failing:\n{firing.answer.reason}"),
        "report",
        firing.ms,
    )
