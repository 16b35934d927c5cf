"""What a `grep` or `rg` would look at, and whether it would find anything there."""

import os
import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from hookline.guard import disk
from hookline.shell import Command, Options, is_known, parse_options

_COMMON = (
    "e|regexp= f|file= A|after-context= B|before-context= C|context= m|max-count= i|ignore-case v|invert-match "
    "l|files-with-matches c|count q|quiet o|only-matching F|fixed-strings color=? "
)
_GREP = _COMMON + "r|R|recursive L|files-without-match E|P|extended-regexp include= exclude= exclude-dir= d="
_RG = _COMMON + "g|glob= iglob= t|type= T|type-not= r|replace= j= M= max-depth= .|hidden u|unrestricted S|smart-case"


class Grep(NamedTuple):
    options: Options
    patterns: list[str]
    paths: list[str]
    is_ripgrep: bool
    is_extended: bool

    @property
    def is_recursive(self) -> bool:
        return self.is_ripgrep or self.options.has("recursive")

    @property
    def lists_files(self) -> bool:
        return self.options.has("files-with-matches", "files-without-match", "files")

    @property
    def prints_lines(self) -> bool:
        return not (self.lists_files or self.options.has("count", "quiet", "silent"))

    def opens(self, path: str, top: str) -> bool:
        """Whether a recursive search of `top` would open this file."""
        parts = path[len(top) :].strip("/").split("/")
        globs = self.options.values("glob", "iglob")
        wanted = [*self.options.values("include"), *(glob for glob in globs if glob[:1] != "!")]
        unwanted = [*self.options.values("exclude", "exclude-dir"), *(glob[1:] for glob in globs if glob[:1] == "!")]
        names = [*parts, "/".join(parts)]
        if any(fnmatchcase(name, glob.removeprefix("**/").rstrip("/")) for glob in unwanted for name in names):
            return False
        if wanted:
            return any(fnmatchcase(name, glob.removeprefix("**/")) for glob in wanted for name in names[-2:])
        if self.options.has("type") and not path.endswith(tuple(self.options.values("type"))):
            return False
        sees_hidden = self.options.has("hidden") or len(self.options.values("unrestricted")) > 1
        return not self.is_ripgrep or sees_hidden or not any(part.startswith(".") for part in parts)

    def finds(self, text: str) -> bool:
        """Whether any of the text would be selected. In doubt, it would."""
        inverts = self.options.has("invert-match", "files-without-match")
        if not self.patterns or not all(map(is_known, self.patterns)) or (inverts and "\n" in text):
            return True
        flags = re.MULTILINE | (re.IGNORECASE if self.options.has("ignore-case", "smart-case") else 0)
        regexes = [self._regex(pattern) for pattern in self.patterns]
        # Python knows no POSIX classes, and may take for ever over a repeated group.
        if any(re.search(r"\[\[|\)[*+{]", regex) for regex in regexes):
            return True
        try:
            return any(re.search(regex, text, flags) for regex in regexes) != inverts
        except re.error:
            return True

    def finds_in(self, path: str) -> bool:
        text = disk.head(path)
        return text is not None and self.finds(text)

    def _regex(self, pattern: str) -> str:
        if self.options.has("fixed-strings"):
            return re.escape(pattern)
        pattern = pattern.replace("\\<", "\\b").replace("\\>", "\\b")
        if self.is_extended:
            return pattern
        return re.sub(r"\\?[|(){}+?]", lambda found: found[0][1:] or "\\" + found[0], pattern)


def grep_of(command: Command) -> Grep:
    is_ripgrep = command.program in ("rg", "ag", "ack")
    options = parse_options(command.args, _RG if is_ripgrep else _GREP, exact=True)
    patterns, paths = options.values("regexp"), options.operands
    if not options.has("regexp", "file", "files"):
        patterns, paths = paths[:1], paths[1:]
    is_extended = is_ripgrep or command.program == "egrep" or options.has("extended-regexp")
    grep = Grep(options, patterns, paths, is_ripgrep, is_extended)
    searches_here = grep.is_recursive and not paths and not (is_ripgrep and (command.fed_by or command.stdin))
    return grep._replace(paths=[os.curdir]) if searches_here else grep
