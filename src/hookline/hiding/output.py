"""Finding the secrets in texts, and putting markers in their place."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from hookline import git
from hookline.context import HookContext
from hookline.hiding import turns
from hookline.hiding.markers import marker
from hookline.hiding.sources import known_secrets
from hookline.redact import spans_of
from hookline.redact.tokens import find_keys, find_tokens
from hookline.redact.values import is_common

_GIT_SECONDS = 3
_MOST_QUESTIONS = 500


class SecretSpan(NamedTuple):
    """Where one secret stands in a text."""

    start: int
    end: int
    label: str


def hide(context: HookContext, texts: Sequence[str]) -> tuple[list[str], list[str]]:
    """The texts with markers, and the markers' labels."""
    turn = turns.current(context)
    # A result may have thousands of small texts, and one search of them all is much quicker.
    whole = "\0".join(texts)
    present = {text: label for text, label in known_secrets(context, turn).items() if text in whole}
    if not present and not any(_by_shape(whole)):
        return list(texts), []
    found = [[*_by_value(text, present), *_by_shape(text)] for text in texts]
    secrets = {text[start:end] for text, places in zip(texts, found, strict=True) for start, end, _ in places}
    public = _committed(context, turn, secrets)
    new: list[str] = []
    labels: list[str] = []
    for text, places in zip(texts, found, strict=True):
        kept = _joined(place for place in places if text[place.start : place.end] not in public)
        new.append(_with_markers(text, kept))
        labels += (place.label for place in kept)
    return new, list(dict.fromkeys(labels))


def _by_value(text: str, known: Mapping[str, str]) -> Iterator[SecretSpan]:
    for value, label in known.items():
        yield from (SecretSpan(start, end, label) for start, end in spans_of(value, text))


def _by_shape(text: str) -> Iterator[SecretSpan]:
    yield from (SecretSpan(start, end, "a token") for start, end in find_tokens(text) if not is_common(text[start:end]))
    yield from (SecretSpan(start, end, "a private key") for start, end in find_keys(text))


def _joined(places: Iterable[SecretSpan]) -> list[SecretSpan]:
    """Secrets that overlap share one marker. Of those that begin together, a known value gives it its label."""
    joined: list[SecretSpan] = []
    for place in sorted(places, key=lambda place: (place.start, "$" not in place.label, -place.end)):
        if joined and place.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(place.end, joined[-1].end))
        else:
            joined.append(place)
    return joined


def _with_markers(text: str, places: list[SecretSpan]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, label in places:
        pieces += (text[done:start], marker(label))
        done = end
    return "".join(pieces) + text[done:]


def _committed(context: HookContext, turn: turns.Turn, secrets: set[str]) -> set[str]:
    """Those whose every line stands in a committed file. If git cannot say, they stay secrets."""
    if not context.config.repo:
        return set()
    root = context.config.repo.root
    lines = {secret: list(filter(None, map(str.strip, secret.splitlines()))) for secret in secrets}
    unknown = sorted({line for each in lines.values() for line in each if (root, line) not in turn.committed})
    if asked := unknown[:_MOST_QUESTIONS]:
        # They go in by standard input, because any user can read a process's arguments.
        patterns, found = "\n".join(asked).encode(errors="replace"), ""
        with suppress(git.GitError):
            command = ("grep", "-FIoh", "--no-color", "-f", "-", "HEAD", "--")
            found = git.run(root, *command, stdin=patterns, timeout=_GIT_SECONDS, also_fine=1)
        turn.committed.update({(root, line): line in found for line in asked})
    return {secret for secret, each in lines.items() if all(turn.committed.get((root, line)) for line in each)}
