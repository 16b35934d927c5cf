"""Copilot CLI's events, as version 1.0.102 runs them.

Each event has two spellings, and the spelling picks the payload's form. hookline uses the one with a capital, because
Claude Code's handlers get that form too.
"""

from hookline.model.event import EventKind as Kind
from hookline.model.event import EventSpec

# fmt: off
_EVENTS = (
    EventSpec("SessionStart", Kind.SESSION_START, takes_context=True, wired="always"),
    EventSpec("SessionEnd", Kind.SESSION_END, wired="always"),
    EventSpec("UserPromptSubmit", Kind.PROMPT, can_block=True, takes_context=True, wired="always"),
    EventSpec("PreToolUse", Kind.BEFORE_TOOL, can_block=True, can_ask=True, takes_context=True, has_tool=True,
              wired="always"),
    # A block after a call would replace its result, so a rule's objection goes to the model as context.
    EventSpec("PostToolUse", Kind.AFTER_TOOL, takes_context=True, replaces_output=True, has_tool=True, wired="always"),
    EventSpec("PostToolUseFailure", Kind.AFTER_TOOL, takes_context=True, has_tool=True, wired="always"),
    EventSpec("Notification", Kind.NOTIFICATION, shows_message=False, wired="always"),
    EventSpec("Stop", Kind.STOP, can_block=True, block_resumes=True, wired="always"),
    EventSpec("SubagentStart", Kind.SUBAGENT_START, takes_context=True, shows_message=False, wired="always"),
    EventSpec("SubagentStop", Kind.SUBAGENT_STOP, can_block=True, block_resumes=True, shows_message=False,
              wired="always"),
    EventSpec("PreCompact", shows_message=False),
)
# fmt: on
EVENTS = {spec.name: spec for spec in _EVENTS}

IN_SUBAGENT = {name: EventSpec(f"{name}.subagent", shows_message=False) for name in ("UserPromptSubmit", "Stop")}
"""A subagent sends these too. But the model wrote its prompt, and its stop does not end the user's turn."""
