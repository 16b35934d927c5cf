"""What hookline itself has to tell the person, and when."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from hookline.agents import Answer, RuleResult
from hookline.config.model import FILE_NAME
from hookline.context import HookContext
from hookline.storage import JournalError

_NOTICED = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")
"""Events whose messages both agents show in the main conversation."""


def about_config(context: HookContext) -> Iterator[RuleResult]:
    event, config = context.event, context.config
    if event.name in _NOTICED or event.before_call:
        yield from (context.fault("hookline", fault) for fault in config.faults)
    if config.stale and config.repo and event.name in _NOTICED and context.first_time("stale"):
        if not config.trusted:
            problem = f"this repository's {FILE_NAME} is not trusted, so its rules are off"
        elif os.path.exists(f"{config.repo.root}/{FILE_NAME}"):
            problem = f"{FILE_NAME}, or a file that it calls, has changed. The last trusted copy stays in force"
        else:
            problem = f"this worktree has no {FILE_NAME}. The last trusted copy stays in force"
        mend = "hookline trust" if config.clone else "hookline init"
        yield RuleResult("hookline", Answer(message=f"hookline: {problem}. To review and trust it, run `{mend}`."))


def deliverable(context: HookContext, answer: Answer, mishaps: list[str]) -> str:
    """The whole message for the person now. What this event cannot show waits for one that can."""
    event, journal = context.event, context.journal
    messages = [answer.message, *(f"hookline: {mishap}" for mishap in mishaps)]
    with suppress(JournalError):
        if not event.spec.tells:
            for message in filter(None, messages):
                context.tell_later(message)
        elif event.name in _NOTICED and not event.before_call:
            repo = context.config.repo
            sql = "SELECT scope, key, value FROM state WHERE scope = ? AND key BETWEEN 'later:' AND 'later;'"
            for scope in (event.session, *([repo.clone] if repo and event.name == "SessionStart" else ())):
                messages += [json.loads(value) for *key, value in journal.query(sql, scope) if journal.drop(*key)]
    return "\n\n".join(dict.fromkeys(filter(None, messages)))
