"""The looks around a call: one before it may run, and one after it has ended."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from hookline import shell
from hookline.context import HookContext
from hookline.effects.rebuildable import is_cache
from hookline.git import Repo, find_repo
from hookline.history import changes, plan, records, running
from hookline.history.compare import Difference
from hookline.history.look import Looker, looking
from hookline.history.plan import CallKind, Plan
from hookline.history.running import CallFacts, RunningCall
from hookline.history.store import HistoryError, store_beside
from hookline.history.tree import LOOSE, PathRecord, Tree
from hookline.model.change import NOTHING, UNSEEN, Evidence, Kept, RecordedChange
from hookline.model.event import EventKind
from hookline.redact import redact
from hookline.storage import JournalError, touches
from hookline.system import locks
from hookline.system.files import is_within
from hookline.text import fit

_MOST_NESTED = 20
_MOST_PINNED_AT_ONCE = 10
_MOST_NESTED_WORKTREES = 4
_MOST_COMMAND_BYTES = 2000


def looker_for(context: HookContext) -> AbstractContextManager[Looker]:
    return looking(context.journal, context.config_at)


def root_for(context: HookContext, path: str) -> str:
    """The worktree that holds the path, or LOOSE. A repository that holds the user's whole home is no worktree."""
    root = context.root_of(path)
    return root if root and not is_within(os.path.realpath(context.places.home), root) else LOOSE


def look_before(context: HookContext, looker: Looker, planned: Plan) -> list[Tree]:
    """Copy all that the call could destroy. Returns the trees in which it may write."""
    named = by_root(context, planned.named)
    trees = [_look(looker, root, planned.kind, planned.named, None) for root in _roots(context, planned, named)]
    if planned.kind > CallKind.EDIT:
        nested = _nested(trees)
        trees += [looker.at_everything(repo.root) for repo in nested if not repo.is_linked]
        # A linked worktree that lies inside has sessions of its own. It is copied, but its changes are not this call's.
        for repo in [repo for repo in nested if repo.is_linked][:_MOST_NESTED_WORKTREES]:
            looker.at_everything(repo.root)
    _pin(looker, trees, planned)
    if loose := [*named.get(LOOSE, ()), *_loose_records(context, looker)]:
        trees.append(looker.at_paths(LOOSE, loose))
    for tree in filter(running.has_undo, trees):
        # An undo that was killed must not get this call's changes.
        with suppress(locks.LockBusy), locks.locked(store_beside(context.journal.path).undo_lock, 0):
            running.remove_undos(looker.at_everything(tree.root))
    return trees


def start(context: HookContext, trees: list[Tree], planned: Plan, part: str = "") -> int | None:
    """From now on, changes in these trees are attributed to the event's call. Returns the call's id."""
    if not trees:
        return None
    call = running.add_call(trees[0], _facts(context, part))
    for tree in trees:
        running.start(tree, call, part, planned)
    return call


def finish(context: HookContext, planned: Plan, part: str = "") -> tuple[list[RecordedChange], list[tuple[str, Kept]]]:
    """Look after the call. Returns all that it has changed, also for a replay, and the files that got no copy."""
    with looker_for(context) as looker:
        call = running.call_id(looker.db, context.event.session, key_of(context))
        if call is None and not part:
            call = _unseen_start(context, looker, planned)
        elif call and (places := running.of_call(looker.db, call, part)):
            for each in places:
                _look_after(context, looker, each)
            _pin(looker, [Tree.find_or_add(looker.db, each.root) for each in places], planned)
            _deleted_worktrees(looker, planned, call, part)
            _new_records(context, looker, planned, call, part)
            _new_worktrees(context, looker, planned, call, {each.root for each in places})
            running.stop(looker.db, call, part)
        return changes.of_call(looker.db, call) if call else [], looker.failures


def give_up(context: HookContext, looker: Looker, keys: list[str] | None) -> list[RecordedChange]:
    """Close the session's calls whose end was never reported: those with these keys, or all of them.

    Returns the changes during those calls that were not left running in the background.
    """
    session_ends = context.event.kind is EventKind.SESSION_END
    unfinished = [
        each
        for each in running.of_session(looker.db, context.event.session)
        if (keys is None or each.key in keys) and (session_ends or each.doubt is not Evidence.AFTERWARDS)
    ]
    for each in unfinished:
        running.mark_unfinished(looker.db, each.call)
    for each in unfinished:
        _look_after(context, looker, each)
    for each in unfinished:
        running.remove(looker.db, each.call)
    closed = {each.call for each in unfinished if each.doubt is not Evidence.AFTERWARDS}
    return [change for call in sorted(closed) for change in changes.of_call(looker.db, call)]


@contextmanager
def own_work(context: HookContext, rule: str, command: str, directory: str, paths: Iterable[str]) -> Iterator[None]:
    """What a rule writes is the session's own work, so that a formatter cannot hide an edit.

    With no command, the rule is a function, which may write anything.
    """
    planned = Plan(CallKind.SCRIPT, (directory,))
    if command:
        planned = plan.of_line(shell.analyse(command, directory, {}), directory)
    if planned.kind is CallKind.READS:
        yield
        return
    planned = planned._replace(named=(*planned.named, *paths))
    with suppress(HistoryError), looker_for(context) as looker:
        start(context, look_before(context, looker, planned), planned, rule)
    try:
        yield
    finally:
        with suppress(HistoryError, JournalError):
            changed, _ = finish(context, planned, rule)
            context.journal.write(*touches.rows_for(changed, context.config.repo))


def key_of(context: HookContext) -> str:
    return context.event.call_id or context.uid


def _facts(context: HookContext, rule: str) -> CallFacts:
    event = context.event
    if event.command is not None:
        text = shell.without_bodies(event.command)
    elif event.call:
        text = " ".join([event.tool, *(os.path.relpath(path, event.cwd) for path in event.edits[:5])])
    else:
        text = f'rule "{rule}"'
    try:
        turn = context.session.turn_began.get() or 0.0
    except JournalError:
        turn = 0.0
    command = fit(redact(text[: 4 * _MOST_COMMAND_BYTES], context.secrets), _MOST_COMMAND_BYTES)
    return CallFacts(event.session, key_of(context), event.agent, turn, command)


def by_root(context: HookContext, paths: Iterable[str]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for path in paths:
        is_folder = os.path.isdir(path) and not os.path.islink(path)
        grouped.setdefault(root_for(context, path if is_folder else os.path.dirname(path)), []).append(path)
    return grouped


def _roots(context: HookContext, planned: Plan, named: dict[str, list[str]]) -> list[str]:
    roots = [*(root_for(context, directory) for directory in planned.directories), *named]
    if planned.kind > CallKind.PLAIN and context.config.repo:
        roots.append(root_for(context, context.config.repo.root))  # A script may reach it from anywhere.
    return [root for root in dict.fromkeys(roots) if root != LOOSE]


def _nested(trees: list[Tree]) -> list[Repo]:
    """Submodules, clones and worktrees inside these worktrees."""
    roots = {tree.root for tree in trees}
    folders = [folder for tree in trees for folder in tree.other_repositories() if folder not in roots][:_MOST_NESTED]
    return [repo for repo in map(find_repo, folders) if repo and repo.root in folders]


def _pin(looker: Looker, trees: list[Tree], planned: Plan) -> None:
    """A file among build output that a call names by itself may well be written by hand, as `bin/my.sh` is."""
    paths = planned.named if planned.kind is CallKind.EDIT else planned.destroyed
    for tree in (tree for tree in trees if tree.root != LOOSE):
        inside = [path for path in paths if is_within(path, tree.root) and os.path.isfile(path)]
        new = [
            path
            for path in inside[:_MOST_PINNED_AT_ONCE]
            if (record := tree.nearest(path)) and record.kept is Kept.BUILD_OUTPUT
            if not any(map(is_cache, tree.relative(path).split("/")))
        ]
        for path in new:
            tree.follow(path, pinned=True)
        if new:
            looker.at_paths(tree.root, [])


def _deleted_worktrees(looker: Looker, planned: Plan, call: int, part: str) -> None:
    """When a call has deleted a worktree that lay inside its own, what that held is lost by this call too."""
    if planned.kind is CallKind.EDIT:
        return
    for change in changes.select(looker.db, "call = ? AND before_kept = ?", [call, Kept.OTHER_REPOSITORY]):
        if not change.after.exists and (tree := Tree.find(looker.db, change.path)):
            running.start(tree, call, part, planned)
            looker.at_everything(tree.root, ending=call)


def _look(looker: Looker, root: str, kind: CallKind, named: Iterable[str], ending: int | None) -> Tree:
    inside = [path for path in named if is_within(path, root)]
    if kind is CallKind.EDIT:
        return looker.at_paths(root, inside, ending)
    return looker.at_everything(root, inside, ending)


def _look_after(context: HookContext, looker: Looker, call: RunningCall) -> None:
    if call.root != LOOSE:
        _look(looker, call.root, call.kind, call.named, call.call)
    elif tree := Tree.find(looker.db, LOOSE):
        looker.at_paths(LOOSE, [path for path in call.named if tree.get(path)], call.call)


def _loose_records(context: HookContext, looker: Looker) -> list[str]:
    """The files that a stop rule requires a change to, and that no worktree's record covers."""
    found = []
    for path in records.to_follow(context):
        root = root_for(context, os.path.dirname(path))
        tree = Tree.find(looker.db, root) if root != LOOSE else None
        record = tree.get(path) if tree else None
        if not record or record.kept is Kept.BUILD_OUTPUT:
            found.append(path)
    return found


def _new_records(context: HookContext, looker: Looker, planned: Plan, call: int, part: str) -> None:
    if paths := _loose_records(context, looker):
        tree = Tree.find_or_add(looker.db, LOOSE)
        for path in paths:
            # The look before the call saw every record that was there, so one that it did not see is new.
            tree.put(path, tree.get(path) or PathRecord())
        running.start(tree, call, part, planned)
        looker.at_paths(LOOSE, paths, call)


def _unseen_start(context: HookContext, looker: Looker, planned: Plan) -> int | None:
    """For a call whose first event never came, as when hookline was installed or resumed while it ran."""
    named = by_root(context, planned.named)
    roots = dict.fromkeys([*_roots(context, planned, named), *named])
    trees = [Tree.find_or_add(looker.db, root) for root in roots]
    call = start(context, trees, planned._replace(doubt=planned.doubt or Evidence.UNWATCHED))
    if call is None:
        return None
    for root in roots:
        paths = named.get(root, [])
        tree = looker.at_paths(root, paths, call) if root == LOOSE else _look(looker, root, planned.kind, paths, call)
        if planned.kind is CallKind.EDIT and not context.event.failed:
            seen = {change.path for change in changes.of_call(looker.db, call)}
            _adopt(tree, call, [(path, tree.get(path)) for path in paths if path not in seen])
    running.stop(looker.db, call, "")
    return call


def _new_worktrees(context: HookContext, looker: Looker, planned: Plan, call: int, known: set[str]) -> None:
    """The line may have added a worktree, and written in it. All that is not committed there is then its work."""
    if not planned.brings:
        return
    for root in _roots(context, planned, by_root(context, planned.named)):
        repo = find_repo(root)
        if repo and repo.is_linked and root not in known:
            tree = looker.at_everything(root)
            _adopt(tree, call, list(tree.uncommitted()), began_clean=True)


def _adopt(tree: Tree, call: int, files: Iterable[tuple[str, PathRecord | None]], began_clean: bool = False) -> None:
    """Attribute files to a call although no look saw them before it."""
    for path, record in files:
        if not record or record.kept is Kept.BUILD_OUTPUT:
            continue
        before, kept = UNSEEN, Kept.NOT_SEEN
        if began_clean and not record.committed:
            before, kept = NOTHING, Kept.NO_CONTENT
        changes.add(tree, Difference(path, before, kept, record.version), False, [(call, Evidence.NAMED)])
