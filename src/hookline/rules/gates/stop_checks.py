"""Which stop rules have not yet passed on a session's work. The stop gate and `hookline status` both ask here.

A check is one rule in one directory. Its last run is stored with a digest of the work that the run saw, and with a mark
for each content that a passing run has ever seen. Comparing these with the work as it is now says whether the check is
due. Turns play no part in that, so an interrupt, an error or a message in the middle of a turn cannot hide a change.
"""

import os
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hookline.config import EffectiveConfig, Rule
from hookline.config.store import digest
from hookline.context import HookContext
from hookline.history import records
from hookline.history.attribution import wrote_since
from hookline.history.left_work import LeftFile
from hookline.history.store import store_beside
from hookline.history.tree import LOOSE
from hookline.model.answer import RuleResult
from hookline.model.change import RecordedChange
from hookline.patterns import matcher
from hookline.rules.gates.budget import looks_at_reply
from hookline.rules.gates.session_work import OwnFile, OwnWork, arrivals, mark_of, places_of, written_in_gone
from hookline.rules.matching import RuleMatch, directory_for, for_files, listed, root_of
from hookline.storage.state import Slot, StopRun

_NEVER = StopRun(time=0.0, work="", result="error", passed=[], passed_at=0.0, every_stop=False)


class Worksite(NamedTuple):
    """A worktree in which the session has worked, with its stop rules. Paused rules are among them."""

    root: str
    config: EffectiveConfig
    rules: list[Rule]
    places: list[str]


class Gap(NamedTuple):
    """Work that a rule has not checked, and now cannot check."""

    rule: Rule
    why: str
    version: str = ""
    """Tells it from an earlier gap in the same files."""


def stop_rules(config: EffectiveConfig) -> list[Rule]:
    return [rule for rule in (*config.user.rules, *config.project.rules) if rule.enabled and "stop" in rule.on]


def sites(context: HookContext) -> list[Worksite]:
    """The session's own worktree comes first. Those that are gone come last, and get the rules of that one."""
    own = Worksite(root_of(context), context.config, stop_rules(context.config), [])
    found = {own.root: own}
    for place in sorted(places_of(context), key=os.path.isdir, reverse=True):
        if place == LOOSE:
            if not context.config.repo:
                own.places.append(place)
        elif not os.path.isdir(place):
            found[place] = own._replace(root=place, places=[place])
        elif (config := context.config_at(place)).repo:
            root = config.repo.root
            found.setdefault(root, Worksite(root, config, stop_rules(config), [])).places.append(place)
    return [site for site in found.values() if site.rules]


def run_slot(context: HookContext, match: RuleMatch, session: str | None = None) -> Slot[StopRun]:
    """A rule that has been edited is another rule, so its old runs count for nothing."""
    name = digest(ascii((match.rule._replace(code_root=""), match.directory)).encode())[:20]
    return (context.session if session is None else context.state.session(session)).stop_runs[name]


class Check:
    def __init__(self, context: HookContext, match: RuleMatch, work: OwnWork) -> None:
        self._context, self.rule, self.work = context, match.rule, work
        self.last = run_slot(context, match).get() or _NEVER
        self._passed = set(self.last["passed"])
        self._files = [each for each in work.files.values() if _is_visible(match, each.path)]
        if match.rule.require_change:  # Merged work needs its record where it was done.
            self._files = [each for each in self._files if not each.merged]
        self.digest = digest(ascii(sorted(each.mark for each in self._files)).encode())
        self.new = [each for each in self._files if each.mark not in self._passed]
        """The files whose content no passing run has seen."""
        # Work that has passed, and that a pull has since replaced, is no longer the session's to answer for.
        stale = {each.path for each in self._files if each.replaced and each.mark in self._passed}
        found = for_files(match.rule, "stop", match.root, [path for path in match.paths if path not in stale])
        self.match = next(found, match._replace(files=(), deleted=()))

    @property
    def is_due(self) -> bool:
        if self.has_unseen_work or _runs_at_every_stop(self._context, self.match):
            return True
        if not self._has_files:
            return False
        if self.last["result"] in ("blocked", "error"):
            return True
        is_same_turn = self.last["time"] >= (self._context.session.turn_began.get() or 0)
        return is_same_turn and looks_at_reply(self._context, self.match)

    @property
    def has_unseen_work(self) -> bool:
        """Whether the session has changed something that no completed run has seen."""
        if not self._has_files:
            return False
        if self.digest == self.last["work"]:
            return self.is_merged_since(self.last["time"])
        # If the user has only taken some of the work away, the session has nothing new to answer for.
        return bool(self.new) or self.work.last_change > self.last["time"]

    def is_merged_since(self, moment: float) -> bool:
        return not self.rule.require_change and self.work.last_merge > moment

    @property
    def has_failed(self) -> bool:
        if self.last is _NEVER or self.last["result"] == "passed":
            return False
        return self._has_files or self.last["every_stop"]

    @property
    def _has_files(self) -> bool:
        if self.rule.require_change:
            return bool(self.unrecorded)
        # The cause of a failure may lie outside `paths`, so taking back the files in `paths` does not end it.
        return bool(self.match.paths or (self._files and _is_open(self.rule, self.last)))

    @property
    def unrecorded(self) -> list[OwnFile]:
        """For `require_change`: the matching files that no record is known to cover."""
        began, matching = runs_began(self._context), set(self.match.paths)
        return [each for each in self.new if each.path in matching and each.time > began]

    @property
    def unsure(self) -> list[OwnFile]:
        """If all that sets the rule off may be somebody else's work: those files."""
        if _runs_at_every_stop(self._context, self.match):
            return []
        matching = [each for each in map(self.work.files.get, self.match.paths) if each]
        if self.rule.require_change:
            files = self.unrecorded
        elif matching and all(each.sure_mark is None for each in matching):
            return matching
        else:
            files = self.new
        return [] if any(map(self.is_surely_new, files)) else files

    def is_surely_new(self, file: OwnFile) -> bool:
        return file.sure_mark is not None and file.sure_mark not in self._passed

    def is_recorded(self) -> bool:
        """Whether the session has changed a `require_change` file along with its latest work, or after it."""
        context, session = self._context, self._context.session
        last_stop = session.last_stop.get() or runs_began(context)
        since = min(last_stop, session.turn_began.get() or 0.0, max(each.time for each in self.unrecorded))
        with store_beside(context.journal.path).transaction() as db:
            written = wrote_since(db, context.event.session, since)
        written |= {each.path for each in self.work.files.values() if each.time >= since and not each.merged}
        return _has_record(context, self.match, written)

    def store(self, result: RuleResult | None, also_seen: Iterable[str] = ()) -> None:
        """`result` is None if the rule had nothing to do. `also_seen` are the marks of other sessions' files."""
        every_stop = _runs_at_every_stop(self._context, self.match)
        run = self.last.copy()
        run.update({"time": time.time(), "work": self.digest, "result": "passed", "every_stop": every_stop})
        if result and result.outcome in ("block", "report", "error"):
            run["result"] = "blocked" if result.outcome == "block" else "failed" if result.mark == "report" else "error"
        else:
            marks = (mark for each in self._files for mark in (each.mark, each.sure_mark) if mark)
            run["passed"] = sorted({*self._passed, *marks, *also_seen})
            run["passed_at"] = run["time"]
        run_slot(self._context, self.match).set(run)


def checks_in(context: HookContext, site: Worksite, work: OwnWork) -> Iterator[Check]:
    for rule in site.rules:
        matches = list(for_files(rule, "stop", site.root, work.files))
        if not (matches or rule.paths or rule.dir):
            matches = [RuleMatch(rule, "stop", site.root, site.root)]  # It may be about the reply.
        elif rule.paths:
            folders = {directory_for(rule, site.root, path) for path in work.files} - {
                each.directory for each in matches
            }
            others = (RuleMatch(rule, "stop", site.root, folder) for folder in sorted(filter(None, folders)))
            matches += (each for each in others if _is_open(rule, run_slot(context, each).get() or _NEVER))
        yield from (Check(context, match, work) for match in matches)


def _is_open(rule: Rule, last: StopRun) -> bool:
    """Whether the last run failed, and the rule can run again with no files."""
    return last is not _NEVER and last["result"] != "passed" and not rule.require_change and "{files}" not in rule.run


def left_gaps(context: HookContext, site: Worksite, work: OwnWork) -> Iterator[Gap]:
    by_branch: dict[str, list[LeftFile]] = {}
    for each in work.left:
        by_branch.setdefault(each.branch, []).append(each)
    for rule in site.rules:
        for branch, files in by_branch.items():
            if paths := _not_passed(context, rule, site.root, files):
                place = f"on the branch {branch}" if branch else "in a stash"
                why = f"this session's work on {listed(paths, site.root)} is {place}, not in the worktree"
                yield Gap(rule, why, ascii(sorted(each for each in files if each.path in paths)))


def gone_gap(context: HookContext, site: Worksite, rule: Rule) -> Gap | None:
    written = list(written_in_gone(context, site.root))
    paths = [each.path for each in written]
    for match in for_files(rule, "stop", site.root, paths, deleted=()):
        last = run_slot(context, match).get() or _NEVER
        final = {each.path: each for each in written if match.covers(each.path)}.values()
        if last["result"] == "passed" and all(each.time <= last["time"] for each in final):
            continue
        if not (_has_record(context, match, paths) if rule.require_change else _ran_after_merge(context, match, final)):
            return Gap(rule, f"this session worked in {site.root}, which is gone", str(written[-1].time))
    return None


def _ran_after_merge(context: HookContext, match: RuleMatch, written: Iterable[RecordedChange]) -> bool:
    """Whether all of it came into another worktree, and the rule has run there since. A failure is reported there."""
    missing = {(each.path, each.after.id) for each in written}
    for place in filter(os.path.isdir, places_of(context)):
        there = match._replace(root=place, directory=place + match.directory.removeprefix(match.root))
        ran = (run_slot(context, there).get() or _NEVER)["time"]
        with store_beside(context.journal.path).transaction() as db:
            found = arrivals(db, context.event.session, place)
            missing -= {(source.path, source.after.id) for source, change in found if change.time < ran}
    return not missing


def history_gaps(context: HookContext) -> Iterator[Gap]:
    rules = stop_rules(context.config)
    if rules and context.session.has_history_gap.get():
        why = "the history could not be used during this session, so some of its changes may be unknown"
        yield from (Gap(rule, why) for rule in rules)


def runs_began(context: HookContext) -> float:
    """A session may be older than its stop rules, or than this version. Its finished turns need no record now."""
    slot = context.session.stop_runs_began
    if (began := slot.get()) is None:
        sql = "SELECT max(time) FROM events WHERE session = ? AND event = ? AND outcome = 'pass'"
        began = context.journal.query(sql, context.event.session, context.event.name)[0][0] or 0.0
        slot.set(began)
    return began


def _not_passed(context: HookContext, rule: Rule, root: str, files: list[LeftFile]) -> list[str]:
    paths, found = [each.path for each in files], set()
    for match in for_files(rule, "stop", root, paths, deleted=()):
        if rule.require_change and _has_record(context, match, paths):
            continue
        passed = set((run_slot(context, match).get() or _NEVER)["passed"])
        relevant = (each for each in files if _is_visible(match, each.path))
        found |= {each.path for each in relevant if mark_of(each.path, each.content) not in passed}
    return sorted(found)


def _has_record(context: HookContext, match: RuleMatch, written: Iterable[str]) -> bool:
    patterns, start = match.rule.require_change, f"{match.directory}/"
    on_disk = set(records.on_disk(patterns, match.directory, context.places.home))
    inside = matcher(patterns)
    return any(path in on_disk or (path.startswith(start) and inside(path.removeprefix(start))) for path in written)


def _is_visible(match: RuleMatch, path: str) -> bool:
    """Whether a change to the file can change the rule's result. Each `dir` has a check of its own."""
    if match.rule.require_change:
        return match.covers(path)
    return not match.rule.dir or directory_for(match.rule, match.root, path) in (None, match.directory)


def _runs_at_every_stop(context: HookContext, match: RuleMatch) -> bool:
    """Each stop has a new reply, and this rule is about no files."""
    rule = match.rule
    return not (rule.paths or rule.dir) and match.root == root_of(context) and looks_at_reply(context, match)
