"""An undo from start to end: look, choose the changes, plan, record, write, and look again.

The first look copies all that the undo could replace. The undo is then stored as a running call, and only after that
is a file written. So whichever look comes next attributes the writes to it, even if the undo was killed. Running the
same undo again continues that call.
"""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from hookline.config import EffectiveConfig
from hookline.errors import HooklineError
from hookline.git import GitError, contents, restoring
from hookline.history import changes, choosing, copies, listing, reverting, running, versions, worktrees
from hookline.history.choosing import UndoRequest
from hookline.history.listing import DeletedRef, RecordedCall, TakenBack
from hookline.history.look import Looker, looking
from hookline.history.plan import CallKind, Plan
from hookline.history.restore import DRAFT, Restorer
from hookline.history.reverting import LeftAlone, TreePlan
from hookline.history.running import CallFacts
from hookline.history.store import store_beside
from hookline.history.tree import PathRecord, Tree
from hookline.history.versions import FileVersion
from hookline.model.change import Evidence, Kept, RecordedChange
from hookline.storage import Journal
from hookline.system import files, locks
from hookline.text import some

_SECONDS_FOR_ANOTHER_UNDO = 60


class UndoPlan(NamedTuple):
    calls: list[RecordedCall]
    """The newest first, each with only the changes to take back."""
    trees: list[TreePlan]
    refs: list[DeletedRef]
    left: list[LeftAlone]
    left_refs: list[tuple[DeletedRef, str]]
    """Each with the reason."""

    @property
    def has_work(self) -> bool:
        return bool(self.refs) or any(tree.steps for tree in self.trees)


class UndoResult(NamedTuple):
    call: int
    left: list[LeftAlone]
    left_refs: list[tuple[DeletedRef, str]]


class History:
    """The store, as the commands use it."""

    def __init__(self, journal: Journal, config_at: Callable[[str], EffectiveConfig]) -> None:
        self.store = store_beside(journal.path)
        self._looking = partial(looking, journal, config_at)

    @contextmanager
    def up_to_date(self, paths: Sequence[str], call: int | None = None) -> Iterator[tuple[Looker, list[Tree]]]:
        """Looks at the worktrees that hold the paths or, if a call is given, at those in which it has written."""
        with self._no_other_undo(), self._looking() as looker:
            known = worktrees.holding(looker.db, paths) if call is None else worktrees.of_call(looker.db, call)
            trees = [looker.at_everything(tree.root) for tree in known]
            for tree in trees:
                _tidy_up(tree)
            yield looker, trees

    def read(self, root: str, wanted: Collection[FileVersion]) -> dict[FileVersion, bytes]:
        with self.store.transaction() as db:
            return versions.read(db, root, wanted)

    def plan_undo(self, request: UndoRequest) -> UndoPlan:
        with self.up_to_date(request.paths or [request.cwd], request.call) as (looker, trees):
            recorded = listing.calls_in(looker.db, trees, request.call)
            if request.call is not None and not recorded:
                raise no_such_call(request.call)
            calls = choosing.choose(recorded, trees, listing.taken_back(looker.db), request)
            plan = UndoPlan(calls, [], [], [], [])
            chosen = _allowed([change for call in calls for change in call.changes], request, plan.left)
            killed = listing.unfinished_undo(looker.db, _command_for(calls), request.asker)
            half_done = {each.path for each in changes.of_call(looker.db, killed or 0) if not each.after.exists}
            for tree in trees:
                own = [change for change in chosen if change.root == tree.root]
                _copy_what_was_put_off(looker, tree, {change.path for change in own})
                plan.trees.append(reverting.plan(tree, own, half_done))
                plan.left.extend(plan.trees[-1].left)
                _plan_refs(tree.root, [ref for call in calls for ref in call.refs if ref.root == tree.root], plan)
        return plan

    def carry_out(self, plan: UndoPlan, asker: str | None) -> UndoResult:
        with self._no_other_undo():
            with self.store.transaction() as db:
                result = UndoResult(_start(db, plan, asker), [*plan.left], [*plan.left_refs])
            try:
                for tree in plan.trees:
                    result.left.extend(Restorer(tree, partial(self.read, tree.root)).run())
                for each in plan.refs:
                    try:
                        restoring.put_back(each.root, each.ref)
                    except GitError as error:
                        result.left_refs.append((each, str(error)))
            finally:
                with self._looking() as looker:
                    for tree in plan.trees:
                        _tidy_up(looker.at_everything(tree.root, ending=result.call))
            with self.store.transaction() as db:
                listing.note_taken_back(db, result.call, _done(plan, result))
        return result

    @contextmanager
    def _no_other_undo(self) -> Iterator[None]:
        try:
            with locks.locked(self.store.undo_lock, _SECONDS_FOR_ANOTHER_UNDO):
                yield
        except locks.LockBusy:
            raise HooklineError("Another `hookline undo` is still running. Try again when it has ended.") from None


def no_such_call(call: int) -> HooklineError:
    return HooklineError(f"No call {call} that changed files is recorded. `hookline history` lists the calls.")


def _tidy_up(tree: Tree) -> None:
    """After a look, when no undo is writing. One that was killed has left its call open, and perhaps a draft."""
    db = tree.db
    running.remove_undos(tree)
    name = os.fsencode(DRAFT)
    for (folder,) in db.execute("SELECT folder FROM files WHERE tree = ? AND name = ?", (tree.id, name)).fetchall():
        path = f"{tree.root}{os.fsdecode(folder)}/{DRAFT}"
        record = tree.get(path)
        if record and record.version.is_file and not record.committed:
            with suppress(OSError):
                files.remove(path)
                copies.release(db, record.version.id)
                tree.put(path, PathRecord())
    drafts = "SELECT id FROM changes WHERE tree = ? AND substr(path, ?) = ?"
    values = (tree.id, -len(name) - 1, b"/" + name)
    db.execute(f"DELETE FROM causes WHERE change IN ({drafts})", values)
    db.execute(f"DELETE FROM changes WHERE id IN ({drafts})", values)


def _allowed(chosen: list[RecordedChange], request: UndoRequest, left: list[LeftAlone]) -> list[RecordedChange]:
    refused = {change.path: found for change in chosen if (found := _refusal(change, request))}
    files_only = {change.path for change in chosen if change.before.is_file or change.after.is_file}
    left += (LeftAlone(path, reason) for path, reason in refused.items() if path in files_only)
    return [change for change in chosen if change.path not in refused]


def _refusal(change: RecordedChange, request: UndoRequest) -> str:
    if change.evidence is Evidence.OVERLAP and request.asker is not None:
        return "another session may have made this change, so only the user can take it back"
    is_chosen = request.call is not None or change.path in request.paths
    only_brings_back = change.before.exists and not change.after.size and not change.after.is_folder
    if change.evidence is Evidence.UNFINISHED and not (is_chosen or only_brings_back):
        return (
            "the call was refused or interrupted, so this may be the user's own change. "
            f"To take it back anyway, run `hookline undo --id {change.call}`"
        )
    return ""


def _copy_what_was_put_off(looker: Looker, tree: Tree, paths: set[str]) -> None:
    """An undo replaces only files that have a copy. One look copies only so much, so these get another chance."""
    put_off = [path for path, record in tree.without_copy() if record.kept is Kept.TOO_MUCH_AT_ONCE and path in paths]
    if put_off:
        looker.at_paths(tree.root, put_off)


def _plan_refs(root: str, deleted: list[DeletedRef], plan: UndoPlan) -> None:
    if not deleted:
        return
    if not restoring.is_repository(root):
        plan.left_refs.extend((each, "the repository is gone") for each in deleted)
        return
    existing = {ref.name: ref.id for ref in contents.local_refs(root)}
    objects = restoring.objects_among(root, {each.ref.id for each in deleted})
    # If several of the calls deleted a ref of one name, the oldest has it as it was before them all.
    for each in {each.ref.name: each for each in deleted}.values():
        if existing.get(each.ref.name) == each.ref.id:
            continue
        if each.ref.name in existing:
            plan.left_refs.append((each, f"that name is in use again. It was at {each.ref.id}"))
        elif each.ref.id not in objects:
            plan.left_refs.append((each, f"git no longer has {each.ref.id}"))
        else:
            plan.refs.append(each)


def _command_for(calls: list[RecordedCall]) -> str:
    return f"hookline undo (call{'s' * (len(calls) > 1)} {some([str(call.id) for call in calls])})"


def _start(db: sqlite3.Connection, plan: UndoPlan, asker: str | None) -> int:
    trees = [Tree.find_or_add(db, each.root) for each in plan.trees]
    command, name = _command_for(plan.calls), os.urandom(6).hex()
    # An undo by the user is a session of its own, so that it grows old and is deleted like any other.
    facts = CallFacts(asker or f"undo-{name}", name, plan.calls[0].agent if asker else "", 0, command)
    call = listing.unfinished_undo(db, command, asker) or running.add_call(trees[0], facts)
    listing.note_undo(db, call)
    for tree, tree_plan in zip(trees, plan.trees, strict=True):
        paths = {step.path for step in tree_plan.steps} | {step.source.path for step in tree_plan.steps if step.source}
        drafts = {f"{os.path.dirname(path)}/{DRAFT}" for path in paths}
        running.start(tree, call, "", Plan(CallKind.UNDO, named=(*paths, *drafts)))
    return call


def _done(plan: UndoPlan, result: UndoResult) -> TakenBack:
    paths, refs = {each.path for each in result.left}, {each.ref.name for each, _ in result.left_refs}
    return TakenBack(
        {change.id for call in plan.calls for change in call.changes if change.path not in paths},
        {(call.id, each.ref.name) for call in plan.calls for each in call.refs if each.ref.name not in refs},
    )
