"""The `worktree` trigger: set-up rules that run once in each new linked worktree."""

import os
from collections.abc import Iterator
from functools import partial

from hookline.config import Rule
from hookline.context import HookContext
from hookline.git import Repo, find_repo
from hookline.rules.actions import perform
from hookline.rules.matching import Step, everywhere, rules_on
from hookline.shell import git_call
from hookline.storage import JournalError
from hookline.storage.state import SetUp, Slot


def steps(context: HookContext) -> Iterator[Step]:
    """No event says that a worktree is new, so the directories of each call are looked at."""
    if not rules_on(context.config, "worktree"):
        return
    for repo in _linked_worktrees(context):
        # A worktree that is removed and added again has the same path, and is new all the same.
        made = repo.creation_stamp()
        for rule in rules_on(context.config_at(repo.root), "worktree"):
            mark = context.state.set_ups(repo.root)[f"{rule.key}:{made}"]
            if _take_on(context, rule, mark):
                yield from perform.steps(context, everywhere(rule, "worktree", repo.root))
                yield rule, partial(mark.set, "done")


def _linked_worktrees(context: HookContext) -> set[Repo]:
    event = context.event
    directories = {event.cwd, *map(os.path.dirname, event.edits)}
    if event.command:
        directories |= {(git_call(command) or command).cwd or event.cwd for command in context.analysis.commands}
    repos = filter(None, map(find_repo, directories))
    return {repo for repo in repos if repo.is_linked}


def _take_on(context: HookContext, rule: Rule, mark: Slot[SetUp]) -> bool:
    """Whether this hook call is the one that runs the rule."""
    claim = [context.uid, int(context.time)]
    try:
        held = mark.get()
        if isinstance(held, list):
            uid, began = held
            if uid == context.uid or context.time > began + rule.seconds("worktree"):
                mark.delete()  # That hook was ended before the rule was done.
        return held != "done" and mark.set_if_empty(claim) == claim
    except JournalError:
        return False  # There is no way to tell what is new. The engine reports the journal.
