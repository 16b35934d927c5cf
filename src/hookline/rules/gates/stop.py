"""Gates on finishing: they look only at this session's changes, and each has a budget."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from hookline import git, history
from hookline.agents import Answer, HookEvent, RuleResult
from hookline.config import Rule
from hookline.config.store import digest
from hookline.context import HookContext
from hookline.history import Attribution, FileChange
from hookline.history.disk import fingerprint
from hookline.patterns import matcher
from hookline.rules.actions import perform
from hookline.rules.gates.budget import within_budget
from hookline.rules.matching import RuleMatch, Step, for_files, listed, root_of, rules_on

_MOST_RECORDS = 2000


def awaits_subagents(event: HookEvent) -> bool:
    """The agent will be woken when they end. A dev server in the background is no reason to wait."""
    tasks = event.raw.get("background_tasks") if event.name == "Stop" else None
    running = [
        task
        for task in tasks or ()
        if isinstance(task, dict) and task.get("status", "running") in ("running", "pending")
    ]
    return any(task.get("type") in ("subagent", "workflow", "teammate") for task in running)


def steps(context: HookContext, by_event_name: list[Step]) -> list[Step]:
    """The `stop` rules, and those on the agent's own event, each held to its budget."""
    event, journal = context.event, context.journal
    found = [(rule, partial(within_budget, context, rule, "", step)) for rule, step in by_event_name]
    if event.name != "Stop":
        return list(found)
    # A turn whose stop was put off, or that ended on an error, stays owed, even if the person types a prompt meanwhile.
    since = history.turn_start(journal, event.session)
    owed = journal.get(event.session, "owed")
    if awaits_subagents(event):
        journal.claim(event.session, "owed", since)
        return list(found)
    if owed is not None:
        since = min(since, owed)
        journal.put(event.session, "turn", since)  # So that the stop after a block looks as far back.
        journal.drop(event.session, "owed")
    gate = _Gate(context, since)
    return [*found, *gate.steps()]


class _Gate:
    def __init__(self, context: HookContext, since: float) -> None:
        self._context, self._since = context, since
        self._journal, self._session = context.journal, context.event.session
        self._surveys: dict[str, tuple[Attribution, list[str]]] = {}
        self._changes: dict[str, FileChange] = {}

    def steps(self) -> Iterator[Step]:
        context, by_root = self._context, {}
        for place in history.roots_since(self._journal, self._session, self._since):
            config = context.config_at(place) if place else context.config
            rules = rules_on(config, "stop")
            if place and not os.path.isdir(place):
                yield from ((rule, partial(self._gone, rule, place)) for rule in rules_on(context.config, "stop")[:1])
            elif rules and (place or not config.repo):
                by_root[config.repo.root if config.repo else root_of(context)] = rules
                live = [name for name in history.live_sessions(self._journal, place) if name != self._session]
                survey = Attribution(self._journal, git.find_repo(place) if place else None, [self._session, *live])
                self._surveys[place] = survey, live
                self._changes |= {change.path: change for change in survey.changes(self._session) if change.touches}
        called = set()
        for root, rules in by_root.items():
            own = [change for change in self._changes.values() if self._root_for(change.path) == root]
            mine = [change.path for change in own if change.owner == "mine" and self._still_stands(change)]
            unsure = [change.path for change in own if change.owner == "unsure" and change.changed_since(self._since)]
            for rule in rules:
                for match in for_files(rule, "stop", root, mine):
                    if any(self._changes[path].changed_since(self._since) for path in match.paths):
                        called.add(rule.key)
                        yield rule, partial(self._check, match)
                if candidates := [path for match in for_files(rule, "stop", root, unsure) for path in match.paths]:
                    yield rule, partial(self._mention, rule, root, candidates)
        # A function that is narrowed by nothing decides for itself whether the turn needs a look.
        for rule in rules_on(context.config, "stop"):
            if rule.call and not (rule.paths or rule.dir or rule.key in called):
                yield rule, partial(self._check, RuleMatch(rule, "stop", root_of(context), root_of(context)))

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
        rule, key = match.rule, f"passed:{match.rule.key}:{match.directory}"
        if rule.run and self._journal.get(self._session, key) == _state(match.paths, rule):
            return None
        result = self._require(match) if rule.require_change else perform.fire(self._context, match)
        if result and rule.run and result.outcome == "pass":
            self._journal.put(self._session, key, _state(match.paths, rule))
        if result and rule.run and result.outcome == "block" and (theirs := self._others(match)):
            note = (
                f"\n\nAnother session is changing {listed(theirs, match.directory)}. Those files are not yours to "
                "mend: leave them alone, and if the failure comes from them, say so and finish."
            )
            result = result._replace(answer=Answer("block", result.answer.reason + note))
            rule = rule._replace(max_blocks=min(rule.max_blocks, 1))
        mine = [path for path, change in self._changes.items() if change.owner == "mine"]
        return within_budget(self._context, rule, _state(mine, rule), lambda: result)

    def _require(self, match: RuleMatch) -> RuleResult:
        patterns, directory = match.rule.require_change, match.directory
        home = self._context.places.home
        spelled = [home + pattern[1:] if pattern.startswith("~/") else pattern for pattern in patterns]
        on_disk = set(islice(_records_on_disk(spelled, directory), _MOST_RECORDS))
        written = history.wrote_since(self._journal, self._session, self._since, on_disk)
        inside = matcher(patterns)
        records = {
            path
            for path in written
            if path in on_disk or (path.startswith(f"{directory}/") and inside(path[len(directory) + 1 :]))
        }
        if records:
            return RuleResult(match.rule.name, Answer())
        work = [path for path in match.paths if self._changes[path].changed_since(self._since)]
        reason = f"{match.title}: this session changed {listed(work, directory)}, and not {' or '.join(patterns)}."
        if match.rule.holds("stop"):
            reason += " Record those changes there. Record only those: never work that you did not do yourself."
        return perform.failed(match, reason)

    def _others(self, match: RuleMatch) -> list[str]:
        paths = {path for survey, live in self._surveys.values() for path in survey.uncommitted_by(live)}
        return sorted(path for path in paths - set(match.paths) if match.covers(path))

    def _mention(self, rule: Rule, root: str, paths: list[str]) -> RuleResult | None:
        """Unsure never holds the agent. The person hears of each such change once."""
        new = [path for path in paths if self._context.first_time(f"unsure:{path}:{self._changes[path].content}")]
        if not new:
            return None
        message = (
            f"hookline: {listed(new, root)} may be this session's work ({self._changes[new[0]].evidence}). "
            f'That is not sure, so rule "{rule.name}" did not hold the agent for it.'
        )
        return RuleResult(rule.name, Answer(message=message), "report")


def _state(paths: Sequence[str], rule: Rule) -> str:
    return digest(ascii((rule.run, rule.call, [(path, fingerprint(path)) for path in sorted(paths)])).encode())


def _records_on_disk(patterns: Sequence[str], directory: str) -> Iterator[str]:
    """A record may be ignored by git or lie outside the repository, so git cannot list it."""
    import glob

    for pattern in patterns:
        for spelling in {pattern, pattern.lstrip("/")}:
            # Walking the whole tree for a pattern such as **/NOTES.md would cost more than all the rest.
            for found in glob.iglob(
                spelling, root_dir=directory, recursive=not spelling.startswith("**"), include_hidden=True
            ):
                path = os.path.realpath(os.path.join(directory, found))
                if os.path.isfile(path):
                    yield path
                elif "**" not in spelling:
                    yield from (f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names)
