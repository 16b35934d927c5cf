"""Keeping a slow direnv or mise from making every command wait.

A quick failure is simply tried again after a minute. After a slow one, the file does not run again for 30 times as long
as it took, and for twice that after each further failure. This is recorded for the file, apart from the saved
environments. So it holds for every folder and shell, also for a sandboxed one that cannot save anything. The wait ends
early when a file that the tool reads has changed.
"""

import os
import time
from collections.abc import Callable
from shlex import quote

from hookline.env import cache
from hookline.env.draft import Draft
from hookline.env.facts import OF_FILES, files_agree
from hookline.env.model import SlowFailure
from hookline.system.places import Places

SLOW_SECONDS = 2
_WAIT_FACTOR = 30
_LONGEST_WAIT = 4 * 3600


def attempt(places: Places, draft: Draft, path: str, apply: Callable[[], None]) -> None:
    """Call `apply`, which runs a tool on the file, unless it is too early."""
    last = cache.load_failure(places, path)
    if last and not files_agree(last.facts, last.since):
        last = None
    if last and time.time() < last.until:
        _report(places, draft, path, last)
        return

    began, known_failures = time.monotonic(), len(draft.failures)
    with draft.recorder.apart() as facts:
        apply()
    seconds = time.monotonic() - began
    failures = draft.failures[known_failures:]
    lasting = [fact for fact in facts if fact.kind != "before"]
    count = last.in_a_row + 1 if last else 1
    until = time.time() + min(seconds * _WAIT_FACTOR * 2 ** min(count - 1, 10), _LONGEST_WAIT)

    if seconds < SLOW_SECONDS:
        draft.recorder.add(facts)
    else:
        draft.recorder.add(lasting)
        if len(lasting) < len(facts):  # The result is good only for a time, which must not be a short one.
            draft.recorder.expires(until)
    if failures and seconds >= SLOW_SECONDS:
        of_files = [fact for fact in lasting if fact.kind in OF_FILES]
        failure = SlowFailure(failures[-1], draft.timed_out, count, until, of_files, draft.recorder.since)
        cache.save_failure(places, path, failure)
        draft.problems.remove(failure.problem)
        _report(places, draft, path, failure)
    else:
        cache.forget_failure(places, path)


def _report(places: Places, draft: Draft, path: str, failure: SlowFailure) -> None:
    command = f"hookline env {quote(os.path.dirname(path))}"
    advice = f"It was slow, so it is not tried again for a while. Run `{command}` in your terminal to try now."
    draft.problems.append(f"{failure.problem} {advice}")
    draft.recorder.add(failure.facts)
    draft.recorder.exists(cache.failure_path(places, path))
    draft.recorder.expires(failure.until)
