"""Bash's syntax, in code that `sh` will run. On Debian and Ubuntu `sh` is dash."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hookline.doctor.analysis.shell_syntax import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_BY_TYPE = {
    "[[": "[[ ]]",
    "((": "(( ))",
    "<<<": "<<<",
    "&>": "&>",
    "&>>": "&>>",
    "|&": "|&",
    "+=": "+=",
    "array": "an array",
    "subscript": "an array",
    "function": "the word `function`",
    "process_substitution": "<( )",
    "ansi_c_string": "$'...'",
    "brace_expression": "{1..9}",
}
_BY_TEXT = {
    "command": r"source\b|shopt\b|mapfile\b|readarray\b|pushd\b|disown\b|let\b|set\s.*\bpipefail|echo\s+-n?e\b"
    r"|read\s+(?:-r\s+)?-r?[adnt]\b",
    "declaration_command": r"declare|typeset",
    "expansion": r"\$\{(?:!\w|\w+(?:/|,|\^|:\s*\d|: -))[^}]*\}|\$\{(?:BASH_\w+|PIPESTATUS)",
    "simple_expansion": r"\$(?:BASH_SOURCE|BASH_REMATCH|PIPESTATUS)",
    "test_command": r"\[ .* == .*",
    "command_substitution": r"\$\(\s*<[^<(]",
}


def bashisms(node: "Node") -> Iterator[tuple[int, str]]:
    """Each with its line, counted from 0."""
    if name := _BY_TYPE.get(node.type):
        yield node.start_point.row, name
    elif node.type in _BY_TEXT and (found := re.match(_BY_TEXT[node.type], text_of(node))):
        yield node.start_point.row, "== in [ ]" if node.type == "test_command" else found[0]
    for child in node.children if node.type != "arithmetic_expansion" else ():
        yield from bashisms(child)
