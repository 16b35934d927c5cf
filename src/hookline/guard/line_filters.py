"""What `grep`, `sed` and similar programs leave of the lines that hold a secret.

The guard follows a pipeline backwards, and collects a filter from each program whose work it knows. At the source it
applies them to the secret lines. After a program that changes lines in an unknown way, no later filter can be trusted.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from hookline.effects.model import TextSearch
from hookline.effects.search import SEARCHERS, search_options, text_search
from hookline.guard import searching
from hookline.guard.secret_lines import SecretLine
from hookline.shell import ShellCommand, is_known, parse_options

Filter = Callable[[SecretLine], str | None]
"""Gives the text that is printed for a line, or None."""

_KEEP_LINES = ("tac", "sort", "uniq", "tee", "head", "tail", "less", "more")
_MORE_LINES = (
    "after-context",
    "before-context",
    "context",
    "passthru",
    "z",
    "null-data",
    "U",
    "multiline",
    *"123456789",
)
_PLAIN_SEARCH = {
    *("regexp", "ignore-case", "invert-match", "fixed-strings", "word-regexp", "extended-regexp", "max-count"),
    *("line-number", "color", "h", "s", "a"),
}
_SUBSTITUTION = r"s([/|#,@])((?:(?!\1)[^\\]|\\.)*)\1((?:(?!\1)[^\\]|\\.)*)\1(g?)([Ii]?)"


class Pipeline(NamedTuple):
    """What happens to lines between a command's input and the conversation."""

    filters: tuple[Filter, ...] = ()
    sought: tuple[str, ...] = ()
    """The words that its searches look for."""
    reads_disk: bool = True
    """False if the files are not those on this disk now, but a commit's or another machine's."""

    def first(self, *filters: Filter) -> "Pipeline":
        return self._replace(filters=(*filters, *self.filters))

    def shown(self, lines: Iterable[SecretLine]) -> list[SecretLine]:
        """The lines whose secret comes through."""
        return [line for line in lines if self._shows(line)]

    def _shows(self, line: SecretLine) -> bool:
        for apply in self.filters:
            if (text := apply(line)) is None:
                return False
            line = line._replace(text=text)
        return line.shows_secret


def through(command: ShellCommand, later: Pipeline) -> Pipeline:
    """The pipeline that begins with this command, and goes on with `later`."""
    program = command.program
    if program in SEARCHERS and (search := text_search(command)):
        return _search(command, search, later)
    if program in ("sed", "gsed"):
        return _sed(command, later)
    if program.endswith("awk"):
        return _awk(command)
    if program == "cut":
        return _cut(command, later)
    if program == "head" and not command.fed_by:
        return _head(command)
    if program == "cat":
        return Pipeline() if parse_options(command.args).given else later
    if program in _KEEP_LINES and not {"-c", "--count"} & {*command.args}:
        return later
    return Pipeline()


def _selecting(search: TextSearch) -> Filter:
    return lambda line: line.text if searching.finds(search, line.text) else None


def _matching(pattern: str, is_extended: bool, inverted: bool = False) -> Filter:
    return _selecting(TextSearch([pattern], (), "/", "extended" if is_extended else "basic", inverted=inverted))


def _up_to(last: int) -> Pipeline:
    return Pipeline((lambda line: line.text if line.number <= last else None,))


def _search(command: ShellCommand, search: TextSearch, later: Pipeline) -> Pipeline:
    options = search_options(command)
    if options.has(*_MORE_LINES) or (search.inverted and options.has("x", "line-regexp", "smart-case")):
        return Pipeline()
    # With more than one file, each line begins with its file's name.
    if not _PLAIN_SEARCH.issuperset(options.given) or len(search.words) > 1 or (search.recursive and search.words):
        later = Pipeline()
    elif options.has("line-number"):
        later = later.first(lambda line: f"{line.number}:{line.text}")
    words = () if search.inverted else re.findall(r"(?<!\\)\w+", " ".join(search.patterns))
    return Pipeline((_selecting(search), *later.filters), (*words, *later.sought))


def _head(command: ShellCommand) -> Pipeline:
    found = re.fullmatch(r"(?:-n ?|--lines[= ]|-)(\d{1,9})(?: [^-]\S*)+", " ".join(command.args))
    return _up_to(int(found[1])) if found else Pipeline()


def _cut(command: ShellCommand, later: Pipeline) -> Pipeline:
    options = parse_options(command.args, "c|b|characters|bytes= d|delimiter= f|fields=", exact=True)
    found = re.fullmatch(r"1?-(\d{1,9})", options.value("bytes") or "")
    if not found or options.has("complement"):
        return Pipeline()
    return later.first(lambda line: line.text[: int(found[1])])


def _awk(command: ShellCommand) -> Pipeline:
    """Only a program of one rule, whose condition is a pattern or a name."""
    options = parse_options(command.args, "F= v= f=", exact=True)
    program = options.operands[0] if options.operands and not options.has("f", "v") else ""
    action = r"\s*(?:\{(?![^{}]*getline)[^{}]*\})?\s*"
    if found := re.fullmatch(rf"\s*(!?)/([^/]+)/{action}", program):
        return Pipeline((_matching(found[2], True, inverted=bool(found[1])),))
    if found := re.fullmatch(rf'\s*\$1\s*==\s*"(\w+)"{action}', program):
        return Pipeline((_matching(found[1], True),))
    return Pipeline()


def _sed(command: ShellCommand, later: Pipeline) -> Pipeline:
    """Only scripts that select or delete lines by a pattern, or substitute."""
    options = parse_options(command.args, "e|expression= E|r|regexp-extended n|silent|quiet", exact=True)
    script = ";".join(options.values("expression") or options.operands[:1]).strip()
    is_extended = options.has("regexp-extended")
    if len(script) > 1000 or not is_known(script) or set(options.given) - {"expression", "regexp-extended", "quiet"}:
        return Pipeline()
    if options.has("quiet"):
        if found := re.fullmatch(r"(?:\d+,)?(\d{1,9})p", script):
            return Pipeline() if command.fed_by else _up_to(int(found[1]))
        found = re.fullmatch(r"/([^/]+)/\s*p|s/([^/]+)/[^/]*/g?p", script)
        return Pipeline((_matching(found[1] or found[2], is_extended),)) if found else Pipeline()
    filters = []
    while step := re.match(rf"(?:{_SUBSTITUTION}|/([^/]+)/d)\s*(?:;\s*|\Z)", script):
        filters.append(_matching(step[6], is_extended, inverted=True) if step[6] else _substituting(step, is_extended))
        script = script[step.end() :]
    return Pipeline() if script else later.first(*filters)


def _substituting(step: re.Match[str], is_extended: bool) -> Filter:
    _, old, new, everywhere, ignores_case, _ = step.groups()

    def replacement(found: re.Match[str]) -> str:
        return re.sub(r"&|\\(\d)", lambda reference: found[int(reference[1] or 0)] or "", new)

    def apply(line: SecretLine) -> str:
        try:
            regex = re.compile(searching.python_regex(old, is_extended), re.IGNORECASE if ignores_case else 0)
            # Many small changes, such as a space after each letter, leave a secret readable.
            if re.search(r"\)\\?[*+{]", old) or (everywhere and len(regex.findall(line.text)) > 1):
                return line.text
            return regex.sub(replacement, line.text, count=1)
        except (re.error, IndexError):
            return line.text

    return apply
