"""`hookline changes`."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import click

from hookline.agents.inspectors import session_variables
from hookline.cli.common import json_option, print_json, say, this_repo
from hookline.config import effective_config
from hookline.errors import HooklineError
from hookline.git import Repo
from hookline.history import changes
from hookline.history.attribution import Attribution, FileChange, live_sessions
from hookline.history.look import Looker, looking
from hookline.history.tree import Tree
from hookline.storage import Journal, State, touches
from hookline.system.places import usual_places

_WEEK = 7 * 86400


@click.command()
@click.option("--session", envvar=session_variables(), help="An id, or its beginning.")
@json_option
def command(session: str | None, as_json: bool) -> None:
    """Which session changed which file in this worktree, and how sure that is.

    With --session, or inside an agent's shell, each file is shown as that session sees it: mine, another's or unsure.
    """
    repo, journal = this_repo(), Journal(usual_places().journal)
    rows = list(_seen_by(journal, repo, session) if session else _by_author(journal, repo))
    if as_json:
        print_json(rows)
    elif not rows:
        say("Nothing has changed.")
    else:
        from hookline.reports.table import print_table
        from hookline.reports.words import short_session

        words = {} if session else {"mine": "sure", "another's": "no session"}
        print_table(
            ("File", "Session", "Whose", "Evidence"),
            (
                (
                    row["path"] + " (committed)" * row["committed"],
                    f"{row['agent']} {short_session(row['session'])}" if row["agent"] else "",
                    words.get(row["owner"], row["owner"]),
                    row["evidence"],
                )
                for row in rows
            ),
        )


def _seen_by(journal: Journal, repo: Repo, prefix: str) -> Iterator[dict[str, Any]]:
    sql = "SELECT DISTINCT session FROM events WHERE session BETWEEN ? AND ? || x'ff' LIMIT 2"
    found = [name for (name,) in journal.query(sql, prefix, prefix)]
    if len(found) != 1 and prefix not in found:
        raise HooklineError(
            f'{"More than one" if found else "No"} session begins with "{prefix}". `hookline log` lists them.'
        )
    with _looking(journal, repo) as looker:
        attribution = Attribution(looker, repo.root, found[:1], every_file=True)
    return (_row(repo, change) for change in attribution.changes(found[0]))


@contextmanager
def _looking(journal: Journal, repo: Repo) -> Iterator[Looker]:
    with looking(journal, partial(effective_config, usual_places())) as looker:
        if Tree.find(looker.db, repo.root) or touches.any_in(journal, repo.root):
            looker.at_everything(repo.root)
        yield looker


def _by_author(journal: Journal, repo: Repo) -> Iterator[dict[str, Any]]:
    """A row for each file and each session that changed it. A finished session's committed work is history."""
    with _looking(journal, repo) as looker:
        sessions = changes.sessions_since(looker.db, repo.root, time.time() - _WEEK)
        live = live_sessions(looker.db, State(journal), repo.root)
        attribution = Attribution(looker, repo.root, sessions, every_file=True)
    authored = [
        change
        for session in sessions
        for change in attribution.changes(session)
        if change.work and (session in live or not change.committed)
    ]
    explained = {change.path for change in authored if not change.committed}
    rest = [
        change._replace(evidence="no call of a session wrote it")
        for change in attribution.changes("")
        if change.path not in explained
    ]
    return (_row(repo, change) for change in sorted((*authored, *rest), key=lambda change: change.path))


def _row(repo: Repo, change: FileChange) -> dict[str, Any]:
    last = change.work[-1] if change.work else None
    return {
        "path": os.path.relpath(change.path, repo.root),
        "owner": change.owner,
        "session": last and last.session,
        "agent": last and last.agent,
        "evidence": change.evidence,
        "committed": change.committed,
    }
