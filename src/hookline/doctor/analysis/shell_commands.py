"""What one simple command does, for the builtins and the few programs whose effect matters."""

import os
import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from hookline.doctor.analysis import programs, scripts, values
from hookline.doctor.analysis.jq import run_jq
from hookline.doctor.analysis.reader import DEEPEST, Reader
from hookline.doctor.analysis.steps import ERR, NOWHERE, OUT, Frame, Leave, Open, ProgramCall
from hookline.doctor.analysis.values import PAYLOAD, ROOT, made_from
from hookline.shell import parse_options
from hookline.shell.bash.quoting import unescape

if TYPE_CHECKING:
    from hookline.doctor.analysis.shell import Shell

Truth = bool | None
Words = Sequence[str]

_FILE_TESTS = ("-e", "-f", "-x", "-r", "-s", "-d")
# Programs that read stdin when they are given no file: their options with values, and the operands before the files.
_FILTERS = {
    "cat": ("", 0),
    "head": ("n= c=", 0),
    "tail": ("n= c=", 0),
    "tac": ("", 0),
    "wc": ("", 0),
    "sort": ("k= t=", 0),
    "uniq": ("", 0),
    "cut": ("d= f= c=", 0),
    "tr": ("", 2),
    "sed": ("e=", 1),
    "awk": ("F= v=", 1),
    "grep": ("e= f= m= A= B= C=", 1),
    "egrep": ("e=", 1),
}


def run_program(reader: Reader, frame: Frame, argv: Words) -> None:
    """A command that is no builtin, from any language."""
    words, wrappers = programs.unwrap(argv)
    if any(wrapper.startswith("xargs") for wrapper in wrappers):
        words, frame = _with_xargs(reader, frame, words, wrappers), frame._replace(stdin="")
    holds = OUT in (frame.out, frame.err) or ERR in (frame.out, frame.err)
    fate = "tested" if frame.swallowed_by and frame.fate == "final" else frame.fate
    call = ProgramCall(
        reader.at(frame), tuple(words), tuple(wrappers), fate, frame.background, holds, frame.stdin or ""
    )
    index = len(reader.sketch.steps)
    reader.add(call)
    exits_1 = re.match(programs.CHECKER, call.text) and call.program not in programs.FAIL_WITH_2
    reader.status = "⟦? out:checker status-1⟧" if exits_1 else made_from()
    if call.program == "jq":
        run_jq(reader, frame, words[1:])
    elif call.program in _FILTERS:
        _filter(reader, frame, call)
    elif scripts.follow(reader, frame, words, wrappers):
        reader.sketch.steps[index] = call._replace(followed=True)
    elif not _known_output(reader, frame, call):
        if call.program == "curl" and {"@-", "-T"} & set(words):
            reader.sketch.steps[index] = call._replace(stdin=reader.take_input(frame))
        kind = "checker" if re.match(programs.CHECKER, call.text) else re.sub(r"\W", "", call.program)
        lists = call.program == "git" and {"status", "diff", "log", "ls-files"} & set(words)
        reader.seen.append(output := made_from(f"⟦out:{kind}{'-lines' * bool(lists)}⟧", call.stdin, *words))
        reader.say(frame, output, by=call.text)


def _with_xargs(reader: Reader, frame: Frame, words: list[str], wrappers: Words) -> list[str]:
    given = reader.take_input(frame).rstrip("\n")
    options = parse_options(next(each for each in wrappers if each.startswith("xargs")).split()[1:], "I= d=")
    if placeholder := options.value("I"):
        return [word.replace(placeholder, given) for word in words]
    if (values.field_of(given) or "").endswith("_path") and not options.has("0", "d"):
        reader.flaw(
            frame, "unquoted-path", "xargs splits the file's path at each space, unless it is given -I{}.", note=True
        )
    return [*words, given]


def _filter(reader: Reader, frame: Frame, call: ProgramCall) -> None:
    spec, before = _FILTERS[call.program]
    options = parse_options(call.argv[1:], spec, exact=True)
    before = 0 if options.has("e", "f") and before else before
    paths = [path for path in options.operands[before:] if path != "-"]
    given = [reader.read_file(frame, path) for path in paths] or [reader.take_input(frame)]
    reader.seen += given
    if call.program.endswith("grep"):
        patterns = options.values("e") or options.operands[:1]
        anchored = all(re.match(r"\^\(?[\w\\.]", pattern) for pattern in patterns)
        reader.compare(frame, given[0].rstrip("\n"), "prefix" if anchored else "search", patterns)
    if call.program == "cat":
        reader.say(frame, "".join(given))
    elif not options.has("q", "quiet", "i" if call.program == "sed" else ""):
        reader.say(frame, made_from(*given, "⟦cut⟧"), by=call.text)


def _known_output(reader: Reader, frame: Frame, call: ProgramCall) -> bool:
    operands = [word for word in call.argv[1:] if not word.startswith("-")]
    if call.program == "git" and "--show-toplevel" in call.argv:
        elsewhere = "-C" in call.argv and operands[0] != "." and not values.known(operands[0])
        reader.say(frame, made_from(ROOT, operands[0]) if elsewhere else ROOT)
    elif call.program == "dirname" and operands:
        reader.say(frame, os.path.dirname(operands[0]) or made_from(operands[0]))
    elif call.program in ("realpath", "readlink") and len(operands) == len(call.argv) - 1 - ("-f" in call.argv) == 1:
        reader.say(frame, operands[0])
    elif call.program == "tee":
        given = reader.take_input(frame)
        for path in operands:
            reader.say(frame._replace(appends="-a" in call.argv), given, reader.stream(frame, path))
        reader.say(frame, given)
    elif call.program == "touch":
        for path in operands:
            reader.say(frame._replace(appends=False), "", path)
    else:
        return False
    return True


def _echo(shell: "Shell", frame: Frame, args: Words) -> Truth:
    flags = args[0] if args and re.fullmatch("-[neE]+", args[0]) else ""
    text = " ".join(args[bool(flags) :])
    if shell.dialect == "sh" and text == PAYLOAD and isinstance(frame.out, list):
        message = (
            "The echo of sh turns each \\n in the saved JSON into a line break, so input of several lines is lost."
        )
        shell.flaw(frame, "echo-spoils-json", message)
    shell.say(frame, (unescape(text) if "e" in flags or shell.dialect == "sh" else text) + "\n" * ("n" not in flags))
    return True


def _printf(shell: "Shell", frame: Frame, args: Words) -> Truth:
    if args[:1] == ["-v"] and len(args) > 1:
        shell.assign(frame, args[1], made_from(*args))
        return True
    template, *given = args[args[:1] == ["--"] :] or [""]
    slots, text = r"%[-\d.]*[sdqb]", ""
    while not text or (given and re.search(slots, template)):
        text += re.sub(slots, lambda _: given.pop(0) if given else "", unescape(template)) or " "
    shell.say(frame, text)
    return True


def _status(args: Words) -> int | None:
    return int(args[0]) if args and args[0].isdecimal() else None


def _exit(shell: "Shell", frame: Frame, args: Words) -> Truth:
    if args and values.comes_from(args[0], "status-1") and not values.comes_from(args[0], "match"):
        shell.exit(shell.arm(frame, shell.number(), 0, args[0]), 1)
        args = ["0"]
    shell.exit_where_chosen(frame, args[0] if args else "")
    shell.exit(frame, _status(args))
    return None


def _return(shell: "Shell", frame: Frame, args: Words) -> Truth:
    scope, fate = shell.callers[-1] if shell.callers else (frame.process, "lost")
    if fate == "final" and _status(args):
        shell.exit(frame, _status(args))
    else:
        shell.add(Leave(shell.at(frame), scope))
    return None


def _cd(shell: "Shell", frame: Frame, args: Words) -> Truth:
    target = next((word for word in args if not word.startswith("-")), made_from())
    shell.cwd = os.path.join(shell.cwd, target) if values.is_relative(target) else target
    return True


def _set(shell: "Shell", frame: Frame, args: Words) -> Truth:
    for word in args:
        if re.fullmatch(r"[-+][a-z]*e[a-z]*", word) and word != "--":
            shell.errexit = word[0] == "-"
    shell.pipefail |= "pipefail" in args
    return True


def _read(shell: "Shell", frame: Frame, args: Words) -> Truth:
    options = parse_options(args, "p= d= t= n= a= u=")
    if options.has("p") and frame.stdin is None:
        shell.asks(frame)
    given = shell.take_input(frame).rstrip("\n")
    for name in options.operands or options.values("a") or ["REPLY"]:
        shell.assign(frame, name, given if len(options.operands) == 1 and not values.known(given) else made_from(given))
    return None


def _source(shell: "Shell", frame: Frame, args: Words) -> Truth:
    shell.add(ProgramCall(shell.at(frame), ("source", *args)))
    if args and re.search(r"/activate$|nvm\.sh$|rc$|profile$|(^|/)\.?env[\w.]*$", args[0]):
        shell.sketch.loads_variables = True
    elif (
        args
        and re.search("[/.]", args[0])
        and len(frame.scopes) < DEEPEST
        and (found := scripts.locate(shell, frame, args[0], ""))
    ):
        shell.include(*found, frame)
    else:
        shell.sketch.partial = True
    return None


def _eval(shell: "Shell", frame: Frame, args: Words) -> Truth:
    if any(values.field_of(word) for word in re.findall("⟦[^⟦⟧]*⟧", " ".join(args))):
        shell.flaw(frame, "injection", "It passes the payload's text to eval, which runs whatever is in it.")
    shell.add(ProgramCall(shell.at(frame), ("eval", *args)))
    shell.sketch.loads_variables = True
    return None


def _probe(shell: "Shell", frame: Frame, args: Words) -> Truth:
    shell.sketch.probed.update(args)
    shell.seen.append("⟦probe⟧")
    shell.say(frame, made_from(), NOWHERE if isinstance(frame.out, str) else None)
    return None


def _trap(shell: "Shell", frame: Frame, args: Words) -> Truth:
    shell.sketch.partial |= bool(args) and ("exit" in args[0] or args[0] in shell.functions)
    return True


def test(shell: "Shell", frame: Frame, words: Words) -> Truth:
    """The words of `[ ]` or `[[ ]]`."""
    truth = None
    for index, (word, after) in enumerate(pairwise(words)):
        before = words[index - 1] if index else ""
        if word in _FILE_TESTS:
            shell.sketch.probed.add(after)
            shell.add(Open(shell.at(frame), after, tests=True))
            shell.seen.append("⟦probe⟧")
        elif word in ("-nt", "-ot"):
            shell.add(ProgramCall(shell.at(frame), ("test", word)))
        elif word == "=~":
            shell.compare(frame, before, "prefix" if re.match(r"\^[\w\\.]", after) else "search", [after])
        elif word in ("=", "==", "!="):
            compare_with_globs(shell, frame, before, [after])
            if len(words) == 3 and values.known(before + after) and "*" not in after:
                truth = (before == after) != (word == "!=")
    return truth


def compare_with_globs(shell: "Shell", frame: Frame, value: str, patterns: Words) -> None:
    floats = any(pattern.startswith(("*", "⟦")) for pattern in patterns)
    globs = any("*" in pattern for pattern in patterns)
    literals = [pattern for pattern in patterns if pattern != "*"]
    shell.compare(frame, value, "search" if floats else "prefix" if globs else "equal", literals)


BUILTINS: dict[str, Callable[["Shell", Frame, Words], Truth]] = {
    "echo": _echo,
    "printf": _printf,
    "exit": _exit,
    "return": _return,
    "cd": _cd,
    "pushd": _cd,
    "set": _set,
    "read": _read,
    "mapfile": _read,
    "readarray": _read,
    "source": _source,
    ".": _source,
    "eval": _eval,
    "type": _probe,
    "which": _probe,
    "hash": _probe,
    "command -v": _probe,
    "trap": _trap,
    "test": test,
    "true": lambda *_: True,
    ":": lambda *_: True,
    "false": lambda *_: False,
    "pwd": lambda shell, frame, _: shell.say(frame, shell.cwd or "."),
}
