"""What the transcripts of these agents have in common: each record has a `type`, and most have a `timestamp`."""

import glob
from abc import ABC
from collections.abc import Iterable, Iterator
from datetime import datetime

from hookline.agents.happenings import Record
from hookline.agents.inspecting import StopTerms, TranscriptFormat


class JsonTranscripts(TranscriptFormat, ABC):
    record_types: frozenset[str]

    def recognises(self, record: Record) -> bool:
        return str(record.get("type")) in self.record_types

    def time(self, record: Record) -> float | None:
        return datetime.fromisoformat(record["timestamp"]).timestamp() if "timestamp" in record else None


def stop_terms(limit: str) -> StopTerms:
    return StopTerms("continue: false", "additionalContext", "systemMessage", "stop_hook_active", limit)


def transcripts_under(folders: Iterable[str]) -> Iterator[str]:
    for folder in folders:
        yield from sorted(glob.glob(f"{glob.escape(folder)}/**/*.jsonl", recursive=True))
