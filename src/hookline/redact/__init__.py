"""Taking secrets out of text before it reaches disk.

A secret is known by its shape, by the program that it is given to, or by its name. Each pattern has words that must be
in the text before it is compiled or run, so a plain command costs only some substring searches.

`redact` takes out all that may be a secret, because a log can spare a word. A tool's output cannot, so there only the
sure cases count: see `values` and `tokens`, which use the same tables.
"""

from collections.abc import Iterable, Iterator

from hookline.redact import arguments, names, shapes
from hookline.redact.syntax import Span, compiled

MARK = "[redacted]"
# A search keeps the resident's other threads waiting, so megabytes go in pieces. The longest key fits in the overlap.
_WINDOW, _OVERLAP = 1 << 17, 1 << 14

# A reference, a placeholder, a switch or a type: it tells the reader something, and gives nothing away.
_HARMLESS = (
    r"(?i)(?:(?<!')|(?=(?-i:\$\{?[A-Z_]+\b)))\$\{?\w+\}?"  # in single quotes, `$ecret` is no reference
    r"|\$\{\{[\w. ]+\}\}|\$|\$\(.*|\[redacted\]|\W*|[01]|true|false|null|none|nil|yes|no|on|off|str|string"
    r"|bearer|basic|token|%s(?:\\n)?|id=\w+,(?:src|env)=.*|optional\[.*|(?:os\.environ|process\.env|self)\b.*"
)


def redact(text: str, known: Iterable[str] = ()) -> str:
    """The text with `[redacted]` in place of each known value, and of each secret that can be recognised."""
    pieces = []
    done = 0
    for start, end in sorted([*secret_spans(text), *(span for value in known for span in spans_of(value, text))]):
        if end > done:
            if start >= done:  # A secret that overlaps the last one shares its mark.
                pieces.append(text[done:start] + MARK)
            done = end
    return "".join(pieces) + text[done:]


def secret_spans(text: str) -> list[Span]:
    """Where the secrets are, in order. They may overlap."""
    spans = sorted({_inside_quotes(text, *span) for span in _spans(text)})
    return [span for span in spans if not compiled(_HARMLESS).fullmatch(text, *span)]


def spans_of(value: str, text: str) -> Iterator[Span]:
    start = text.find(value)
    while start >= 0:
        yield start, start + len(value)
        start = text.find(value, start + 1)


def is_harmless(value: str) -> bool:
    return bool(compiled(_HARMLESS).fullmatch(value))


def _spans(text: str) -> Iterator[Span]:
    for at in range(0, len(text), _WINDOW):
        window = text[at : at + _WINDOW + _OVERLAP]
        folded = window.lower()
        for finder in (shapes, arguments, names):
            yield from ((at + start, at + end) for start, end in finder.find(window, folded))


def _inside_quotes(text: str, start: int, end: int) -> Span:
    for quote in ('\\"', '"', "'", "`"):
        if text.startswith(quote, start, end) and text.endswith(quote, start + len(quote), end):
            return start + len(quote), end - len(quote)
    return start, end
