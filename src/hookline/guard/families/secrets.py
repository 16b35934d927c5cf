"""Commands that would print a secret into the conversation. Using one without showing it passes."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from hookline.guard import disk, policy
from hookline.guard.catalogue import CREDENTIAL_COMMANDS
from hookline.guard.context import COPIERS, GuardContext
from hookline.guard.dispatch import PRINTERS
from hookline.guard.model import Risk, ask, block
from hookline.guard.printers import STREAMS, files_shown, hides_values, is_search
from hookline.guard.secret_files import kind_of, may_be_secret
from hookline.shell import Glob, ShellCommand, is_known, is_literal, parse_options, search_of

_ADVICE = (
    "Use it without printing it (`source`, `--env-file`), list only its names (`cut -d= -f1`), "
    "leave it out of a search (`--exclude`), or ask the person."
)
_CREDENTIAL_NAME = r"_(SECRET|(ACCESS|API|SECRET|PRIVATE)_KEY|TOKEN|PASSWORD)$"
_SECRET_NAME = r"(?i)key|secret|token|passw|credential|(database|db|redis)_ur[li]|dsn"  # once a secret file is loaded


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    if command.program in ("curl", "nc"):
        if what := next(_sent(command, guard), ""):
            yield ask(f"send or print {what}", _ADVICE)
    elif _is_shown(command) and (what := next(_printed(command, guard), "")):
        yield showing(what)


def showing(what: str) -> Risk:
    return block(f"show the conversation {what}", _ADVICE)


def secret_in(path: str, guard: GuardContext) -> str:
    """What a read of this absolute path would show, for a message, or "" if it is no secret."""
    path = path.rstrip("*") if isinstance(path, Glob) else path
    # An earlier copy may not happen, as in `[ -f .env ] || cp .env.example .env`, so what is there now counts too.
    paths = [guard.origin(path, *COPIERS), *([path] if guard.placed() and os.path.lexists(path) else [])]
    for each in dict.fromkeys([*paths, *map(os.path.realpath, filter(is_known, paths))]):
        if where := policy.secret(each, guard):
            return f"{guard.shown(each)}, which {where} lists under `secrets`"
        if "secrets" in guard.families and (kind := kind_of(each)):
            return f"{kind} from {guard.shown(each)}"
    return ""


def _is_shown(command: ShellCommand) -> bool:
    for each in reversed(command.redirections):
        if each.writes and each.descriptor in ("", "1"):
            return each.target.startswith(STREAMS)
        if each.operator == ">&" and each.descriptor in ("", "1") and each.target == "2":
            return True
    return command.output == "shown"


def _printed(command: ShellCommand, guard: GuardContext) -> Iterator[str]:
    """The secrets in what a command writes to its standard output."""
    program = command.program
    if hides_values(command):
        return
    yield from _searched(command, guard) if is_search(command) else _in_words(files_shown(command), command, guard)
    is_echo = program in ("echo", "printf")
    # `read` and `$(<file)` come here only as the source of something that is printed.
    if command.is_under("xargs") if is_echo else program in PRINTERS or program in ("read", ""):
        yield from _in_input(command, guard)
    if program in PRINTERS:
        yield from _substituted((arg for arg in command.args if is_echo or arg.startswith("/dev/fd/")), guard)
    if "secrets" in guard.families:
        yield from _credentials(command, guard)


def _in_input(command: ShellCommand, guard: GuardContext) -> Iterator[str]:
    yield from _in_words((each.target for each in command.redirections if each.operator == "<"), command, guard)
    yield from _substituted([command.stdin or ""], guard)
    for feeder in command.fed_by:
        yield from _printed(feeder, guard)


def _substituted(words: Iterable[str], guard: GuardContext) -> Iterator[str]:
    """The secrets that `$(...)` and its kin put into these words."""
    for word in words:
        for feeder in guard.feeders(word):
            yield from _printed(feeder, guard)


def _in_words(words: Iterable[str], command: ShellCommand, guard: GuardContext) -> Iterator[str]:
    return filter(None, (secret_in(path, guard) for word in words for path in _paths(word, command, guard)))


def _paths(word: str, command: ShellCommand, guard: GuardContext) -> list[str]:
    path = command.path(word)
    if is_literal(path):
        return [path]
    from hookline.guard.targets import Targets, Unknown

    targets = Targets(guard, lambda folder: _suspects(folder, guard))
    try:
        return [*(targets.of(word, command) or [path]), *_sought(word, guard)]
    except Unknown:
        return [path]  # the name may still tell, as in `$DIR/.env`


def _suspects(folder: str, guard: GuardContext, enter: Callable[[str], bool] = lambda _: True) -> Iterator[str]:
    """The files beneath a folder that may be secrets."""
    yield from policy.files_under("secrets", folder, guard)
    if "secrets" in guard.families:
        yield from disk.files_named(folder, may_be_secret, enter)


def _sought(word: str, guard: GuardContext) -> Iterator[str]:
    """The names that a `find` behind this word looks for, which tell even if the line has yet to make the files."""
    for feeder in guard.feeders(word):
        terms = search_of(feeder).terms if feeder.program == "find" else []
        if not any(term in ("!", "-not", "-prune") for term, _ in terms):
            yield from (feeder.path(value.rstrip("*")) for term, value in terms if term in ("-name", "-iname"))


def _searched(command: ShellCommand, guard: GuardContext) -> Iterator[str]:
    from hookline.guard.searching import grep_of

    grep = grep_of(command)
    for word in grep.paths:
        paths = _paths(word, command, guard)
        # Searching many files is everyday work, so it is stopped only if it would really print a secret's line.
        is_aimed = (len(paths) == 1 and is_known(word)) or bool(kind_of(command.path(word).rstrip("*")))
        for top in paths:
            if not (grep.is_recursive and os.path.isdir(top)):
                if (what := secret_in(top, guard)) and (is_aimed or not is_known(top) or grep.finds_in(top)):
                    yield what
                continue
            for path in _suspects(top, guard, grep.enters):
                if (what := secret_in(path, guard)) and grep.finds_in(path) and grep.opens(path, top):
                    yield what


def _credentials(command: ShellCommand, guard: GuardContext) -> Iterator[str]:
    """Secrets that come from a tool or a variable, not straight from a file."""
    program, args = command.program, command.args
    if program in CREDENTIAL_COMMANDS:
        from hookline.guard.families.infrastructure import has_words

        if has_words(CREDENTIAL_COMMANDS[program], command) and "--help" not in args:
            yield "a credential"
    echoed = re.findall(r"⟦(\w+)⟧", " ".join(args)) if program in ("echo", "printf") else []
    variables = args if program == "printenv" else echoed
    lists_all = program in ("env", "printenv", "set", "export") and args in ((), ("-p",))
    if lists_all or any(re.search(_SECRET_NAME, name) for name in variables):
        yield from _loaded(command, guard)
    yield from (f"the value of {name}" for name in variables if re.search(_CREDENTIAL_NAME, name))


def _loaded(command: ShellCommand, guard: GuardContext) -> Iterator[str]:
    """The secrets that the line has put into this command's variables."""
    if command.is_under("dotenv", "dotenvx"):
        yield from _in_words([".env"], command, guard)
    yield from _substituted((word for argv in command.wrappers if argv[0] == "env" for word in argv), guard)
    for earlier in guard.earlier:
        if earlier.program in ("source", "."):
            yield from _in_words(earlier.args[:1], earlier, guard)
        elif earlier.program == "export":
            yield from _substituted((arg for arg in earlier.args if arg.startswith("⟦")), guard)


def _sent(command: ShellCommand, guard: GuardContext) -> Iterator[str]:
    uploads = parse_options(command.args, "T|upload-file=", exact=True).values("upload-file")
    uploads += (found[1] for arg in command.args if (found := re.search("(?:^file://|^@|=@)(.+)", arg)))
    yield from _in_words(uploads, command, guard)
    if command.program == "nc" or "@-" in command.args:
        yield from _in_input(command, guard)
