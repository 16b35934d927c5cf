"""A command line or a script without its heredoc bodies."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from hookline.shell.bash.grammar import tree_of
from hookline.shell.bash.lexer import Heredoc, Lexer
from hookline.shell.limits import Budget, LimitError

if TYPE_CHECKING:
    import tree_sitter

_MOST_QUOTED_HEREDOCS = 100  # Each one that never closes costs a search to the end of the text.
_PLACEHOLDER = "[...]\n"
_WORD_PARTS = (
    r"'[^']*'",
    r'"[^"\\]*(?:\\.[^"\\]*)*"',
    r'\\"[^\\]*(?:\\(?!")[^\\]*)*\\"',  # in escaped quotes, as inside `bash -c "..."`
    r"\\.?",
    r"""[^\s'";&|()<>\\]+""",
)
_HERE_STRING = rf"(?s)<<<[ \t]*(?:{'|'.join(_WORD_PARTS)})+"


def _heredocs(text: str) -> list[Heredoc]:
    lexer = Lexer(text, Budget(), [])
    with suppress(LimitError, RecursionError):
        lexer.script()
    return lexer.heredocs


def _replace(text: str, edits: list[tuple[int, int, str]]) -> str:
    pieces, at = [], 0
    for start, end, replacement in sorted(edits):
        if start >= at:
            pieces += [text[at:start], replacement]
            at = end
    return "".join(pieces) + text[at:]


def without_bodies(line: str) -> str:
    """The line with the body of each heredoc and here-string replaced by a short placeholder."""
    if "<<" not in line:
        return line
    line = _replace(line, [(*heredoc.body, _PLACEHOLDER) for heredoc in _heredocs(line)])
    return re.sub(_HERE_STRING, "<<< [...]", _without_quoted_bodies(line))


def _without_quoted_bodies(line: str) -> str:
    """Also cut the heredocs that lie inside quotes, as in `bash -c "cat <<EOF ..."`."""
    edits, at = [], 0
    opening = re.compile(r"""(?<!<)<<-?[ \t]*['"\\]*([A-Za-z_][\w-]*)""")
    for _ in range(_MOST_QUOTED_HEREDOCS):
        found = opening.search(line, at)
        if not found:
            break
        start = line.find("\n", found.end()) + 1
        if not start:
            break
        closing = re.compile(rf"""(?m)^\t*{found[1]}(?=$|['")])""").search(line, start)
        at = closing.start() if closing else found.end()
        if closing:
            edits.append((start, at, _PLACEHOLDER))
    return _replace(line, edits)


def script_tree(script: str) -> tree_sitter.Node:
    """The tree-sitter tree of a whole script, with true line numbers.

    Each heredoc becomes `<heredoc_N` and blank lines; `heredoc_bodies(script)[N]` is its text.
    """
    edits = []
    for number, heredoc in enumerate(_heredocs(script)):
        edits.append((*heredoc.operator, f"<heredoc_{number}"))
        edits.append((heredoc.body[0], heredoc.end, "\n" * script.count("\n", heredoc.body[0], heredoc.end)))
    return tree_of(_replace(script, edits))


def heredoc_bodies(script: str) -> list[str]:
    return [script[slice(*heredoc.body)] for heredoc in _heredocs(script)]
