"""What a session has changed in one worktree, in the form that the stop rules need."""

import os
import sqlite3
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
from hookline.model.change import Evidence, RecordedChange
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
    merged: bool = False
    """The session wrote it in another worktree, and git brought it here."""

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
    places += (root for root, _ in (*context.session.git_work.items(), *context.session.last_merge.items()))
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
        self.last_merge = max((context.session.last_merge[place].get() or 0.0 for place in places), default=0.0)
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

    def changed_by_others(self, since: float) -> list[str]:
        """The files that the user has changed since then, or that git has brought."""
        found: list[str] = []
        with looker_for(self._context) as looker:
            for place in set(self._places) - {LOOSE}:
                tree, before = looker.at_everything(place), dict[str, str]()
                for change in changes.by_others(looker.db, place, since):
                    if change.before.is_file or change.after.is_file:
                        before.setdefault(change.path, change.before.id)
                paths = [path for path in before if self._is_foreign(tree, path, before[path])]
                found += set(paths) - (contents.ignored_among(place, paths) if paths else set())
        return sorted(found)

    def _is_foreign(self, tree: Tree, path: str, before: str) -> bool:
        own, content = self.files.get(path), _content_now(tree, path)
        return content != before and not (own and own.content == content)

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
        self._add_git_work(place)
        if place != LOOSE and self._context.session.last_merge[place].get():
            self._add_merged(place)

    def _add_merged(self, place: str) -> None:
        with looker_for(self._context) as looker:
            tree = Tree.find_or_add(looker.db, place)
            for _, change in arrivals(looker.db, self._session, place):
                path, content = change.path, change.after.id
                if _content_now(tree, path) == content:
                    self._put(OwnFile(path, content, None, change.time, "a merge brought it", merged=True))

    def _put(self, file: OwnFile) -> None:
        """For work that the history does not attribute. The later of two versions counts."""
        known = self.files.get(file.path)
        if not known or (known.time < file.time and known.content != file.content):
            self.files[file.path] = file

    def _add_git_work(self, place: str) -> None:
        hidden = self._context.session.git_work[place].get()
        if not hidden:
            return
        branches = {
            (f"{place}/{name}", content): branch
            for branch, written in set_aside.on_other_branches(place, min(time for _, _, time in hidden))
            for name, content in written
        }
        in_head = {f"{place}/{name}": content for name, content in contents.files_in(place, "HEAD")}
        with looker_for(self._context) as looker:
            tree = Tree.find_or_add(looker.db, place)
            on_disk = {path: _content_now(tree, path) for path, _, _ in hidden}
        for path, content, time in hidden:
            if content in (in_head.get(path, ""), on_disk[path]):
                self._put(OwnFile(path, content, content, time))
            elif (path, content) in branches:
                self.left.append(LeftFile(path, content, branches[path, content]))


def written_in_gone(context: HookContext, place: str) -> Iterator[RecordedChange]:
    """For a worktree that no longer exists: what the session wrote there."""
    session = context.event.session
    with store_beside(context.journal.path).transaction() as db:
        of_rules = changes.calls_of_rules(db, session)
        found = changes.of_session(db, session, 0)
    for change in found:
        if change.root == place and change.after.is_file and change.call not in of_rules:
            yield change


def arrivals(db: sqlite3.Connection, session: str, place: str) -> Iterator[tuple[RecordedChange, RecordedChange]]:
    """Each write of the session in another worktree whose content later came into this one, with that change."""
    elsewhere = {
        (each.path.removeprefix(each.root), each.after.id): each
        for each in reversed(changes.of_session(db, session, 0))
        if each.root not in (place, LOOSE) and (each.before.is_file or each.after.is_file)
    }
    since = min((each.time for each in elsewhere.values()), default=None)
    for change in [] if since is None else changes.by_others(db, place, since):
        written = elsewhere.get((change.path.removeprefix(place), change.after.id))
        if written and written.time < change.time:
            yield written, change


def _content_now(tree: Tree, path: str) -> str | None:
    """As of the last look. None if the file has never changed."""
    chain = changes.of_path(tree, path)
    return chain[-1].after.id if chain else None


def _own_file(change: FileChange) -> OwnFile:
    last = change.steps[-1]
    evidence = last.evidence or Evidence.ALONE
    sure_content = change.work[-1].after.id if change.owner == "mine" else None
    doubt = "" if evidence.is_sure else touches.WHY[evidence]
    return OwnFile(change.path, last.after.id, sure_content, last.time, doubt, change.replaced)
