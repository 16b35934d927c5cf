"""Grouping what Stop hooks said into loops."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from hookline.transcripts.model import Answer, Kind, Place, Stop

_LONGEST_MESSAGE = 4000
_FEWEST_VARIED = 3
_TIMINGS = re.compile(r"(?<!\d)\d++(?:(?:[.:]\d++)++| ?m?s\b)")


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


class Tracker:
    """Within a turn, a hook's answers are one loop while they say the same and the session does not fall silent."""

    def __init__(self, gap: float) -> None:
        self.tool_calls = 0
        self._gap = gap
        self._loops: list[Loop] = []
        self._latest: dict[tuple[str, Kind, str, bool], Loop] = {}
        self._open: dict[tuple[str, Kind, str, bool], tuple[Loop, int]] = {}
        self._last_stop: list[Loop] = []

    def stop(self, stop: Stop, time: float, place: Place) -> None:
        self._last_stop = [self._add(answer, stop.forced, time, place) for answer in dict.fromkeys(stop.answers)]
        if not stop.forced:
            self.new_turn()

    def overridden(self) -> None:
        for loop in self._last_stop:
            loop.capped = loop.forced
        self.new_turn()

    def new_turn(self) -> None:
        for loop in _with_varied_joined(list(self._open.values())):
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
        self._open, self._last_stop = {}, []

    def finish(self) -> list[Loop]:
        self.new_turn()
        return self._loops

    def _add(self, answer: Answer, stop_was_forced: bool, time: float, place: Place) -> Loop:
        message = sys.intern(answer.message[:_LONGEST_MESSAGE])
        forced = stop_was_forced and answer.kind in ("block", "context")
        key = (answer.hook, answer.kind, _TIMINGS.sub("0", message), forced)
        if key not in self._open:
            loop = Loop(place, sys.intern(answer.hook), answer.kind, message, forced, time, time)
            self._open[key] = loop, self.tool_calls
            return loop
        loop, calls_before = self._open[key]
        loop.count, loop.end, loop.tool_calls = loop.count + 1, time, self.tool_calls - calls_before
        loop.varied |= message != loop.message
        return loop


def _with_varied_joined(turn: list[tuple[Loop, int]]) -> Iterator[Loop]:
    """A hook that blocks again and again in new words, such as a test run's output, is still one loop."""
    by_hook = sorted(turn, key=lambda each: each[0].hook)
    for (_, _, is_lone), group in groupby(by_hook, lambda each: (each[0].hook, each[0].kind, _is_lone(each[0]))):
        run = list(group)
        counts_up = len(run) > 1 and len({re.sub(r"\d+", "0", loop.message) for loop, _ in run}) == 1
        if is_lone and (counts_up or len(run) >= _FEWEST_VARIED):
            (first, calls_before), (last, calls_after) = run[0], run[-1]
            first.count, first.end, first.capped = len(run), last.end, last.capped
            first.tool_calls, first.varied = calls_after - calls_before, True
            del run[1:]
        yield from (loop for loop, _ in run)


def _is_lone(loop: Loop) -> bool:
    return loop.forced and loop.count == 1
