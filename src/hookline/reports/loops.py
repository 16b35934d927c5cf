"""Stop loops with their circumstances: which hook it was, who else was there, and the likely cause."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from hookline.agents.inspecting import StopTerms
from hookline.agents.inspectors import transcript_formats
from hookline.agents.site import Site
from hookline.git import find_repo
from hookline.redact import redact
from hookline.reports.words import counted, short_session
from hookline.storage.queries import iso
from hookline.system.places import LAUNCHER
from hookline.text import fit
from hookline.transcripts import Loop, Transcript

MARGIN = 300.0
"""A session that was at work this many seconds before a loop may have left what the hook complains of."""

_NOT_FORCED = {
    "error": "The hook failed, which does not block the agent. Fix it: `hookline doctor` checks it.",
    "message": "The hook only shows a message. If the agent went on, a prompt or another hook made it.",
    "output": "The hook's output never reaches the model. If the agent went on, a prompt or another hook made it.",
    "halt": "The hook halted the agent with `{terms.halt}`.",
    "block": "Another hook halted the agent, which overrides a block.",
    "context": "Another hook halted the agent, which overrides added context.",
}
_BROKEN = r"can't open file|Traceback \(most recent|syntax error|^usage: |\bcommand not found"
_ABOUT_THE_TREE = r"(?i)commit|change|modif|dirty|untracked|unstaged|\bdiff\b|変更|コミット|差分|履歴"


def describe(
    asked: Sequence[Transcript], neighbours: Sequence[Transcript], env: Mapping[str, str]
) -> Iterator[dict[str, Any]]:
    """One row for each loop in the transcripts that were asked about, oldest first."""
    # A forked session's transcript begins with a copy of its parent's.
    unique: dict[tuple[str, str, float], tuple[Loop, Transcript]] = {}
    for transcript in asked:
        for loop in transcript.loops:
            key = (loop.hook, loop.message, loop.start)
            if key not in unique or loop.count > unique[key][0].count:
                unique[key] = loop, transcript
    others_at = _company((*asked, *neighbours))
    formats = transcript_formats()

    @cache
    def label(agent: str, hook: str, cwd: str) -> str:
        return formats[agent].hook_label(hook, Site.at(cwd if os.path.isdir(cwd) else "/", env))

    for loop, transcript in sorted(unique.values(), key=lambda pair: pair[0].start):
        hook = label(transcript.agent, loop.hook, loop.place.cwd)
        others = others_at(loop)
        yield {
            "hook": _cleaned(hook),
            "message": _cleaned(loop.message),
            "count": loop.count,
            "start": iso(loop.start),
            "end": iso(loop.end),
            "forced": loop.forced,
            "kind": loop.kind,
            "continuations": (loop.count - loop.capped) * loop.forced,
            "capped": loop.capped,
            "turns": loop.turns,
            "tool_calls": loop.tool_calls,
            "varied": loop.varied,
            "cause": _cause(loop, hook, transcript, others, formats[transcript.agent].terms),
            "other_sessions": [{"agent": other.agent, "session": session} for session, other in others.items()],
            "agent": transcript.agent,
            "session": loop.place.session,
            "subagent": loop.place.subagent or None,
            "cwd": loop.place.cwd,
            "transcript": transcript.path,
            "timestamp": loop.start,
            "seconds": round(loop.end - loop.start, 3),
        }


@cache
def worktree_of(cwd: str) -> str:
    repo = find_repo(cwd) if os.path.isdir(cwd) else None
    return repo.root if repo else cwd


@lru_cache(maxsize=256)
def _cleaned(text: str) -> str:
    return fit(redact(text), 2000)


def _company(transcripts: Sequence[Transcript]) -> Callable[[Loop], dict[str, Transcript]]:
    """A look-up of the other sessions that were at work in a loop's worktree."""
    by_hour: dict[tuple[str, int], list[tuple[float, float, str, Transcript]]] = {}
    for transcript in transcripts:
        for stretch in transcript.stretches:
            for hour in _hours(stretch.start, stretch.end):
                entry = (stretch.start, stretch.end, stretch.place.session, transcript)
                by_hour.setdefault((worktree_of(stretch.place.cwd), hour), []).append(entry)

    def others_at(loop: Loop) -> dict[str, Transcript]:
        root, since = worktree_of(loop.place.cwd), loop.start - MARGIN
        return {
            session: transcript
            for hour in _hours(since, loop.end)
            for start, end, session, transcript in by_hour.get((root, hour), ())
            if session != loop.place.session and start <= loop.end and end >= since
        }

    return others_at


def _hours(start: float, end: float) -> range:
    return range(int(start // 3600), int(end // 3600) + 1)


def _cause(loop: Loop, hook: str, own: Transcript, others: Mapping[str, Transcript], terms: StopTerms) -> str:
    for session, other in others.items():
        named = sorted(path for path in other.edited - own.edited if _names(loop.message, path))
        if named:
            return (
                f"The hook complains of {redact(os.path.basename(named[0]))}, which session {short_session(session)} "
                "edited. It judges the whole folder: make it judge only this session's changes."
            )
    shared = bool(others and re.search(_ABOUT_THE_TREE, loop.message))
    if not loop.forced:
        hint = " It may be reporting another session's changes." if shared and loop.count > 1 else ""
        return _NOT_FORCED[loop.kind].format(terms=terms) + hint
    causes = (
        (LAUNCHER in hook, "A `stop` rule of hookline failed. Its `max_blocks` limits the loop."),
        (
            re.search(_BROKEN, loop.message),
            "The hook may be broken: any exit with status 2 counts as a block. `hookline doctor` checks it.",
        ),
        (shared, "The hook may be blaming this session for another's changes, which it cannot fix."),
        (
            loop.kind == "context",
            f"`{terms.context}` at a stop continues the turn, as a block does. To only inform, use `{terms.message}`.",
        ),
        (loop.count == loop.turns, "The hook blocked only once in a turn, so it is doing its job, or asks too often."),
        (
            not loop.tool_calls,
            f"The hook ignores `{terms.after_block}`, and the agent found nothing to do. "
            "Let it pass when that is true.",
        ),
    )
    unmet = (
        f"The hook was not satisfied by {counted(loop.tool_calls, 'tool call')}, and {terms.limit}. Give it a budget."
    )
    return next((cause for applies, cause in causes if applies), unmet)


def _names(message: str, path: str) -> bool:
    name = os.path.basename(path)
    return name in message and bool(re.search(rf"(?a)(?<![\w.-]){re.escape(name)}(?![\w-])", message))
