"""The arguments of `find` and `fd`: where they look, what they test and what they run."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from hookline.shell.model import ShellCommand
from hookline.shell.options import Options, names, parse_options

_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_FD_RUNNERS = ("-x", "-X", "--exec", "--exec-batch")
_BEFORE_ROOTS = ("-H", "-L", "-P", "-E", "-x", "-s", "--")
_WITH_VALUE = names(
    "-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -size "
    "-mtime -atime -ctime -mmin -amin -cmin -newer -anewer -cnewer -newermt -newerct -newerat -used -perm -user "
    "-group -uid -gid -inum -links -samefile -maxdepth -mindepth -fstype -printf -fprint -fprint0 -fls -fprintf"
)


class Search(NamedTuple):
    roots: list[str]
    terms: list[tuple[str, str]]  # `find`'s expression, each term with its value; `fd` is translated into it
    runs: list[tuple[tuple[str, ...], bool]]  # each command, and whether it runs in the found file's directory

    @property
    def deletes(self) -> bool:
        return ("-delete", "") in self.terms


def search_of(command: ShellCommand, item: str = "{}") -> Search:
    """Read a `find` or `fd` command. In the commands that it runs, `item` is written in place of each found file."""
    if command.program.startswith("fd"):
        return _fd(command, item)
    args = list(command.args)
    while args and (args[0] in _BEFORE_ROOTS or args[0].startswith("-O")):
        del args[0]
    roots = list(takewhile(lambda arg: not arg.startswith("-") and arg not in ("(", "!"), args))
    search = Search(roots or ["."], [], [])
    rest = iter(args[len(roots) :])
    for term in rest:
        search.terms.append((term, next(rest, "") if term in _WITH_VALUE else ""))
        if term in _RUNNERS:
            search.runs.append((_exec_command(rest, item), term.endswith("dir")))
    return search


def _exec_command(rest: Iterator[str], item: str) -> tuple[str, ...]:
    """Read the words after `-exec`, up to `;` or `{} +`."""
    argv: list[str] = []
    for word in rest:
        if word == ";" or (word == "+" and argv and item in argv[-1]):
            break
        argv.append(word.replace("{}", item) if "{}" in word else word)
    return tuple(argv)


def _fd(command: ShellCommand, item: str) -> Search:
    own_args = list(takewhile(lambda arg: arg not in _FD_RUNNERS, command.args))
    options = parse_options(own_args, "e|extension= t|type= d|max-depth= E|exclude= g|glob S|size=", exact=True)
    pattern, *roots = options.operands or [""]
    argv = [word.replace("{}", item) for word in command.args[len(own_args) + 1 :] if word != ";"]
    if argv and not any(item in word for word in argv):
        argv.append(item)
    runs = [(tuple(argv), False)] if argv else []
    return Search(roots or ["."], _fd_terms(pattern, options), runs)


def _fd_terms(pattern: str, options: Options) -> list[tuple[str, str]]:
    """`fd`'s filters as `find`'s terms. A filter that is left out can only make the search look wider than it is."""
    terms = [("-mindepth", "1"), ("-iname" if options.has("glob") else "-fd-name", pattern)]
    extensions, types = options.values("extension"), options.values("type")
    if len(extensions) == 1:
        terms.append(("-iname", f"*.{extensions[0]}"))
    if len(types) == 1 and types[0].startswith(("f", "d")):
        terms.append(("-type", types[0][0]))
    return terms
