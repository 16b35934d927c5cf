"""The arguments of `find` and `fd`: where they look, what they test and what they run."""

from typing import NamedTuple

from hookline.shell.model import ShellCommand
from hookline.shell.options import names, parse_options

_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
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
    """Read a `find` or `fd` command. In what it runs, `item` stands for each file found."""
    if command.program.startswith("fd"):
        return _fd(command, item)
    args = list(command.args)
    while args and (args[0] in ("-H", "-L", "-P", "-E", "-x", "-s", "--") or args[0].startswith("-O")):
        del args[0]
    first_term = next((i for i, arg in enumerate(args) if arg.startswith("-") or arg in ("(", "!")), len(args))
    search = Search(args[:first_term] or ["."], [], [])
    rest = iter(args[first_term:])
    for term in rest:
        search.terms.append((term, next(rest, "") if term in _WITH_VALUE else ""))
        if term in _RUNNERS:
            argv: list[str] = []
            for word in rest:
                if word == ";" or (word == "+" and argv and item in argv[-1]):
                    break
                argv.append(word.replace("{}", item) if "{}" in word else word)
            search.runs.append((tuple(argv), term.endswith("dir")))
    return search


def _fd(command: ShellCommand, item: str) -> Search:
    args = command.args
    cut = next((i for i, arg in enumerate(args) if arg in ("-x", "-X", "--exec", "--exec-batch")), len(args))
    options = parse_options(args[:cut], "e|extension= t|type= d|max-depth= E|exclude= g|glob S|size=", exact=True)
    pattern, *roots = options.operands or [""]
    terms = [("-mindepth", "1"), ("-iname", pattern) if options.has("glob") else ("-fd-name", pattern)]
    if len(extensions := options.values("extension")) == 1:
        terms.append(("-iname", f"*.{extensions[0]}"))
    if len(types := options.values("type")) == 1 and types[0][:1] in ("f", "d"):
        terms.append(("-type", types[0][0]))
    argv = [word.replace("{}", item) for word in args[cut + 1 :] if word != ";"]
    if argv and not any(item in word for word in argv):
        argv.append(item)
    return Search(roots or ["."], terms, [(tuple(argv), False)] if argv else [])
