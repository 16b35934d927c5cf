"""What hookline itself has to tell the user, and when."""

import os
from collections.abc import Iterator
from contextlib import suppress

from hookline.config import EffectiveConfig
from hookline.config.model import FILE_NAME
from hookline.context import HookContext
from hookline.model.answer import Answer, RuleResult
from hookline.model.event import EventKind
from hookline.storage import JournalError

_BETWEEN_CALLS = (EventKind.SESSION_START, EventKind.PROMPT, EventKind.STOP)
"""Events whose messages stand in the main conversation, where the user will see them."""


def about_config(context: HookContext) -> Iterator[RuleResult]:
    event, config = context.event, context.config
    if not (event.kind in _BETWEEN_CALLS or event.before_call):
        return
    for fault in config.faults:
        yield context.fault("hookline", fault)
    # Each has its own turn, so that the notice of a stash does not use up that of a later edit.
    if config.stale and config.repo and context.first_time("older" if config.older else "stale"):
        yield RuleResult("hookline", Answer(message=f"hookline: {_why_stale(config, config.repo.root)}"))


def _why_stale(config: EffectiveConfig, root: str) -> str:
    advice = f"To review and trust it, run `hookline {'trust' if config.clone else 'init'}`."
    if not config.trusted:
        return f"this repository's {FILE_NAME} is not trusted, so its rules are off. {advice}"
    if config.older:
        return f"this worktree has an older {FILE_NAME}. The rules that you trusted later stay active."
    if os.path.exists(f"{root}/{FILE_NAME}"):
        return f"{FILE_NAME}, or a file that it calls, has changed. The last trusted copy stays active. {advice}"
    return f"this worktree has no {FILE_NAME}. The last trusted copy stays active."


def message_now(context: HookContext, answer: Answer, problems: list[str]) -> str:
    """The whole message for the user now. What this event cannot show waits for one that can."""
    messages = [answer.message, *(f"hookline: {problem}" for problem in problems)]
    with suppress(JournalError):
        if not context.event.spec.shows_message:
            for message in filter(None, messages):
                context.tell_later(message)
        elif context.event.kind in _BETWEEN_CALLS or (context.event.after_call and _is_silent_at_stop(context)):
            messages += _take_waiting(context)
    return "\n\n".join(dict.fromkeys(filter(None, messages)))


def _is_silent_at_stop(context: HookContext) -> bool:
    return not any(spec.shows_message for spec in context.agent.events.values() if spec.kind is EventKind.STOP)


def _take_waiting(context: HookContext) -> Iterator[str]:
    queues = [context.session.messages]
    if context.event.kind is EventKind.SESSION_START and context.config.repo:
        queues.append(context.state.clone(context.config.repo.clone).messages)
    for queue in queues:
        for name, message in queue.items():
            if queue[name].delete():
                yield message
