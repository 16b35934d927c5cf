"""The keys of the journal's `detail` column that hookline reads back.

They are the journal's own format, and old journals have them, so they never change. An agent's adapter may store a
fact under any key, and it must use these for the facts below.
"""

PATHS = "paths"
"""The files that a call edits."""
CHANGES = "changes"
"""After a call: what it really changed. It has a list of paths for each of `CHANGE_KINDS`, the count of the paths that
are left out (`more`), whether nobody else can have changed them (`sure`), and the call's `id` in the history."""
CHANGE_KINDS = ("deleted", "changed", "added")
"""The order is that of importance. A list that is too long loses its end."""
TYPED = "typed"
"""On a prompt: whether the user typed it."""
TRANSCRIPT = "transcript_path"
SOURCE = "source"
"""Why a session started, or where an event came from."""
AFTER_COMPACTION = "compact"
"""The value of SOURCE when a session goes on after compaction."""

# The load of an instruction file
FILE = "file_path"
SCOPE = "memory_type"
LOAD_REASON = "load_reason"
GLOBS = "globs"
TRIGGER_FILE = "trigger_file_path"
PARENT_FILE = "parent_file_path"
HASH = "hash"
BYTES = "bytes"
CUT_TO = "cut_to"
INFERRED = "inferred"

NOTES = (SOURCE, LOAD_REASON, "reason", "trigger", "notification_type", "agent_type", "error", "event")
"""The facts that tell events of one name apart. `log` shows them."""
