"""Expands the three parts of a simple command: assignments, arguments and redirections."""

import re

from hookline.shell.bash.builtin import DECLARERS
from hookline.shell.bash.expand import Expander
from hookline.shell.bash.state import Surroundings, Value
from hookline.shell.bash.syntax import Array, Redirect, Word
from hookline.shell.bash.trace import CommandTrace
from hookline.shell.limits import MAX_WORDS, LimitError
from hookline.shell.model import Redirection, resolve, unknown

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[.*\])?(\+?)=")  # `name=`, `name[1]=` or `name+=`


def expand_words(words: list[Word], expander: Expander) -> tuple[dict[str, Value], list[str]]:
    """The assignments before the program's name, and the argv."""
    assigned: dict[str, Value] = {}
    argv: list[str] = []
    for word in words:
        may_assign = not argv or argv[0] in DECLARERS
        assignment = _assignment(word, expander) if may_assign else None
        if assignment is None:
            argv += expander.fields(word)
        elif argv:  # `export a=1` or `local a=1`
            name, value = assignment
            expander.state.set(name, value, export="-x" in argv)
            argv.append(f"{name}={value}" if isinstance(value, str) else name)
        else:
            name, value = assignment
            assigned[name] = value
            if _ASSIGNMENT.match(str(words[-1][0])):  # No command follows, so in `a=1 b=$a`, `b` sees the new `a`.
                expander.state.set(name, value)
        if len(argv) > MAX_WORDS:
            raise LimitError(f"a command has more than {MAX_WORDS:,} words")
    return assigned, argv


def _assignment(word: Word, expander: Expander) -> tuple[str, Value] | None:
    """The variable's name and its new value, if the word is an assignment."""
    head = word[0]
    if not isinstance(head, str) or "=" not in head or not (found := _ASSIGNMENT.match(head)):
        return None
    name, subscript, appends = found.groups()
    earlier = expander.state.get(name) if appends else None
    if isinstance(word[-1], Array):
        items = tuple(field for item in word[-1].words for field in expander.fields(item))
        return name, (earlier if isinstance(earlier, tuple) else ()) + items
    value = expander.text((head[found.end() :], *word[1:]))
    if subscript or isinstance(earlier, tuple):  # A change to one item of an array is not tracked.
        return name, unknown(name)
    return name, earlier + value if earlier else value


def apply_redirects(
    redirects: list[Redirect], expander: Expander, around: Surroundings, trace: CommandTrace
) -> Surroundings:
    """The surroundings with these redirections added, and with the standard input that they give."""
    for redirect in redirects:
        redirection = _redirection(redirect, expander)
        target = redirection.target
        around = around._replace(redirections=(*around.redirections, redirection))
        if redirection.operator.startswith("<<"):
            around = around._replace(stdin=target, fed_by=trace.sources.get(target, ()))
        elif redirection.operator == "<":
            fed_by = trace.sources.get(target.removeprefix("/dev/fd/"), ())  # `< <(command)`
            around = around._replace(stdin=trace.files.get(target), fed_by=fed_by)
    return around


def _redirection(redirect: Redirect, expander: Expander) -> Redirection:
    operator = redirect.operator
    if operator.startswith("<<"):
        return Redirection(operator.rstrip("-"), expander.text(redirect.target), redirect.descriptor)
    fields = expander.fields(redirect.target)
    target = fields[0] if fields else ""
    is_descriptor = target == "-" or target.rstrip("-").isdigit()
    if operator == ">&" and not is_descriptor:  # `>& file` is another way to write `&> file`
        operator = "&>"
    if operator not in (">&", "<&"):
        target = resolve(expander.state.directory, target)
    return Redirection(operator, target, redirect.descriptor)
