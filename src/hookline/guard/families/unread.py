"""Code that the guard cannot read. It is not taken to be harmless: it asks if its words name something dangerous."""

import re
from collections.abc import Iterator

from hookline.guard.context import GuardContext
from hookline.guard.model import Harm, Risk
from hookline.model.tools import ShellCall
from hookline.shell import ShellCommand
from hookline.system import programs

OTHER_SHELL = Harm(
    "delete.other-shell",
    "ask",
    "be checked by the guard: it gives {program} code that may delete or overwrite something",
    "Write it as a bash command.",
    verb="cannot",
)
_DANGEROUS = (
    r"(?i)\b(?:rm|rmtree|shred|mkfs|dd|chmod|chown|reset|clean|restore|checkout|push|stash|delete|destroy|drop|"
    r"truncate|prune|flushall|hookline|no-verify|id_\w+|credentials)\b|\.env\b|/dev/[sn](?!ull|td)|settings\S*\.json"
)
_DANGEROUS_ON_WINDOWS = (
    r"(?i)(?<![\w.-])(?:remove-item|ri|rd|rmdir|del|erase|clear-content|clear-disk|format-volume|format\s+[a-z]:|"
    r"diskpart|remove-partition|clear-recyclebin|stop-computer|restart-computer|/mir|/purge)(?![\w-])"
)
_ENCODED = r"(?i)[-/](?:e|ec|enc\w*)"
_SYNTAX_ERROR = 2


def names_harm(text: str) -> bool:
    return bool(re.search(_DANGEROUS, text) or re.search(_DANGEROUS_ON_WINDOWS, text))


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    """For a shell of Windows that is started from bash."""
    is_encoded = any(re.fullmatch(_ENCODED, arg) for arg in command.args) and command.program != "cmd"
    words = [arg for arg in command.args if not re.fullmatch(r"(?i)\S+\.(ps1|bat|cmd)", arg)]  # `clean.ps1` is a name
    code = " ".join([*words, command.stdin or ""])
    if is_encoded or names_harm(code):
        yield OTHER_SHELL.risk(program=command.program)


def shell_refuses(line: str, guard: GuardContext) -> bool:
    """Whether bash itself finds a syntax error, so that the part which the guard could not read will not run.

    With `-n`, bash only reads. If it finds no error, the fault is the guard's, or lies in code that the line passes on.
    """
    call = guard.context.event.call
    if not isinstance(call, ShellCall) or call.dialect != "bash":
        return False
    argv = ["bash", "--norc", "-O", "extglob", "-n"]
    result = programs.run(argv, "/", env={"BASH_ENV": None}, stdin=line.encode(errors="replace"), timeout=5)
    return not result.problem and result.status == _SYNTAX_ERROR
