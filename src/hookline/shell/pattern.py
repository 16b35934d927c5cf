"""Command patterns, as a person writes them in `block`, `ask`, `allow` and a rule's `command`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from hookline.shell.gitcall import git_call
from hookline.shell.model import ShellCommand, program_name
from hookline.shell.options import names, parse_options, split_words

# Spellings of an option that a pattern treats as one, for every program.
_SYNONYMS = {"--force": "-f", "--recursive": "-r", "-R": "-r", "--global": "-g", "--yes": "-y"}
_LAUNCHERS = names("python php ruby node yarn pnpm bun sh bash zsh source")
# These take their goals in any order, so `mvn deploy` is also `mvn clean deploy`.
_TASK_RUNNERS = names("make just rake mvn mvnw gradle gradlew")
# An allowed command may have further options, but not these.
_WIDENING = names("--mirror --all --delete --prune --no-verify -x")
# A pattern that ends in one of these names a kind of command, and no target.
_VERBS = names("apply clear delete destroy down drop expire install prune publish remove reset rm uninstall")


@lru_cache(maxsize=512)
def _words(pattern: str) -> tuple[str, ...]:
    if not {"'", '"', "\\"} & set(pattern):
        return tuple(pattern.split())
    return tuple(split_words(pattern))


def _same(wanted: str, word: str) -> bool:
    if wanted == word or not {"*", "?", "["} & set(wanted):
        return wanted == word
    from fnmatch import fnmatchcase

    return fnmatchcase(word, wanted)


def _is_option(word: str) -> bool:
    return word.startswith("-") and word not in ("-", "--")


def _spellings(option: str) -> list[str]:
    """The single options that a word may stand for: `-rf` is `-r` and `-f`."""
    is_cluster = option[1] != "-" and option[1:].isalpha()
    singles = [f"-{letter}" for letter in option[1:]] if is_cluster else [option]
    return [_SYNONYMS.get(single, single) for single in singles]


def _separated(words: Sequence[str]) -> list[str]:
    """`--env=prod` as `--env prod`."""
    return [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]


def _has_options(wanted: Sequence[str], args: Sequence[str]) -> bool:
    given = {each for arg in args if _is_option(arg) for each in (arg, arg.partition("=")[0], *_spellings(arg))}
    return all(
        any(_same(option, each) for each in given) or given.issuperset(_spellings(option))
        for option in wanted
        if _is_option(option)
    )


def _has_operands(wanted: Sequence[str], args: Sequence[str], floats: bool) -> bool:
    """The first operand must lead, where only options and their values precede it; the others follow in order."""
    operands = [word for word in wanted if not _is_option(word)]
    if not operands:
        return True
    floats = floats or _is_option(wanted[0]) or operands[0] == "*"
    for index, arg in enumerate(args):
        if _is_option(arg) or arg == "--" or arg.startswith("+"):
            continue
        if _same(operands[0], arg):
            rest = iter(args[index + 1 :])
            if all(any(_same(operand, word) for word in rest) for operand in operands[1:]):
                return True
        if not floats and not (index and _is_option(args[index - 1])):
            return False
    return operands == ["*"]


def _is_program(wanted: str, word: str) -> bool:
    name = program_name(word)
    if "/" in wanted:
        wanted = wanted.removeprefix("./")
        return _same(wanted, word) or _same(f"*/{wanted}", word)
    return _same(wanted, name) or name.rstrip("0123456789.") == wanted  # `pip` is also `pip3`


def unwrapped(command: ShellCommand) -> ShellCommand:
    """`python -m pip ...` as `pip ...`, `php artisan ...` as `artisan ...`, and `yarn prisma ...` as `prisma ...`."""
    if command.program.rstrip("0123456789.") not in _LAUNCHERS:
        return command
    words = parse_options(command.args, "W= X= C|dir= F|filter= cwd=", in_order=True, exact=True).operands
    if not words or "-c" in command.args[:2] or "-e" in command.args[:2]:
        return command
    return replace(command, argv=tuple(words), program=program_name(words[0]))


def _forms(command: ShellCommand) -> list[Sequence[str]]:
    """The command as it is written, and as it is meant."""
    forms: list[Sequence[str]] = [command.argv] if command.argv else []
    if call := git_call(command):
        forms = [("git", call.subcommand, *call.args), command.argv]
    elif command.program == "docker-compose":
        forms.append(("docker", "compose", *command.args))
    elif command.program == "docker" and command.args[:1] == ("compose",):
        forms.append(("docker-compose", *command.args[1:]))
    elif (inner := unwrapped(command)) is not command:
        forms.append(inner.argv)
    return forms


def matches(pattern: str, command: ShellCommand) -> bool:
    """Whether the command, or a wrapper around it, is the pattern's program with at least the pattern's words."""
    words = _words(pattern)
    if not words:
        return False
    for argv in (*_forms(command), *command.wrappers):
        if _is_program(words[0], argv[0]):
            wanted, args = _separated(words[1:]), _separated(argv[1:])
            if _has_options(wanted, args) and _has_operands(wanted, args, program_name(argv[0]) in _TASK_RUNNERS):
                return True
    return False


def covers(pattern: str, command: ShellCommand) -> bool:
    """The stricter match that lifts the guard. A pattern that names a target covers no other.

    So `rm -rf data` does not cover `rm -rf data ~`, while `git stash drop` covers any stash. A last word `*` stands
    for any further operands.
    """
    words = _words(pattern)
    return any(_is_program(words[0], argv[0]) and _covers(words, argv) for argv in _forms(command) if words)


def _covers(pattern: Sequence[str], argv: Sequence[str]) -> bool:
    words, args = _separated(pattern[1:]), _separated(argv[1:])
    widening = [each for arg in args if _is_option(arg) for each in _spellings(arg) if each in _WIDENING]
    if not _has_options(words, args) or not _has_options(widening, words):
        return False
    wanted, given = ([_bare(word) for word in each if not word.startswith("-")] for each in (words, args))
    if wanted[-1:] == ["*"]:
        wanted.pop()
    elif wanted and wanted[-1] not in _VERBS and (pattern[0] != "git" or len(wanted) > 1):
        return len(given) == len(wanted) and all(map(_names, wanted, given))
    return len(given) >= len(wanted) and all(map(_names, wanted, given))


def _names(wanted: str, word: str) -> bool:
    return wanted == word or (".." not in word.split("/") and _same(wanted, word))


def _bare(word: str) -> str:
    return word.removeprefix("./").rstrip("/") or word
