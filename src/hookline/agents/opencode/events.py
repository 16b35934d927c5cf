"""The events that the plugin sends, as of OpenCode 1.19. Most are named after the hook or event that they come from."""

from hookline.model.event import EventKind as Kind
from hookline.model.event import EventSpec

# The plugin always passes every event on. An ask is approved unseen under `--auto`, so no event can ask.
# fmt: off
EVENTS = {spec.name: spec for spec in (
    EventSpec("session.start", Kind.SESSION_START, takes_context=True, wired="always"),
    EventSpec("chat.message", Kind.PROMPT, can_block=True, takes_context=True, wired="always"),
    EventSpec("tool.execute.before", Kind.BEFORE_TOOL, can_block=True, has_tool=True, wired="always"),
    EventSpec("tool.execute.after", Kind.AFTER_TOOL, takes_context=True, replaces_output=True, has_tool=True,
              wired="always"),
    EventSpec("tool.error", Kind.AFTER_TOOL, has_tool=True, wired="always"),
    EventSpec("permission.asked", Kind.PERMISSION_REQUEST, wired="always"),
    EventSpec("session.idle", Kind.STOP, can_block=True, block_resumes=True, wired="always"),
    EventSpec("session.error", Kind.STOP_ON_ERROR, wired="always"),
    EventSpec("session.interrupt", Kind.INTERRUPT, wired="always"),
    EventSpec("session.end", Kind.SESSION_END, shows_message=False, max_timeout=10, wired="always"),
    EventSpec("subagent.start", Kind.SUBAGENT_START, takes_context=True, wired="always"),
    EventSpec("subagent.prompt", takes_context=True, wired="always"),
    EventSpec("subagent.idle", Kind.SUBAGENT_STOP, wired="always"),
    EventSpec("subagent.end", shows_message=False, max_timeout=10, wired="always"),
)}
# fmt: on

IN_SUBAGENT = {
    "session.start": "subagent.start",
    "chat.message": "subagent.prompt",
    "session.idle": "subagent.idle",
    "session.end": "subagent.end",
}
"""A subagent has a session of its own, with the same events. They neither begin nor end the user's turn."""
