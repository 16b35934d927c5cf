"""`hookline undo`."""

import os
import re
import shlex
import sys
from collections.abc import Sequence

import click

from hookline.agents.inspectors import session_variables
from hookline.cli.common import say
from hookline.cli.history_common import CALL_ID, absolute, current_folder, in_agent_shell, shown, the_history
from hookline.cli.review import confirm, yes_option
from hookline.errors import HooklineError
from hookline.history.choosing import UndoRequest
from hookline.history.listing import DeletedRef
from hookline.history.reverting import LeftAlone, PathStep
from hookline.history.undo import History, UndoPlan
from hookline.reports.table import cut, one_line
from hookline.reports.words import clock, counted

_MOST_LINES = 40


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--id", "call", type=CALL_ID, metavar="ID", help="This call. `hookline history` lists the ids.")
@click.option("--turn", is_flag=True, help="All calls of the latest turn that changed files.")
@click.option("--session", metavar="ID", help="All calls of this session. The start of its id is enough.")
@click.option("--dry-run", is_flag=True, help="Only show what would be done.")
@yes_option
def command(
    paths: tuple[str, ...], call: int | None, turn: bool, session: str | None, dry_run: bool, yes: bool
) -> None:
    """Take back the latest call that changed files or, with PATH, the latest that changed those paths.

    Later edits stay. Run it again to go one call further back. The exit status is 1 if a file was left as it is.
    """
    if call is not None and (turn or session):
        raise click.UsageError("--id names one call, so it cannot be used with --turn or --session.")
    if session == "":
        raise click.BadParameter("It is empty.", param_hint="--session")
    cwd = current_folder()
    wanted = tuple(absolute(path, cwd) for path in paths)
    with the_history() as history:
        if not history.store.exists:
            raise HooklineError("Nothing to undo: hookline has not recorded any call yet.")
        asker = _asking_session(history)
        plan = history.plan_undo(UndoRequest(cwd, wanted, call, turn, session or "", asker))
        if not plan.calls:
            _nothing_to_undo(call, bool(paths), asker)
            return
        _show(plan, cwd, dry_run)
        is_complete = not (plan.left or plan.left_refs) if dry_run else _carry_out(history, plan, asker, cwd, yes)
    if not is_complete:
        if call is None and not session:
            say("The same command would try this again. To go further back, choose a call with --id.")
        sys.exit(1)
    if not plan.has_work:
        say("Nothing to do: the files are already as they were before.")


def _carry_out(history: History, plan: UndoPlan, asker: str | None, cwd: str, yes: bool) -> bool:
    """Returns whether all was taken back. One that writes nothing is recorded too, so that the next moves on."""
    if plan.has_work:
        confirm("Go ahead?", yes)
    result = history.carry_out(plan, asker)
    _show_left(result.left[len(plan.left) :], result.left_refs[len(plan.left_refs) :], cwd)
    is_complete = not (result.left or result.left_refs)
    if plan.has_work:
        say(f"{'Done' if is_complete else 'Partly done'}. To redo: hookline undo --id {result.call}")
    return is_complete


def _asking_session(history: History) -> str | None:
    if not in_agent_shell():
        return None
    # An agent that another agent started has the variables of both. The one that runs this made the latest call.
    sessions = [value for name in session_variables() if (value := os.environ.get(name))]
    sql = f"SELECT session FROM calls WHERE session IN ({', '.join('?' * len(sessions))}) ORDER BY id DESC LIMIT 1"
    with history.store.transaction() as db:
        row = db.execute(sql, sessions).fetchone()
    if not row:
        raise HooklineError(
            "This is an agent's shell, and hookline knows no calls of its session. An agent may take back only its "
            "own calls. Ask the user to run this in a terminal of their own."
        )
    return str(row[0])


def _nothing_to_undo(call: int | None, has_paths: bool, asker: str | None) -> None:
    if call is not None and not has_paths:
        say(f"Call {call} has already been taken back.")
        return
    whose = f"call {call}" if call else "a call of this session" if asker else "a call"
    where = "to those paths" if has_paths else "in this worktree"
    raise HooklineError(f"Nothing to undo: no change {where} by {whose} is left. `hookline history` lists the calls.")


def _show(plan: UndoPlan, cwd: str, dry_run: bool) -> None:
    say(f"{'Would take' if dry_run else 'Taking'} back {counted(len(plan.calls), 'call')}:", bold=True)
    _some_lines([f"  {call.id}  {clock(call.time)}  {cut(one_line(call.command), 80)}" for call in plan.calls])
    steps = [step for tree in plan.trees for step in tree.steps if step.now.version.is_file or step.wanted.is_file]
    lines = [f"{_verb(step):8} {shown(step.path, cwd)}" for step in steps]
    _some_lines(lines, every=dry_run)
    _some_lines([f"restore  {one_line(each.label)}" for each in plan.refs], every=dry_run)
    folders = [folder for tree in plan.trees for folder in tree.rebuildable]
    _some_lines([f"skip     {shown(folder, cwd)}/: build output and dependencies have no copy" for folder in folders])
    _show_left(plan.left, plan.left_refs, cwd, every=dry_run)


def _verb(step: PathStep) -> str:
    if not step.wanted.is_file:
        return "remove"
    return "merge" if step.merged is not None else "restore"


def _show_left(
    left: Sequence[LeftAlone], refs: Sequence[tuple[DeletedRef, str]], cwd: str, every: bool = False
) -> None:
    lines = []
    for each in left:
        line = f"leave    {shown(each.path, cwd)}: {one_line(each.reason)}"
        if each.old_version_in:
            word = _quoted(os.path.relpath(each.path, cwd))
            line += f"\n         The old version: hookline history --id {each.old_version_in} --show {word}"
        lines.append(line)
    _some_lines([*lines, *(f"leave    {one_line(f'{each.label}: {why}')}" for each, why in refs)], every, "yellow")


def _some_lines(lines: list[str], every: bool = False, colour: str | None = None) -> None:
    for line in lines if every else lines[:_MOST_LINES]:
        say(line, fg=colour)
    if not every and len(lines) > _MOST_LINES:
        say(f"... and {len(lines) - _MOST_LINES:,} more", fg=colour)


def _quoted(path: str) -> str:
    """For a shell, in a form that can be printed and copied."""
    if one_line(path) == path:
        return shlex.quote(path)
    escaped = re.sub(rb"[^\w./-]", lambda found: b"\\x%02x" % found[0][0], os.fsencode(path))
    return f"$'{escaped.decode()}'"
