"""Grouping what hooks said at stops into loops."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from hookline.agents.happenings import HookAnswer, Kind, Place, StopAttempt

_LONGEST_MESSAGE = 4000
_FEWEST_VARIED = 3
_MOST_MISSED = 1
"""Stops in a row at which a loop's message may be missing, as when two complaints take turns."""
_SLOWEST_BEAT = 10
"""A pause this many times a loop's usual one ends it, even if the agent was at work."""
_TIMINGS = re.compile(r"(?<!\d)\d+(?:(?:[.:]\d+)+| ?m?s\b)")

_Key = tuple[str, Kind, str, bool]


@dataclass(slots=True)
class Loop:
    place: Place
    hook: str
    kind: Kind
    message: str
    forced: bool
    start: float
    end: float
    count: int = 1
    turns: int = 1
    """More than one only where the hook spoke once in each."""
    tool_calls: int = 0
    """What the agent did between the first and the last."""
    capped: bool = False
    """Whether the agent overrode the last one."""
    varied: bool = False


@dataclass(slots=True)
class _Open:
    """A loop of the turn that is being read."""

    loop: Loop
    calls_before: int
    last_stop: int


class Tracker:
    """Within a turn, a hook's answers are one loop while they say the same and keep coming."""

    def __init__(self, gap: float) -> None:
        self._gap = gap
        self._loops: list[Loop] = []
        self._stops = self._calls = self._running = 0
        self._latest: dict[_Key, Loop] = {}
        self._turn: list[_Open] = []
        self._open: dict[_Key, _Open] = {}
        self._last_stop: list[Loop] = []

    def stop(self, stop: StopAttempt, time: float, place: Place) -> None:
        self._stops, self._running = self._stops + 1, 0
        self._last_stop = [self._add(answer, stop.forced, time, place) for answer in dict.fromkeys(stop.answers)]
        if not stop.forced:
            self.new_turn()

    def call(self) -> None:
        self._calls, self._running = self._calls + 1, self._running + 1

    def result(self) -> None:
        self._running = max(self._running - 1, 0)

    def silence(self) -> None:
        """Nothing is written while a long command or a subagent runs, and the turn goes on."""
        if not self._running:
            self.new_turn()

    def overridden(self) -> None:
        for loop in self._last_stop:
            loop.capped = loop.forced
        self.new_turn()

    def new_turn(self) -> None:
        for loop in _with_varied_joined(self._turn):
            # A hook that speaks once at every turn's end is one nuisance, however many turns there are.
            key = (loop.hook, loop.kind, loop.message, loop.forced)
            earlier = self._latest.pop(key, None)
            is_single = loop.count == 1 or not loop.forced
            if earlier and is_single and 0 <= loop.start - earlier.end <= self._gap:
                earlier.count, earlier.turns, earlier.end = earlier.count + loop.count, earlier.turns + 1, loop.end
                loop = earlier
            else:
                self._loops.append(loop)
            if is_single:
                self._latest[key] = loop
        self._turn, self._open, self._last_stop = [], {}, []

    def finish(self) -> list[Loop]:
        self.new_turn()
        return self._loops

    def _add(self, answer: HookAnswer, stop_was_forced: bool, time: float, place: Place) -> Loop:
        message = sys.intern(answer.message[:_LONGEST_MESSAGE])
        forced = stop_was_forced and answer.kind in ("block", "context")
        key = (answer.hook, answer.kind, _TIMINGS.sub("0", message), forced)
        if not (going := self._open.get(key)) or self._is_over(going, time):
            loop = Loop(place, sys.intern(answer.hook), answer.kind, message, forced, time, time)
            self._open[key] = _Open(loop, self._calls, self._stops)
            self._turn.append(self._open[key])
            return loop
        loop, going.last_stop = going.loop, self._stops
        loop.count, loop.end, loop.tool_calls = loop.count + 1, time, self._calls - going.calls_before
        loop.varied |= message != loop.message
        return loop

    def _is_over(self, going: _Open, time: float) -> bool:
        loop, missed = going.loop, self._stops - going.last_stop - 1
        pause = time - loop.end
        if loop.count == 1:
            return missed > 0 and pause > self._gap
        beat = (loop.end - loop.start) / (loop.count - 1)
        return missed > _MOST_MISSED or pause > max(self._gap, _SLOWEST_BEAT * beat)


def _with_varied_joined(turn: list[_Open]) -> Iterator[Loop]:
    """A hook that blocks again and again in new words, such as a test run's output, is still one loop."""
    by_hook = sorted(turn, key=lambda each: each.loop.hook)
    for (_, _, is_lone), group in groupby(by_hook, lambda each: (each.loop.hook, each.loop.kind, _is_lone(each.loop))):
        run = list(group)
        counts_up = len(run) > 1 and len({re.sub(r"\d+", "0", each.loop.message) for each in run}) == 1
        if is_lone and (counts_up or len(run) >= _FEWEST_VARIED):
            first, last = run[0].loop, run[-1].loop
            first.count, first.end, first.capped = len(run), last.end, last.capped
            first.tool_calls, first.varied = run[-1].calls_before - run[0].calls_before, True
            del run[1:]
        yield from (each.loop for each in run)


def _is_lone(loop: Loop) -> bool:
    return loop.forced and loop.count == 1
