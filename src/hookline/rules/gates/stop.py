"""Gates on finishing: they look only at this session's changes, and each has a budget."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from hookline import git, history
from hookline.agents import Answer, Firing, HookEvent
from hookline.config import Rule
from hookline.config.store import digest
from hookline.context import Situation
from hookline.history import FileChange, Survey
from hookline.history.disk import fingerprint
from hookline.patterns import matcher
from hookline.rules.actions import results
from hookline.rules.gates.budget import within_budget
from hookline.rules.matching import Occasion, Step, for_files, listed, root_of, rules_on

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


def steps(situation: Situation, by_event_name: list[Step]) -> list[Step]:
    """The `stop` rules, and those on the agent's own event, each held to its budget."""
    event, journal = situation.event, situation.journal
    found = [(rule, partial(within_budget, situation, rule, "", step)) for rule, step in by_event_name]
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
    gate = _Gate(situation, since)
    return [*found, *gate.steps()]


class _Gate:
    def __init__(self, situation: Situation, since: float) -> None:
        self._situation, self._since = situation, since
        self._journal, self._session = situation.journal, situation.event.session
        self._surveys: dict[str, tuple[Survey, list[str]]] = {}
        self._changes: dict[str, FileChange] = {}

    def steps(self) -> Iterator[Step]:
        situation, by_root = self._situation, {}
        for place in history.roots_since(self._journal, self._session, self._since):
            setup = situation.setup_at(place) if place else situation.setup
            rules = rules_on(setup, "stop")
            if place and not os.path.isdir(place):
                yield from ((rule, partial(self._gone, rule, place)) for rule in rules_on(situation.setup, "stop")[:1])
            elif rules and (place or not setup.repo):
                by_root[setup.repo.root if setup.repo else root_of(situation)] = rules
                live = [name for name in history.live_sessions(self._journal, place) if name != self._session]
                survey = Survey(self._journal, git.find_repo(place) if place else None, [self._session, *live])
                self._surveys[place] = survey, live
                self._changes |= {change.path: change for change in survey.changes(self._session) if change.touches}
        called = set()
        for root, rules in by_root.items():
            own = [change for change in self._changes.values() if self._root_for(change.path) == root]
            mine = [change.path for change in own if change.owner == "mine" and self._still_stands(change)]
            unsure = [change.path for change in own if change.owner == "unsure" and change.changed_since(self._since)]
            for rule in rules:
                for occasion in for_files(rule, "stop", root, mine):
                    if any(self._changes[path].changed_since(self._since) for path in occasion.paths):
                        called.add(rule.key)
                        yield rule, partial(self._check, occasion)
                if candidates := [
                    path for occasion in for_files(rule, "stop", root, unsure) for path in occasion.paths
                ]:
                    yield rule, partial(self._mention, rule, root, candidates)
        # A function that is narrowed by nothing decides for itself whether the turn needs a look.
        for rule in rules_on(situation.setup, "stop"):
            if rule.call and not (rule.paths or rule.dir or rule.key in called):
                yield rule, partial(self._check, Occasion(rule, "stop", root_of(situation), root_of(situation)))

    def _gone(self, rule: Rule, root: str) -> Firing | None:
        if not self._situation.first_time(f"gone:{root}"):
            return None
        message = f"hookline: this session worked in {root}, which is gone, so no stop rule has checked that work."
        return Firing(rule.name, Answer(message=message), "report")

    def _still_stands(self, change: FileChange) -> bool:
        """An earlier turn's work that a pull or a checkout has since replaced is not ours to answer for."""
        return not change.replaced or change.changed_since(self._since)

    def _root_for(self, path: str) -> str:
        repo = self._situation.setup_at(os.path.dirname(path)).repo
        return repo.root if repo else root_of(self._situation)

    def _check(self, occasion: Occasion) -> Firing | None:
        rule, key = occasion.rule, f"passed:{occasion.rule.key}:{occasion.directory}"
        if rule.run and self._journal.get(self._session, key) == _state(occasion.paths, rule):
            return None
        firing = self._require(occasion) if rule.require_change else results.fire(self._situation, occasion)
        if firing and rule.run and firing.result == "pass":
            self._journal.put(self._session, key, _state(occasion.paths, rule))
        if firing and rule.run and firing.result == "block" and (theirs := self._others(occasion)):
            note = (
                f"\n\nAnother session is changing {listed(theirs, occasion.directory)}. Those files are not yours to "
                "mend: leave them alone, and if the failure comes from them, say so and finish."
            )
            firing = firing._replace(answer=Answer("block", firing.answer.reason + note))
            rule = rule._replace(max_blocks=min(rule.max_blocks, 1))
        mine = [path for path, change in self._changes.items() if change.owner == "mine"]
        return within_budget(self._situation, rule, _state(mine, rule), lambda: firing)

    def _require(self, occasion: Occasion) -> Firing:
        patterns, directory = occasion.rule.require_change, occasion.directory
        home = self._situation.places.home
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
            return Firing(occasion.rule.name, Answer())
        work = [path for path in occasion.paths if self._changes[path].changed_since(self._since)]
        reason = f"{occasion.title}: this session changed {listed(work, directory)}, and not {' or '.join(patterns)}."
        if occasion.rule.holds("stop"):
            reason += " Record those changes there. Record only those: never work that you did not do yourself."
        return results.failed(occasion, reason)

    def _others(self, occasion: Occasion) -> list[str]:
        paths = {path for survey, live in self._surveys.values() for path in survey.uncommitted_by(live)}
        return sorted(path for path in paths - set(occasion.paths) if occasion.covers(path))

    def _mention(self, rule: Rule, root: str, paths: list[str]) -> Firing | None:
        """Unsure never holds the agent. The person hears of each such change once."""
        new = [path for path in paths if self._situation.first_time(f"unsure:{path}:{self._changes[path].content}")]
        if not new:
            return None
        message = (
            f"hookline: {listed(new, root)} may be this session's work ({self._changes[new[0]].evidence}). "
            f'That is not sure, so rule "{rule.name}" did not hold the agent for it.'
        )
        return Firing(rule.name, Answer(message=message), "report")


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
