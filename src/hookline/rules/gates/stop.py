"""Gates on finishing: they look only at this session's changes, and each has a budget."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from hookline.config import Rule
from hookline.config.store import digest
from hookline.context import HookContext
from hookline.history import changes, records
from hookline.history.attribution import Attribution, FileChange, live_sessions, wrote_since
from hookline.history.calls import looker_for
from hookline.history.reading import fingerprint
from hookline.history.store import store_beside
from hookline.model.answer import Answer, RuleResult
from hookline.patterns import matcher
from hookline.rules.actions import outcomes, perform
from hookline.rules.gates.budget import within_budget
from hookline.rules.matching import RuleMatch, Step, for_files, listed, root_of, rules_on


def steps(context: HookContext) -> Iterable[Step]:
    session = context.session
    since = session.turn_began.get() or 0.0
    if context.event.subagents_running:
        # The agent will be woken again. The next stop must look this far back, even if the user types a prompt first.
        session.unchecked_since.set_if_empty(since)
        return []
    if (earlier := session.unchecked_since.get()) is not None:
        since = min(since, earlier)
        session.turn_began.set(since)  # So that the stop after a block looks as far back.
        session.unchecked_since.delete()
    return _StopGate(context, since).steps()


class _StopGate:
    def __init__(self, context: HookContext, since: float) -> None:
        self._context, self._since = context, since
        self._store, self._session = store_beside(context.journal.path), context.event.session
        self._attributions: dict[str, tuple[Attribution, list[str]]] = {}
        """By worktree: who changed what, and the other sessions that work there."""
        self._changes: dict[str, FileChange] = {}
        self._checked: set[str] = set()

    def steps(self) -> Iterator[Step]:
        context = self._context
        own_rules = rules_on(context.config, "stop")
        by_root = {}
        for place in self._places():
            config = context.config_at(place) if place else context.config
            rules = rules_on(config, "stop")
            if place and not os.path.isdir(place):
                yield from ((rule, partial(self._gone, rule, place)) for rule in own_rules[:1])
            elif rules and (place or not config.repo):
                try:
                    self._look_at(place)
                    by_root[config.repo.root if config.repo else root_of(context)] = rules
                except Exception as error:  # The other worktrees are still checked.
                    yield from outcomes.fault_steps(context, rules, context.describe(error))
        for root, rules in by_root.items():
            yield from self._steps_in(root, rules)
        # A function that is narrowed by nothing decides for itself whether the turn needs a look.
        for rule in own_rules:
            if rule.call and not (rule.paths or rule.dir or rule.key in self._checked):
                yield rule, partial(self._check, RuleMatch(rule, "stop", root_of(context), root_of(context)))

    def _places(self) -> list[str]:
        if not self._store.exists:
            return []
        with self._store.transaction() as db:
            return changes.roots_since(db, self._session, self._since)

    def _look_at(self, place: str) -> None:
        with looker_for(self._context) as looker:
            others = [name for name in live_sessions(looker.db, self._context.state, place) if name != self._session]
            attribution = Attribution(looker, place, [self._session, *others])
        self._attributions[place] = attribution, others
        self._changes |= {change.path: change for change in attribution.changes(self._session) if change.work}

    def _steps_in(self, root: str, rules: list[Rule]) -> Iterator[Step]:
        here = [change for change in self._changes.values() if self._root_for(change.path) == root]
        mine = [change.path for change in here if change.owner == "mine" and self._still_stands(change)]
        unsure = [change.path for change in here if change.owner == "unsure" and change.changed_since(self._since)]
        for rule in rules:
            for match in for_files(rule, "stop", root, mine):
                if any(self._changes[path].changed_since(self._since) for path in match.paths):
                    self._checked.add(rule.key)
                    yield rule, partial(self._check, match)
            if candidates := [path for match in for_files(rule, "stop", root, unsure) for path in match.paths]:
                yield rule, partial(self._mention, rule, root, candidates)

    def _gone(self, rule: Rule, root: str) -> RuleResult | None:
        if not self._context.first_time(f"gone:{root}"):
            return None
        message = f"hookline: this session worked in {root}, which is gone, so no stop rule has checked that work."
        return RuleResult(rule.name, Answer(message=message), "report")

    def _still_stands(self, change: FileChange) -> bool:
        """An earlier turn's work that a pull or a checkout has since replaced is not ours to answer for."""
        return not change.replaced or change.changed_since(self._since)

    def _root_for(self, path: str) -> str:
        repo = self._context.config_at(os.path.dirname(path)).repo
        return repo.root if repo else root_of(self._context)

    def _check(self, match: RuleMatch) -> RuleResult | None:
        rule = match.rule
        last_pass = self._context.session.stop_passes[f"{rule.key}:{match.directory}"]
        if rule.run and last_pass.get() == _state(match.paths, rule):
            return None
        result = self._require(match) if rule.require_change else perform.fire(self._context, match)
        if result and rule.run and result.outcome == "pass":
            last_pass.set(_state(match.paths, rule))
        if result and rule.run and result.outcome == "block" and (theirs := self._others(match)):
            note = (
                f"\n\nAnother session is changing {listed(theirs, match.directory)}. Those files are not yours to "
                "fix: leave them alone, and if the failure comes from them, say so and finish."
            )
            result = result._replace(answer=Answer("block", result.answer.reason + note))
            rule = rule._replace(max_blocks=min(rule.max_blocks, 1))
        mine = [path for path, change in self._changes.items() if change.owner == "mine"]
        return within_budget(self._context, rule, _state(mine, rule), lambda: result)

    def _require(self, match: RuleMatch) -> RuleResult:
        patterns, directory = match.rule.require_change, match.directory
        on_disk = set(records.on_disk(patterns, directory, self._context.places.home))
        with self._store.transaction() as db:
            written = wrote_since(db, self._session, self._since)
        inside = matcher(patterns)
        changed_records = {
            path
            for path in written
            if path in on_disk or (path.startswith(f"{directory}/") and inside(path[len(directory) + 1 :]))
        }
        if changed_records:
            return RuleResult(match.rule.name, Answer())
        work = [path for path in match.paths if self._changes[path].changed_since(self._since)]
        reason = f"{match.title}: this session changed {listed(work, directory)}, and not {' or '.join(patterns)}."
        if match.rule.blocks("stop"):
            reason += " Record those changes there. Record only those: never work that you did not do yourself."
        return outcomes.failed(match, reason)

    def _others(self, match: RuleMatch) -> list[str]:
        paths = {
            path for attribution, others in self._attributions.values() for path in attribution.uncommitted_by(others)
        }
        return sorted(path for path in paths - set(match.paths) if match.covers(path))

    def _mention(self, rule: Rule, root: str, paths: list[str]) -> RuleResult | None:
        """A change that may not be the session's own never blocks it. The user is told of each such change once."""
        new = [path for path in paths if self._context.first_time(f"unsure:{path}:{self._changes[path].content}")]
        if not new:
            return None
        message = (
            f"hookline: {listed(new, root)} may be this session's work ({self._changes[new[0]].evidence}). "
            f'That is not sure, so rule "{rule.name}" did not block the agent for it.'
        )
        return RuleResult(rule.name, Answer(message=message), "report")


def _state(paths: Sequence[str], rule: Rule) -> str:
    return digest(ascii((rule.run, rule.call, [(path, fingerprint(path)) for path in sorted(paths)])).encode())
