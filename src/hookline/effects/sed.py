"""What `sed` writes: the files that it edits in place, and those that its script names."""

import re
from typing import NamedTuple

from hookline.effects.model import Changes, Write
from hookline.shell import UNKNOWN_PATTERN, Options, ShellCommand, is_literal, parse_options

_OPTIONS = "e|expression= f|file= i|I|in-place=? l|line-length="
# A delimiter inside `[...]` does not end the pattern. Each text can be read in only one way, which keeps it quick.
_CLASS = r"\[(?:\^|(?!\^))(?:\]|(?!\]))(?:\[:\w+:\]|(?!\[:\w+:\])[^]\n])*\]"


def _regex_until(delimiter: str) -> str:
    return rf"(?:\\.|{_CLASS}|(?!{delimiter})[^\\[\n])*{delimiter}"


def _text_until(delimiter: str) -> str:
    return rf"(?:\\.|(?!{delimiter})[^\\\n])*{delimiter}"


# One step through a script. Text that only looks like `w FILE` is skipped as a part of a longer piece.
_PIECE = "|".join(
    [
        rf"(?:[\s;{{}}!,$~+\dIM]|{UNKNOWN_PATTERN})+",  # what stands between commands, and addresses by number
        "/" + _regex_until("/"),  # an address by pattern
        r"\\(?P<mark>.)" + _regex_until("(?P=mark)"),
        "s(?P<s>.)" + _regex_until("(?P=s)") + _text_until("(?P=s)") + r"[gpiImM\d \t]*",  # `w` or `e` may follow.
        "y(?P<y>.)" + _text_until("(?P=y)") * 2,
        r"[wW][ \t]*(?P<file>[^\n]+)",
        r"(?P<runs>e)(?:[ \t][^\n]*)?",
        r"[aic](?:\\.|[^\\\n])*\\?",  # text to add
        r"[#rR][^\n]*",
        r"[:btTv][ \t]*[^\s;}]*",  # a label
        r"[=dDgGhHlnNpPqQxzF]",
    ]
)


class _Script(NamedTuple):
    files: list[str]
    is_understood: bool
    """False if it runs programs, or if a part of it cannot be read."""


def _options(command: ShellCommand) -> Options:
    # BSD's `-i ''` takes its suffix as a word of its own.
    pairs = zip(command.argv, command.args, strict=False)
    return parse_options([arg for before, arg in pairs if not (before == "-i" and arg in ("", ".bak"))], _OPTIONS)


def _script(options: Options) -> _Script:
    parts = options.values("expression") if options.has("expression", "file") else options.operands[:1]
    is_understood = all(map(is_literal, parts)) and not options.has("file")
    text, position, files = "\n".join(parts), 0, []
    pieces = re.compile(_PIECE, re.DOTALL)
    while piece := pieces.match(text, position):
        position = piece.end()
        if piece["file"]:
            files.append(piece["file"])
        if piece["runs"]:
            is_understood = False
    return _Script(files, is_understood and position == len(text))


def changes(command: ShellCommand) -> Changes:
    options = _options(command)
    if options.has("help", "version"):
        return []
    inputs = options.operands[0 if options.has("expression", "file") else 1 :]
    edited = inputs if options.has("in-place") else []
    return [Write(word) for word in (*edited, *_script(options).files) if word]


def writes_unnamed_files(command: ShellCommand) -> bool:
    return not _script(_options(command)).is_understood
