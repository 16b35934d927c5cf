"""Whether a command may write files beyond those that its effects list.

A command that is said to write nothing is not watched, so the answer is yes unless all of this is known: the program
is the usual one of that name, nothing around it writes or starts other programs, and neither do its own options.
"""

import os.path
import re
from collections.abc import Callable

from hookline.effects import sed
from hookline.effects.git import GitOperation, Reach
from hookline.model.patch import PATCH_PROGRAMS
from hookline.shell import ShellCommand, is_known, is_literal, names, parse_options, search_of
from hookline.shell.model import program_name
from hookline.shell.wrappers import SHELLS

_BUILTINS = names(
    ": [ [[ (( test true false echo printf pwd cd pushd popd export local declare typeset readonly set unset shift "
    "read exit return break continue wait alias type command"
)
# No option makes these write, except to the files that `WRITERS` finds.
_PLAIN = _BUILTINS | names(
    "sleep which whereis ls stat du df wc cat tac nl head tail grep egrep fgrep cut tr column comm diff cmp paste "
    "join fold rev seq jq od hexdump strings basename dirname realpath readlink date cal whoami id groups hostname "
    "uname uptime nproc free ps pgrep lsof env printenv expr bc md5sum sha1sum sha256sum shasum cksum yes clear tee"
)
# Writing is their job. So if no file was found in the arguments, the arguments were not understood.
_ALWAYS_WRITE = names("rm rmdir unlink touch mkdir cp mv ln chmod truncate").union(PATCH_PROGRAMS)
_TELL_VERSION = names(
    "python python3 node npm deno bun uv pip pip3 ruby perl php java rustc cargo gcc clang make cmake docker curl "
    "wget tar bash zsh gh glab ruff mypy"
)
_FORGE_TOPICS = names("pr mr issue repo run workflow release label gist auth ci cache secret variable")
_FORGE_READS = names("view list status diff checks watch")
_PLAIN_WRAPPERS = SHELLS | names(
    "sudo doas env command builtin exec time timeout gtimeout nice ionice stdbuf setsid busybox noglob nocorrect "
    "xargs find fd eval trap source . watch"
)
_SYSTEM_FOLDERS = names("/bin /sbin /usr/bin /usr/sbin /usr/local/bin /opt/homebrew/bin")
# These choose which program runs, or give it more to run or to write.
_RISKY_VARIABLES = (
    r"PATH|BASH_ENV|(?:LD|DYLD)_\w+|\w*PAGER|LESS\w*|MANOPT|\w*BROWSER|RIPGREP_CONFIG_PATH|BAT_CONFIG_\w+|"
    r"GIT_(?:EXTERNAL_DIFF|EXEC_PATH|SSH\w*|ASKPASS|TRACE\w*|CONFIG_GLOBAL|CONFIG_SYSTEM)"
)

Test = Callable[[ShellCommand], bool]


def _with_option(spec: str) -> Test:
    """In the spec, `risky` names the options that start a program, or that write files of their own choice."""
    return lambda command: parse_options(command.args, spec).has("risky")


def _pager(command: ShellCommand) -> bool:
    has_commands = any(arg.startswith("+") for arg in command.args)
    return has_commands or _with_option("k|lesskey-file|lesskey-src|lesskey-content|LOG-FILE|risky=")(command)


def _find(command: ShellCommand) -> bool:
    return search_of(command).deletes  # What it runs is a command of its own.


def _awk(command: ShellCommand) -> bool:
    options = parse_options(command.args, "F|field-separator= v|assign=", in_order=True)
    has_other_options = bool(options.given.keys() - {"field-separator", "assign"})
    script = "".join(options.operands[:1])
    return has_other_options or not is_known(script) or bool(re.search(r"[>|@]|system", script))


def _second_operand_may_hide(command: ShellCommand) -> bool:
    """A glob may match two files, and the second one is the output."""
    return not all(map(is_literal, command.args))


def _forge(command: ShellCommand) -> bool:
    return len(command.args) < 2 or command.args[0] not in _FORGE_TOPICS or command.args[1] not in _FORGE_READS


# For these, the arguments decide.
_TESTS: dict[str, Test] = {
    **dict.fromkeys(["sed", "gsed"], sed.writes_unnamed_files),
    **dict.fromkeys(["awk", "gawk"], _awk),
    **dict.fromkeys(["find", "fd"], _find),
    **dict.fromkeys(["less", "more"], _pager),
    **dict.fromkeys(["uniq", "xxd"], _second_operand_may_hide),
    **dict.fromkeys(["gh", "glab"], _forge),
    "ag": _with_option("pager|risky="),
    "base64": lambda _: False,
    "bat": lambda command: command.args[:1] == ("cache",) or _with_option("pager|generate-config-file|risky")(command),
    "file": _with_option("C|compile|risky"),
    "man": _with_option("P|pager|H|html|X|gxditview|C|config-file|c|catman|risky"),
    "rg": _with_option("e= g= t= pre|hostname-bin|risky="),
    "sort": _with_option("compress-program|risky="),
    "tree": _with_option("R|risky I= P="),
    "yq": _with_option("s|split-exp|split-exp-file|risky="),
}


def writes_unknown(command: ShellCommand, operation: GitOperation | None, has_changes: bool) -> bool:
    """`has_changes` says whether the arguments were found to name a file to write or delete."""
    program = command.program
    if not command.argv:
        return False
    if _has_unusual_setting(command):
        return True
    if operation:
        return operation.reach in (Reach.BRINGS_FILES, Reach.UNKNOWN) or operation.may_write_more
    if program in _PLAIN:
        return False
    if program in _ALWAYS_WRITE:
        return not has_changes
    if command.args == ("--version",) and (program in _TELL_VERSION or program in _TESTS):
        return False
    may_hide_option = any(not is_known(arg.lstrip("-")[:1]) for arg in command.args)
    return program not in _TESTS or may_hide_option or _TESTS[program](command)


def _has_unusual_setting(command: ShellCommand) -> bool:
    """Whether the way in which it is started may write, or may run another program than the name says."""
    words = [command.argv[0], *(argv[0] for argv in command.wrappers)]
    if any("/" in word and os.path.dirname(word) not in _SYSTEM_FOLDERS for word in words):
        return True
    if any(program_name(word) not in _PLAIN_WRAPPERS for word in words[1:]):
        return True  # `uv run ls` may write a lock file first.
    variables = [name for name, value in command.assignments.items() if value not in ("", "cat")]
    return command.argv[0] not in _BUILTINS and any(re.fullmatch(_RISKY_VARIABLES, name) for name in variables)
