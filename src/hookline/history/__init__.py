"""The worktree over time: what each call changed, and a copy of what it held before.

A command's text does not say what a script will do. So hookline looks at the worktree before and after every call
that may write. One record then serves undo, attribution and the gates.

A look compares the worktree with the record (`look`, `compare`, `tree`). For each file that differs, it stores a copy
of the new content unless git has it (`copies`), and adds a change (`changes`). The copy is made when a content is first
seen, not when it is about to be lost. So when the look before a call is over, all that the call could destroy is safe.

A change is attributed to the calls that were running since the look before (`running`). If none was, the user made it.
`attribution` works out from these changes which files each session is responsible for.

A look finds the files that differ by their sizes and times. The resident is quicker: a watcher tells it which paths to
compare (`watchers`). The watcher is only a cache, and is checked against a full scan at each prompt and stop.

Each look is one transaction in one SQLite file (`store`), so a kill at any moment leaves the record whole.
"""

from hookline.history.calls import own_work
from hookline.history.hooks import before_call, edited, not_run, observe
from hookline.history.work import Work

__all__ = ["Work", "before_call", "edited", "not_run", "observe", "own_work"]
