"""Cursor's events, as its documents describe them.

`preToolUse` sees every tool, so the events for one kind of tool are not used. It does not enforce an ask.
"""

from hookline.model.event import EventKind as Kind
from hookline.model.event import EventSpec

# fmt: off
_EVENTS = (
    EventSpec("sessionStart", Kind.SESSION_START, takes_context=True, wired="always"),
    EventSpec("sessionEnd", Kind.SESSION_END, shows_message=False, wired="always"),
    EventSpec("beforeSubmitPrompt", Kind.PROMPT, can_block=True, shows_message=False, wired="always"),
    EventSpec("preToolUse", Kind.BEFORE_TOOL, can_block=True, has_tool=True, wired="always"),
    EventSpec("postToolUse", Kind.AFTER_TOOL, takes_context=True, has_tool=True, wired="always"),
    EventSpec("postToolUseFailure", Kind.AFTER_TOOL, shows_message=False, has_tool=True, wired="always"),
    EventSpec("stop", Kind.STOP, can_block=True, block_resumes=True, shows_message=False, wired="always"),
    EventSpec("subagentStop", Kind.SUBAGENT_STOP, can_block=True, block_resumes=True, shows_message=False),
    EventSpec("preCompact", shows_message=False),
)
# fmt: on
EVENTS = {spec.name: spec for spec in _EVENTS}

UNFINISHED = {
    "aborted": EventSpec("stop.aborted", Kind.INTERRUPT, shows_message=False),
    "error": EventSpec("stop.error", Kind.STOP_ON_ERROR, shows_message=False),
}
"""By the `status` of a `stop`. A gate must not restart an agent that the user has stopped."""


def own_name(event: str) -> str:
    """Cursor's name for an event, which may be given as Claude Code spells it."""
    return "beforeSubmitPrompt" if event == "UserPromptSubmit" else event[:1].lower() + event[1:]
