"""The arguments of `grep`, `rg` and similar programs."""

import os
from typing import Literal

from hookline.effects.git import GitGrep, git_operation
from hookline.effects.model import TextSearch
from hookline.shell import Options, ShellCommand, names, parse_options

_LIKE_RIPGREP = names("rg ag ack")
SEARCHERS = _LIKE_RIPGREP | names("grep egrep fgrep zgrep")
_COMMON = (
    "e|regexp= f|file= A|after-context= B|before-context= C|context= m|max-count= i|ignore-case v|invert-match "
    "l|files-with-matches c|count q|quiet o|only-matching F|fixed-strings w|word-regexp color=? n|line-number "
)
_GREP = _COMMON + (
    "r|recursive R|dereference-recursive|follow L|files-without-match E|P|extended-regexp include= exclude= "
    "exclude-dir= d="
)
_RG = _COMMON + (
    "g|glob= iglob= t|type= T|type-not= r|replace= j= M= max-depth= .|hidden u|unrestricted S|smart-case L|follow"
)
_SEES_IGNORED = ("unrestricted", "no-ignore", "no-ignore-vcs")


def text_search(command: ShellCommand) -> TextSearch | None:
    """None if the command is not a search of file contents."""
    if operation := git_operation(command):
        return _git_grep(operation) if isinstance(operation, GitGrep) else None
    if command.program in _LIKE_RIPGREP:
        return _ripgrep(command)
    return _grep(command) if command.program in SEARCHERS else None


def search_options(command: ShellCommand) -> Options:
    return parse_options(command.args, _RG if command.program in _LIKE_RIPGREP else _GREP, exact=True)


def _grep(command: ShellCommand) -> TextSearch:
    options = search_options(command)
    search = _common(options, command.directory, is_extended=command.program == "egrep")
    if options.has("recursive", "follow"):
        return search._replace(words=search.words or [os.curdir])
    return search._replace(recursive=False)


def _ripgrep(command: ShellCommand) -> TextSearch:
    options = search_options(command)
    search = _common(options, command.directory, is_extended=True)
    has_input = command.fed_by or command.stdin
    return search._replace(
        words=search.words or ([] if has_input else [os.curdir]),
        skips_hidden=not options.has("hidden") and len(options.values("unrestricted")) < 2,
        skips_ignored=command.program != "ack" and not options.has(*_SEES_IGNORED),
    )


def _git_grep(grep: GitGrep) -> TextSearch:
    return _common(grep.options, grep.call.directory, is_extended=False)._replace(
        words=[word for word in grep.paths if not word.startswith(":")] or [os.curdir],
        exclude=[word[2:] for word in grep.paths if word.startswith((":!", ":^"))],
        skips_ignored=not grep.sees_ignored,
    )


def _common(options: Options, directory: str, is_extended: bool) -> TextSearch:
    patterns, words = options.values("regexp"), options.operands
    if not options.has("regexp", "file", "files"):
        patterns, words = words[:1], words[1:]
    globs = options.values("glob", "iglob")
    is_extended = is_extended or options.has("extended-regexp")
    return TextSearch(
        patterns,
        words,
        directory,
        syntax="fixed" if options.has("fixed-strings") else "extended" if is_extended else "basic",
        prints=_prints(options),
        ignores_case=options.has("ignore-case", "smart-case"),
        whole_words=options.has("word-regexp"),
        inverted=options.has("invert-match", "files-without-match"),
        follows_links=options.has("follow"),
        include=[*options.values("include"), *(glob for glob in globs if not glob.startswith("!"))],
        exclude=[*options.values("exclude", "exclude-dir"), *(glob[1:] for glob in globs if glob.startswith("!"))],
        file_types=options.values("type"),
    )


def _prints(options: Options) -> Literal["lines", "matches", "file names", "nothing"]:
    if options.has("files-with-matches", "files-without-match", "files"):
        return "file names"
    if options.has("count", "quiet", "silent"):
        return "nothing"
    return "matches" if options.has("only-matching") else "lines"
