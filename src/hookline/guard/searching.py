"""What a `grep` or `rg` would look at, and whether it would find anything there."""

import os
import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from hookline.git import find_repo
from hookline.guard import disk
from hookline.patterns import matcher
from hookline.shell import Options, ShellCommand, git_call, is_known, parse_options

_COMMON = (
    "e|regexp= f|file= A|after-context= B|before-context= C|context= m|max-count= i|ignore-case v|invert-match "
    "l|files-with-matches c|count q|quiet o|only-matching F|fixed-strings w|word-regexp color=? "
)
_GREP = _COMMON + (
    "r|recursive R|dereference-recursive|follow L|files-without-match E|P|extended-regexp include= exclude= "
    "exclude-dir= d="
)
_RG = _COMMON + (
    "g|glob= iglob= t|type= T|type-not= r|replace= j= M= max-depth= .|hidden u|unrestricted S|smart-case L|follow"
)
_CLASSES = {"alpha": "a-zA-Z", "upper": "A-Z", "lower": "a-z", "digit": "0-9", "alnum": "a-zA-Z0-9", "space": r"\s"}


class Grep(NamedTuple):
    options: Options
    patterns: list[str]
    paths: list[str]
    is_extended: bool
    is_recursive: bool
    skips_hidden: bool
    skips_ignored: bool

    @property
    def lists_files(self) -> bool:
        return self.options.has("files-with-matches", "files-without-match", "files", "name-only")

    @property
    def prints_lines(self) -> bool:
        return not (self.lists_files or self.options.has("count", "quiet", "silent"))

    def enters(self, folder: str) -> bool:
        return not (self.skips_hidden and folder.rpartition("/")[2].startswith("."))

    def opens(self, path: str, top: str) -> bool:
        """Whether a recursive search of `top` would open this file."""
        if os.path.islink(path) and not self.options.has("follow"):
            return False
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
        if self.skips_hidden and any(part.startswith(".") for part in parts):
            return False
        return not (self.skips_ignored and _is_ignored(path, top))

    def finds(self, text: str) -> bool:
        """Whether any of the text would be selected. In doubt, it would."""
        inverts = self.options.has("invert-match", "files-without-match")
        if not self.patterns or not all(map(is_known, self.patterns)) or (inverts and "\n" in text):
            return True
        flags = re.MULTILINE | (re.IGNORECASE if self.options.has("ignore-case", "smart-case") else 0)
        regexes = [self._regex(pattern) for pattern in self.patterns]
        if any("[:" in regex for regex in regexes):
            return True
        try:
            return any(re.search(regex, text, flags) for regex in regexes) != inverts
        except re.error:
            return True

    def finds_in(self, path: str) -> bool:
        text = disk.head(path)
        return text is not None and self.finds(text)

    def _regex(self, pattern: str) -> str:
        """Python's form of the pattern, which matches at least what the pattern does."""
        regex = re.escape(pattern) if self.options.has("fixed-strings") else _translated(pattern, self.is_extended)
        return rf"(?<!\w)(?:{regex})(?!\w)" if self.options.has("word-regexp") else regex


def _translated(pattern: str, is_extended: bool) -> str:
    pattern = pattern.replace("\\<", "\\b").replace("\\>", "\\b")
    pattern = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), pattern)
    if not is_extended:
        pattern = re.sub(r"\\?[|(){}+?]", lambda found: found[0][1:] or "\\" + found[0], pattern)
    # Python may take for ever over a repeated group, so its repeats become "anything".
    repeat = r"\)(?:(\+|\{[1-9][\d,]*\})|\*|\{[\d,]+\})(?![^[]*\])"
    return re.sub(repeat, lambda found: ").*" if found[1] else ")?.*", pattern)


def _is_ignored(path: str, top: str) -> bool:
    """Whether a `.gitignore` hides the file from a search of `top`. A folder that is asked for is always searched."""
    folder = os.path.dirname(path)
    repo = find_repo(folder)
    while repo and len(folder) >= len(repo.root) > 1:
        try:
            ignores = matcher(tuple((disk.head(f"{folder}/.gitignore") or "").splitlines()))
        except ValueError:
            return False
        if ignores(path[len(folder) + 1 :]):
            return len(top) <= len(folder) or not ignores(f"{top[len(folder) + 1 :]}/")
        folder = os.path.dirname(folder)
    return False


def grep_of(command: ShellCommand) -> Grep:
    """For `grep`, `rg` and their kin, or `git grep`."""
    call, is_ripgrep = git_call(command), command.program in ("rg", "ag", "ack")
    options = parse_options((call or command).args, _RG if is_ripgrep else _GREP, exact=True)
    patterns, paths = options.values("regexp"), options.operands
    if not options.has("regexp", "file", "files"):
        patterns, paths = paths[:1], paths[1:]
    if call:
        options.given["exclude"] = [word[2:] for word in paths if word.startswith((":!", ":^"))]
        paths = [call.path(word) for word in [word for word in paths if word[:1] != ":"] or [os.curdir]]
    is_recursive = is_ripgrep or bool(call) or options.has("recursive", "follow")
    if is_recursive and not paths and not (is_ripgrep and (command.fed_by or command.stdin)):
        paths = [os.curdir]
    unrestricted = len(options.values("unrestricted"))
    sees_ignored = unrestricted or options.has("no-ignore", "no-ignore-vcs", "no-index", "no-exclude-standard")
    return Grep(
        options,
        patterns,
        paths,
        is_extended=is_ripgrep or command.program == "egrep" or options.has("extended-regexp"),
        is_recursive=is_recursive,
        skips_hidden=is_ripgrep and not options.has("hidden") and unrestricted < 2,
        skips_ignored=(command.program in ("rg", "ag") or bool(call)) and not sees_ignored,
    )
