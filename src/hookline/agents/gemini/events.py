"""Gemini CLI's events, as version 0.72 runs them.

PreCompress is left out, because it fires before every model request, whether or not anything is compressed. So are the
three events around a model request, whose payloads hold the whole conversation.
"""

from hookline.agents.hookjson.events import by_name, event
from hookline.model.event import EventKind as Kind

_CALL = "tool_name tool_input mcp_context"

EVENTS = by_name(
    event("SessionStart", Kind.SESSION_START, takes_context=True, wired="always"),
    event("BeforeAgent", Kind.PROMPT, refusal="decision", takes_context=True, effect="prompt", wired="always"),
    # It can ask in a terminal. Without one an ask hangs, and a hook cannot tell the two apart.
    event("BeforeTool", Kind.BEFORE_TOOL, _CALL, refusal="decision", effect="call", wired="always"),
    # Its only notification is that it asks the user whether a call may run.
    event("Notification", Kind.PERMISSION_REQUEST, wired="always"),
    event("AfterTool", Kind.AFTER_TOOL, _CALL, takes_context=True, effect="replace", wired="always"),
    event("AfterAgent", Kind.STOP, refusal="decision", effect="continue", wired="always"),
    event("SessionEnd", Kind.SESSION_END, shows_message=False, wired="always"),
)
