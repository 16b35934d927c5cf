"""What a session has changed in one worktree, in the form that the stop rules need."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from hookline.config.store import digest
from hookline.context import HookContext
from hookline.git import contents, set_aside
from hookline.history import changes, running
from hookline.history.attribution import Attribution, FileChange, live_sessions
from hookline.history.calls import looker_for
from hookline.history.left_work import LeftFile, left_work
from hookline.history.store import store_beside
from hookline.history.tree import LOOSE, Tree
from hookline.model.change import Evidence
from hookline.storage import touches


class OwnFile(NamedTuple):
    path: str
    content: str
    """The id of what the session last wrote, or may have written. Somebody else's later edit does not change it."""
    sure_content: str | None
    """The id of what it last surely wrote. None if all its changes to the file are unsure."""
    time: float
    doubt: str = ""
    """Why the last change may not be the session's own."""
    replaced: bool = False
    """It was committed, and git has since put other content in its place."""

    @property
    def mark(self) -> str:
        return mark_of(self.path, self.content)

    @property
    def sure_mark(self) -> str | None:
        return None if self.sure_content is None else mark_of(self.path, self.sure_content)


def mark_of(path: str, content: str) -> str:
    """A short name for one content of one file."""
    return digest(os.fsencode(f"{path}\0{content}"))[:14]


def places_of(context: HookContext) -> list[str]:
    """The worktrees in which the session may have changed a file. LOOSE stands for anywhere else."""
    session, store = context.event.session, store_beside(context.journal.path)
    # The journal also knows work from before an upgrade, or from before the history was lost.
    places = [root for (root,) in context.journal.query("SELECT DISTINCT root FROM touches WHERE session = ?", session)]
    places += (root for root, _ in context.session.hidden_commits.items())
    if store.exists:
        with store.transaction() as db:
            places += changes.roots_since(db, session, 0)
            places += (call.root for call in running.of_session(db, session))
    return sorted(set(places))


class OwnWork:
    """`places` are the worktrees that share one set of rules: a worktree, and the repositories inside it."""

    def __init__(self, context: HookContext, places: list[str]) -> None:
        self._context, self._places = context, places
        self._session = context.event.session
        self.files: dict[str, OwnFile] = {}
        """What is in the worktree now."""
        self.left: list[LeftFile] = []
        self.last_change = 0.0
        """When the session last changed anything here. Reverting a file and switching branches count too."""
        for place in places:
            self._add(place)

    @cached_property
    def others(self) -> dict[str, list[FileChange]]:
        """By live session: the uncommitted files that hold what it wrote."""
        found: dict[str, list[FileChange]] = {}
        with looker_for(self._context) as looker:
            for place in self._places:
                names = [name for name in live_sessions(looker.db, self._context.state, place) if name != self._session]
                attribution = Attribution(looker, place, names)
                for name in names:
                    found.setdefault(name, []).extend(filter(self._is_others, attribution.changes(name)))
        return found

    def is_quiet_since(self, moment: float) -> bool:
        """Whether nobody has done anything here that could change a check's result."""
        with looker_for(self._context) as looker:
            for place in self._places:
                if place != LOOSE:
                    looker.at_everything(place)
            return all(changes.is_quiet_since(looker.db, place, moment) for place in self._places)

    def _is_others(self, change: FileChange) -> bool:
        own = self.files.get(change.path)
        return change.owner == "mine" and not change.committed and not (own and own.content == change.content)

    def _add(self, place: str) -> None:
        with looker_for(self._context) as looker:
            db, session = looker.db, self._session
            tree = Tree.find_or_add(db, place)
            # A first look brings in what the journal knows. A background command writes when nobody is looking.
            if place != LOOSE and (
                not tree.scanned or any(call.root == place for call in running.of_session(db, session))
            ):
                tree = looker.at_everything(place)
            here = {each.path: each for each in Attribution(looker, place, [session]).changes(session) if each.work}
            left = left_work(tree, session, here) if place != LOOSE else []
            of_rules = changes.calls_of_rules(db, session)
            self.last_change = max(self.last_change, changes.last_time(db, place, session))
        self.left += left
        gone = {(each.path, each.content) for each in left}
        for change in here.values():
            # What only a check has written, such as its log, is no reason to check again.
            if any(step.call not in of_rules for step in change.steps):
                own = _own_file(change)
                if (own.path, own.content) not in gone:
                    self.files[own.path] = own
        self._add_hidden_commits(place)

    def _add_hidden_commits(self, place: str) -> None:
        hidden = self._context.session.hidden_commits[place].get()
        if not hidden:
            return
        branches = {
            (f"{place}/{name}", content): branch
            for branch, written in set_aside.on_other_branches(place, min(time for _, _, time in hidden))
            for name, content in written
        }
        in_head = {f"{place}/{name}": content for name, content in contents.files_in(place, "HEAD")}
        for path, content, time in hidden:
            later = self.files.get(path)
            if in_head.get(path, "") == content:
                self.files[path] = later or OwnFile(path, content, content, time)
            elif (path, content) in branches:
                self.left.append(LeftFile(path, content, branches[path, content]))


def written_in_gone(context: HookContext, place: str) -> Iterator[tuple[str, float]]:
    """For a worktree that no longer exists: each file that the session wrote there, and when."""
    session = context.event.session
    with store_beside(context.journal.path).transaction() as db:
        of_rules = changes.calls_of_rules(db, session)
        found = changes.of_session(db, session, 0)
    for change in found:
        if change.root == place and change.after.is_file and change.call not in of_rules:
            yield change.path, change.time


def _own_file(change: FileChange) -> OwnFile:
    last = change.steps[-1]
    evidence = last.evidence or Evidence.ALONE
    sure_content = change.work[-1].after.id if change.owner == "mine" else None
    doubt = "" if evidence.is_sure else touches.WHY[evidence]
    return OwnFile(change.path, last.after.id, sure_content, last.time, doubt, change.replaced)
