"""Who changed what.

The one idea: a hook call notes only when a tool ran and what it named. The tree is looked at later, and each changed
file is then matched, by the time of its last change, to the calls that were running.
"""

from hookline.history.attribution import Attribution, FileChange, wrote_since
from hookline.history.ledger import Touch, history, live_sessions, roots_since, turn_start
from hookline.history.notes import call_begins, edited, observe, own_work
from hookline.history.work import Work

__all__ = [
    "Attribution",
    "FileChange",
    "Touch",
    "Work",
    "call_begins",
    "edited",
    "history",
    "live_sessions",
    "observe",
    "own_work",
    "roots_since",
    "turn_start",
    "wrote_since",
]
