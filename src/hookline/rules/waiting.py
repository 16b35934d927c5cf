"""The `waiting` trigger: the agent has stopped, and needs the user."""

from hookline.context import HookContext
from hookline.model.answer import RuleResult, any_blocks
from hookline.model.event import EventKind
from hookline.rules.actions import perform
from hookline.rules.matching import Step, everywhere, root_of, rules_on
from hookline.storage import JournalError


def steps(context: HookContext, results: list[RuleResult]) -> list[Step]:
    """`results` are what the event's other rules have said."""
    rules = rules_on(context.config, "waiting")
    news = _news(context, results) if rules else ""
    if not news:
        return []
    facts = {"message": f"{context.agent.title} {news}"}
    matches = [match for rule in rules for match in everywhere(rule, "waiting", root_of(context))]
    return perform.steps(context, [match._replace(facts=facts) for match in matches])


def approval_code(context: HookContext) -> str:
    """The code that the user was last asked to type, if they have typed nothing since. Otherwise ""."""
    session = context.session
    try:
        asked, code = max(((asked, code) for code, asked in session.asked.items()), default=(0.0, ""))
        return code if code and asked >= (session.turn_began.get() or 0) else ""
    except JournalError:
        return ""  # Without the journal, no code can be used.


def _news(context: HookContext, results: list[RuleResult]) -> str:
    """Why the agent now waits for the user, or "" if it does not."""
    event, session = context.event, context.session
    if event.kind is EventKind.STOP_ON_ERROR:
        return "stopped on an error"
    if event.kind is EventKind.STOP:
        if any_blocks(results) or event.subagents_running:
            return ""
        session.finished.set(context.time)
        return "needs you" if approval_code(context) else "has finished"
    if event.waiting == "idle":
        finished = session.finished.get()
        if finished and finished >= (session.turn_began.get() or 0):
            return ""  # The user was told when it finished.
    return "needs you" if event.waiting else ""
