"""Reading one transcript, a line at a time."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import BinaryIO

from hookline.agents.happenings import FileEdited, Happening, Place, Record, StopAttempt
from hookline.agents.inspecting import TranscriptFormat
from hookline.agents.inspectors import transcript_formats
from hookline.transcripts.loops import Loop, Tracker

GAP = 600.0
"""Seconds of silence that end a loop."""

_LONGEST_LINE = 4 << 20
_PAUSE = 120.0
_MISSHAPEN = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)


@dataclass(slots=True)
class Stretch:
    """A time in which a session was at work in one folder."""

    place: Place
    start: float
    end: float


@dataclass
class Transcript:
    path: str
    agent: str = ""
    """Empty if no line was understood."""
    loops: list[Loop] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    edited: set[str] = field(default_factory=set)
    skipped: Counter[str] = field(default_factory=Counter)
    """Lines, by why: "damaged", "unknown" or "oversized"."""


def read(path: str, gap: float = GAP, advance: Callable[[int], None] = lambda _: None) -> Transcript:
    """`advance` hears how many more bytes have been read."""
    transcript, tracker = Transcript(path), Tracker(gap)
    formats = transcript_formats()
    readers = {agent: each.reader() for agent, each in formats.items()}
    place, time = Place("", ""), 0.0

    def apply(happenings: Iterable[Happening]) -> None:
        nonlocal place
        for happening in happenings:
            match happening:
                case Place():
                    place = place if place == happening else happening
                case StopAttempt():
                    tracker.stop(happening, time, place)
                case FileEdited(edited):
                    transcript.edited.add(edited)
                case "call":
                    tracker.call()
                case "result":
                    tracker.result()
                case "overridden":
                    tracker.overridden()
                case "new turn":
                    tracker.new_turn()

    with open(path, "rb") as file:
        for agent, record in records(file, formats, transcript.skipped, advance):
            try:
                now = formats[agent].time(record) or time
                happenings = list(readers[agent].feed(record))
            except _MISSHAPEN:
                transcript.skipped["damaged"] += 1
                continue
            if abs(now - time) > gap:
                tracker.silence()
            time, transcript.agent = now, agent
            apply(happenings)
            _extend(transcript.stretches, place, time)
    try:
        apply(happening for reader in readers.values() for happening in reader.finish())
    except _MISSHAPEN:
        transcript.skipped["damaged"] += 1
    transcript.loops = tracker.finish()
    return transcript


def records(
    file: BinaryIO,
    formats: Mapping[str, TranscriptFormat],
    skipped: Counter[str],
    advance: Callable[[int], None] = lambda _: None,
) -> Iterator[tuple[str, Record]]:
    """The lines that some agent recognises, each with that agent's name. The others are counted."""
    while line := file.readline(_LONGEST_LINE):
        advance(len(line))
        if len(line) == _LONGEST_LINE and not line.endswith(b"\n"):
            # An image or a huge output, never a hook's answer. Parsing it would take several times its size.
            while not line.endswith(b"\n") and (line := file.readline(_LONGEST_LINE)):
                advance(len(line))
            skipped["oversized"] += 1
        elif not line.isspace():
            try:
                record = json.loads(line)
            except _MISSHAPEN:
                skipped["damaged"] += 1
                continue
            if agent := _author(record, formats):
                yield agent, record
            else:
                skipped["unknown"] += 1


def _author(record: object, formats: Mapping[str, TranscriptFormat]) -> str:
    if isinstance(record, dict):
        for agent, transcripts in formats.items():
            if transcripts.recognises(record):
                return agent
    return ""


def _extend(stretches: list[Stretch], place: Place, time: float) -> None:
    last = stretches[-1] if stretches else None
    if last and last.place is place and last.start - _PAUSE <= time <= last.end + _PAUSE:
        last.end = max(last.end, time)
    elif place.cwd and time:
        stretches.append(Stretch(place, time, time))
