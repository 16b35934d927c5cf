"""Which changes an undo is to take back."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from hookline.errors import HooklineError
from hookline.history import listing
from hookline.history.listing import RecordedCall, TakenBack
from hookline.history.tree import Tree
from hookline.model.change import Evidence, RecordedChange
from hookline.system.files import is_within


class UndoRequest(NamedTuple):
    cwd: str
    paths: tuple[str, ...] = ()
    """Absolute."""
    call: int | None = None
    turn: bool = False
    session: str = ""
    """A session's id, or the start of it."""
    asker: str | None = None
    """The session in whose shell the command runs. None for the user."""


def choose(calls: list[RecordedCall], trees: list[Tree], taken: TakenBack, request: UndoRequest) -> list[RecordedCall]:
    """The calls, the newest first, each with only the changes to take back."""
    calls = _of_sessions(calls, request)
    if request.call is not None:
        standing = [_rest_or_repeated(call, trees, taken) for call in calls]
    else:
        named = set(request.paths) - {tree.root for tree in trees}
        standing = [_own_part(taken.rest_of(call), named) for call in calls if not call.is_undo]

    wanted: dict[int, list[str]] = {}
    for path in request.paths or [""]:
        matching = [call for call in standing if (call.within([path]) if path else call).has_effect]
        for call in _latest(matching, request):
            wanted.setdefault(call.id, []).append(path)
    return [_limited(call, wanted[call.id]) if request.paths else call for call in standing if call.id in wanted]


def _of_sessions(calls: list[RecordedCall], request: UndoRequest) -> list[RecordedCall]:
    if request.session:
        calls = listing.of_session(calls, request.session)
    if request.asker is not None:
        own = [call for call in calls if call.session == request.asker]
        if own != calls and (request.session or request.call is not None):
            raise HooklineError(
                "In an agent's shell, only the calls of that agent's own session can be taken back. "
                "Ask the user to run this in a terminal of their own."
            )
        calls = own
    return calls


def _latest(calls: list[RecordedCall], request: UndoRequest) -> list[RecordedCall]:
    if request.turn:
        return [call for call in calls if (call.session, call.turn) == (calls[0].session, calls[0].turn)]
    return calls if request.session else calls[:1]


def _own_part(call: RecordedCall, named: set[str]) -> RecordedCall:
    """What changed after the call, while its background command lived on, is probably the user's work."""
    own = [
        change
        for change in call.changes
        if change.evidence is not Evidence.AFTERWARDS or any(is_within(change.path, path) for path in named)
    ]
    return call._replace(changes=own)


def _rest_or_repeated(call: RecordedCall, trees: list[Tree], taken: TakenBack) -> RecordedCall:
    """A change can be taken back a second time if the file is again as the call left it."""
    by_root = {tree.root: tree for tree in trees}

    def is_as_left(change: RecordedChange) -> bool:
        record = by_root[change.root].get(change.path)
        return record.version == change.after if record else not change.after.exists

    last = {change.path: change for change in call.changes if change.id in taken.changes}
    again = {path for path, change in last.items() if is_as_left(change)}
    return call._replace(changes=[each for each in call.changes if each.id not in taken.changes or each.path in again])


def _limited(call: RecordedCall, paths: Sequence[str]) -> RecordedCall:
    """A deleted folder above a path comes back too, so that it gets the permissions that it had."""
    above = [
        change
        for change in call.changes
        if change.before.is_folder and not change.after.exists and not os.path.lexists(change.path)
        if any(path.startswith(f"{change.path}/") for path in paths)
    ]
    inside = call.within(paths)
    return inside._replace(changes=sorted({*above, *inside.changes}, key=lambda change: change.id))
