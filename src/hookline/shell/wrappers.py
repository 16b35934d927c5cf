"""Programs that run another command, and how to find that command in their arguments."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hookline.shell.limits import Budget
from hookline.shell.model import ShellCommand, unknown
from hookline.shell.options import parse_options, split_words

INPUT = unknown("input")  # each item that `xargs` or `find -exec` supplies


class Inner(NamedTuple):
    """A command, or a script with its arguments, that another command runs."""

    argv: tuple[str, ...] = ()
    script: str | None = None
    directory: str | None = None
    assignments: Mapping[str, str] = {}
    input_from: tuple[ShellCommand, ...] | None = None  # the commands that print what `INPUT` stands for
    takes_stdin: bool = False  # the script is the standard input, so its commands get none
    same_shell: bool = False
    remote: bool = False


class _Prefix(NamedTuple):
    """A wrapper of the form `name [options] [operands] command...`."""

    spec: str = ""  # its options that take a value; `chdir` moves, and `command` is a script
    operands: int = 0
    inert: str = ""  # with one of these options it runs nothing
    joins: bool = False  # the words are joined and given to a shell
    remote: bool = False


_UV = (
    "directory|chdir= project= with= with-requirements= with-editable= p|python= package= extra= group= only-group= "
    "no-group= env-file= index= index-url= from= config-file= cache-dir="
)
_EXEC = "e|env= env-file= u|user= w|workdir= index= detach-keys="
_RUN = (
    f"{_EXEC} v|volume= mount= name= network|net= p|publish= entrypoint= platform= l|label= m|memory= cpus= "
    "h|hostname= add-host= cap-add= gpus= pull= restart= link= volumes-from= tmpfs= device= shm-size="
)
_KUBECTL = "n|namespace= context= kubeconfig= c|container="
_CONDA = _Prefix("n|name= p|prefix= cwd|chdir=")
_NPX = _Prefix("p|package= c|call|command= w|workspace= prefix=")
_PREFIXES: dict[str, _Prefix] = {
    **dict.fromkeys(["nohup", "setsid", "busybox", "toybox", "unbuffer", "chronic", "noglob", "nocorrect"], _Prefix()),
    **dict.fromkeys(["builtin", "eatmydata", "fakeroot", "valgrind", "torsocks", "proxychains", "pkexec"], _Prefix()),
    **dict.fromkeys(["poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "pixi run"], _Prefix("e=")),
    **dict.fromkeys(["bundle exec", "asdf exec", "pyenv exec", "rbenv exec", "yarn exec", "yarn dlx"], _Prefix()),
    **dict.fromkeys(["npx", "bunx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx", "bun x"], _NPX),
    **dict.fromkeys(["conda run", "mamba run", "micromamba run"], _CONDA),
    **dict.fromkeys(["uv run", "uvx", "pipx run"], _Prefix(_UV + " spec=")),
    **dict.fromkeys(["op run", "doppler run", "dotenvx run", "infisical run"], _Prefix("env-file= f= p= c= env=")),
    **dict.fromkeys(["docker exec", "podman exec", "docker-compose exec"], _Prefix(_EXEC, 1, remote=True)),
    **dict.fromkeys(["docker run", "podman run", "docker-compose run"], _Prefix(_RUN, 1, remote=True)),
    **dict.fromkeys(["kubectl exec", "oc exec"], _Prefix(_KUBECTL, 1, remote=True)),
    "heroku run": _Prefix("a|app= r|remote=", joins=True, remote=True),
    "railway run": _Prefix("s|service= e|environment="),
    "ssh": _Prefix("b= c= D= E= e= F= I= i= J= L= l= m= O= o= p= Q= R= S= W= w=", 1, joins=True, remote=True),
    "sshpass": _Prefix("p= f= d="),
    "sudo": _Prefix("u|user= g|group= h|host= p|prompt= C= D|chdir= R= r= t= T= U=", inert="l list e edit v"),
    "doas": _Prefix("u= C="),
    "env": _Prefix("u|unset= C|chdir= P= a|argv0= S|split-string="),
    **dict.fromkeys(["cross-env", "shx", "corepack"], _Prefix()),
    "dotenv": _Prefix("e= f|file= c=? v="),
    "command": _Prefix(inert="v V"),
    "exec": _Prefix("a="),
    "time": _Prefix("o|output= f|format="),
    "timeout": _Prefix("k|kill-after= s|signal=", 1),
    "gtimeout": _Prefix("k|kill-after= s|signal=", 1),
    "nice": _Prefix("n|adjustment="),
    "ionice": _Prefix("c|class= n|classdata=", inert="p pid"),
    "stdbuf": _Prefix("i|input= o|output= e|error="),
    "taskset": _Prefix("", 1, inert="p pid"),
    "chrt": _Prefix("T|sched-runtime= P|sched-period= D|sched-deadline=", 1, inert="p pid"),
    "prlimit": _Prefix("p|pid= o|output="),
    "flock": _Prefix("w|timeout= E= c|command=", 1),
    "chroot": _Prefix("userspec= groups=", 1),
    "unshare": _Prefix("w|wd|chdir= R|root= S= G="),
    "nsenter": _Prefix("t|target= S= G="),
    "strace": _Prefix("o|output= e= p= s= u= E= P= a= I= b="),
    "ltrace": _Prefix("o= e= p= s= u="),
    "caffeinate": _Prefix("t= w="),
    "arch": _Prefix(),
    "xvfb-run": _Prefix("n|server-num= s|server-args= e= f="),
    "systemd-run": _Prefix("u|unit= p|property= E|setenv= working-directory|chdir="),
    "gosu": _Prefix("", 1),
    "runuser": _Prefix("u|user= g|group= s|shell= c|command="),
    "su": _Prefix("s|shell= g|group= c|command=", 2),
    "script": _Prefix("c|command=", 1),
    "watch": _Prefix("n|interval=", joins=True),
    "entr": _Prefix(),
    "direnv exec": _Prefix("", 1),
    "aws-vault exec": _Prefix("d|duration=", 1),
    "mise exec": _Prefix("C|cd|chdir= c|command=", 99),
    "mise x": _Prefix("C|cd|chdir= c|command=", 99),
    "nix-shell": _Prefix("run|command=", 99),
    "tmux new-session": _Prefix("s= n= c|chdir= x= y= e=", joins=True),
    "tmux new": _Prefix("s= n= c|chdir= x= y= e=", joins=True),
}
# The options that may come before the subcommand of a wrapper with a two-word name.
_GLOBAL = "H|host= context= f|file= p|project-name= profile= env-file= project-directory= n|namespace= kubeconfig= "
_GLOBAL += "C|dir|directory|chdir= F|filter= project="
_TWO_WORDS = frozenset(name.split()[0] for name in _PREFIXES if " " in name)
SHELLS = frozenset(["sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish", "csh", "tcsh"])


def _is_assignment(words: list[str], wrapper: str) -> bool:
    """`env $(cat .env) cmd` gives assignments that cannot be seen."""
    return words[0] == "-" or "=" in words[0] or (wrapper == "env" and len(words) > 1 and words[0].endswith("⟧"))


def _prefixed(name: str, args: Sequence[str], directory: str | None = None) -> list[Inner]:
    prefix = _PREFIXES[name]
    spec = prefix.spec
    options = parse_options(args, spec, in_order=True, exact=True)
    given, words = dict(options.given), options.operands
    for _ in range(prefix.operands):  # options may follow an operand too, as in `flock file -c script`
        if not words or (options.dashes is not None and name not in ("timeout", "ssh", "flock")):
            break
        options = parse_options(words[1:], spec, in_order=True, exact=True)
        given.update(options.given)
        words = options.operands
    is_lookup = name != "command" or not any(word.startswith("-") for word in words)  # only names follow `command -v`
    if is_lookup and any(option in given for option in [*prefix.inert.split(), "help", "version"]):
        return []
    if "split-string" in given:
        words = split_words(given["split-string"][-1]) + words
    assignments = {}
    while words and name in ("env", "sudo", "cross-env") and _is_assignment(words, name):
        variable, _, assignments[variable] = words.pop(0).partition("=")
    inner = Inner(
        directory=given.get("chdir", [directory])[-1],
        assignments=assignments,
        same_shell=name in ("command", "builtin", "time"),
        remote=prefix.remote,
    )
    if "command" in given:
        return [inner._replace(script=given["command"][-1])]
    if not words:
        return [inner._replace(argv=("sh",))] if name in ("ssh", "su") or "s" in given or "i" in given else []
    if prefix.joins and "x" not in given:
        return [inner._replace(script=" ".join(words))]
    if prefix is _NPX or name in ("uv run", "uvx", "pipx run", "corepack"):
        words[0] = re.sub(r"(?<=\w)(@|==)[^/]*$", "", words[0])  # a version
    return [inner._replace(argv=tuple(words))]


def _two_words(command: ShellCommand) -> list[Inner]:
    program, options = command.program, parse_options(command.args, _GLOBAL, in_order=True, exact=True)
    if options.operands[:1] in (["compose"], ["container"], ["tool"]):
        program = "docker-compose" if options.operands[0] == "compose" else program
        options = parse_options(options.operands[1:], _GLOBAL, in_order=True, exact=True)
    name = f"{program} {options.operands[0]}" if options.operands else ""
    return _prefixed(name, options.operands[1:], options.value("chdir")) if name in _PREFIXES else []


def _shell(command: ShellCommand, files: Mapping[str, str]) -> list[Inner]:
    args = ["-" + arg[1:] if arg in ("+o", "+O", "+e", "+x") else arg for arg in command.args]
    options = parse_options(args, "o= O= rcfile= init-file= c|command", in_order=True, exact=True)
    words = options.operands
    if options.has("n"):
        return []
    if options.has("command"):
        return [Inner(tuple(words[2:]), words[0])] if words else []
    if words and words[0] not in ("-", "/dev/stdin") and not options.has("s"):
        text = files.get(command.path(words[0]))
        return [] if text is None else [Inner(tuple(words[1:]), text)]
    return [] if command.stdin is None else [Inner(tuple(words), command.stdin, takes_stdin=True)]


def _source(command: ShellCommand, files: Mapping[str, str]) -> list[Inner]:
    return [inner._replace(same_shell=True) for inner in _shell(command, files)]


def _eval(command: ShellCommand, _: Mapping[str, str]) -> list[Inner]:
    return [Inner(script=" ".join(command.args).removeprefix("-- "), same_shell=True)]


def _trap(command: ShellCommand, _: Mapping[str, str]) -> list[Inner]:
    words = parse_options(command.args, in_order=True).operands
    return [Inner(script=words[0], same_shell=True)] if len(words) > 1 and words[0].strip("- ") else []


def _xargs(command: ShellCommand, _: Mapping[str, str]) -> list[Inner]:
    spec = "I= J= i|replace=? a|arg-file= d|delimiter= E= e|eof=? L= l=? n|max-args= P|max-procs= s|max-chars= R= S= "
    options = parse_options(command.args, spec + "process-slot-var=", in_order=True)
    words = options.operands or ["echo"]
    slot = options.value("I", "J", "replace")
    if slot is not None and any((slot or "{}") in word for word in words):
        words = [word.replace(slot or "{}", INPUT) if (slot or "{}") in word else word for word in words]
    else:
        words.append(INPUT)
    return [Inner(tuple(words), input_from=() if options.has("arg-file") else command.fed_by)]


def _parallel(command: ShellCommand, _: Mapping[str, str]) -> list[Inner]:
    words = parse_options(command.args, "j|jobs= n= N= a= S= I= joblog= halt= colsep=", in_order=True).operands
    cut = words.index(":::") if ":::" in words else len(words)
    template = " ".join(words[:cut])
    template += "" if "{}" in template else " {}"
    if items := [item for item in words[cut:] if item != ":::"]:
        return [Inner((item,), template.replace("{}", '"$1"') if cut else item) for item in items]
    return [Inner(("sh", "-c", template.replace("{}", INPUT)), input_from=command.fed_by)]


_RUNNERS: dict[str, Callable[[ShellCommand, Mapping[str, str]], list[Inner]]] = {
    **dict.fromkeys(SHELLS, _shell),
    "source": _source,
    ".": _source,
    "eval": _eval,
    "trap": _trap,
    "xargs": _xargs,
    "parallel": _parallel,
}
_INTERPRETERS = ("python", "pypy", "node", "bun", "deno", "tsx", "ruby", "perl", "php", "awk", "gawk", "mawk", "lua")


def inner_commands(command: ShellCommand, files: Mapping[str, str], budget: Budget) -> tuple[bool, list[Inner]]:
    """Whether the command does nothing but run others, and the commands that it runs."""
    program = command.program
    if program in _PREFIXES:
        inners = _prefixed(program, command.args)
    elif program in _RUNNERS:
        inners = _RUNNERS[program](command, files)
    elif "=" in program and command.args:  # not a valid name to bash, but other shells take it as an assignment
        inners = [Inner(command.args)]
    elif program in _TWO_WORDS and (inners := _two_words(command)):
        pass
    elif files and command.argv and "/" in command.argv[0] and (text := files.get(command.path(command.argv[0]))):
        first_line = text.partition("\n")[0]
        inners = [Inner(command.args, text)] if "sh" in first_line or not first_line.startswith("#!") else []
    else:
        return False, _carried(command, files, budget)
    return bool(inners) and not inners[0].remote, inners


def _carried(command: ShellCommand, files: Mapping[str, str], budget: Budget) -> list[Inner]:
    """The commands that a program runs besides doing work of its own."""
    program = command.program
    if program == "git":
        from hookline.shell.gitcall import run_by_git

        return [Inner(argv, script, directory) for argv, script, directory in run_by_git(command)]
    if program in ("find", "gfind", "fd", "fdfind"):
        from hookline.shell.find import search_of

        return [
            Inner(argv, directory=unknown("directory") if moves else None, input_from=(command,))
            for argv, moves in search_of(command, INPUT).runs
        ]
    if program.startswith(_INTERPRETERS):
        from hookline.shell.inline.scripts import run_by_code

        actions = run_by_code(command, files, budget)
        return [Inner(script=each) if isinstance(each, str) else Inner(each) for each in actions]
    return []
