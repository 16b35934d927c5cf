"""Reading many transcripts, with a progress bar."""

import glob
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import click

from hookline.reports.loops import MARGIN, describe, worktree_of
from hookline.transcripts import Transcript, folder_of, read, transcripts_of

_WORTH_A_BAR = 8 << 20


class Scan(NamedTuple):
    transcripts: list[Transcript]
    rows: Iterator[dict[str, Any]]


def scan(paths: Sequence[str], env: Mapping[str, str], gap: float, *, look_around: bool = False) -> Scan:
    """With `look_around`, other transcripts are read too, only to see who else was at work."""
    asked = _read_all(paths, gap, "Reading transcripts")
    nearby = _neighbours(asked, env) if look_around else []
    return Scan(asked, describe(asked, _read_all(nearby, gap, "Looking for other sessions"), env))


def _neighbours(asked: Sequence[Transcript], env: Mapping[str, str]) -> list[str]:
    loops = [loop for transcript in asked for loop in transcript.loops if loop.place.cwd]
    if not loops:
        return []
    roots = sorted({worktree_of(loop.place.cwd) for loop in loops})
    found = set(transcripts_of(roots, env, min(loop.start for loop in loops) - MARGIN))
    # Transcripts that were copied from elsewhere lie side by side.
    for folder in {os.path.dirname(os.path.abspath(transcript.path)) for transcript in asked}:
        beside = filter(os.path.isfile, glob.glob(f"{glob.escape(folder)}/*.jsonl"))
        found.update(path for path in beside if worktree_of(folder_of(path)) in roots)
    return sorted({os.path.realpath(path) for path in found} - {os.path.realpath(each.path) for each in asked})


def _read_all(paths: Sequence[str], gap: float, label: str) -> list[Transcript]:
    size = sum(map(os.path.getsize, paths))
    hidden = size < _WORTH_A_BAR or not sys.stderr.isatty()
    with click.progressbar(length=size, label=label, file=sys.stderr, hidden=hidden, update_min_steps=1 << 20) as bar:
        transcripts = [read(path, gap, bar.update) for path in paths]
        bar.update(1 << 20)  # what is left is less than a step, and would not be drawn
    return transcripts
