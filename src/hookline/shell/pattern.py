"""Command patterns, as a person writes them in `block`, `ask`, `allow` and a rule's `command`."""

from collections.abc import Sequence
from functools import lru_cache

from hookline.shell.gitcall import git_call
from hookline.shell.model import Command, program_name

# Spellings of an option that a pattern treats as one, for every program.
_SYNONYMS = {"--force": "-f", "--recursive": "-r", "-R": "-r", "--global": "-g", "--yes": "-y"}


@lru_cache(maxsize=512)
def _words(pattern: str) -> tuple[str, ...]:
    if not {"'", '"', "\\"} & set(pattern):
        return tuple(pattern.split())
    from hookline.shell.wrappers import split_words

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


def _has_operands(wanted: Sequence[str], args: Sequence[str]) -> bool:
    """The first operand must lead, where only options and their values precede it; the others follow in order."""
    operands = [word for word in wanted if not _is_option(word)]
    if not operands:
        return True
    floats = _is_option(wanted[0]) or operands[0] == "*"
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


def _forms(command: Command) -> list[Sequence[str]]:
    """The command as it is written, and as it is meant."""
    forms: list[Sequence[str]] = [command.argv] if command.argv else []
    if call := git_call(command):
        forms = [("git", call.subcommand, *call.args), command.argv]
    elif command.program.startswith("python") and "-m" in command.args[:-1]:
        forms.append(command.args[command.args.index("-m") + 1 :])
    elif command.program in ("sh", "bash", "zsh", "source", ".") and command.args:
        forms.append(command.args)
    return forms


def matches(pattern: str, command: Command) -> bool:
    """Whether the command, or a wrapper around it, is the pattern's program with at least the pattern's words."""
    words = _words(pattern)
    if not words:
        return False
    for argv in (*_forms(command), *command.wrappers):
        if _is_program(words[0], argv[0]):
            wanted, args = _separated(words[1:]), _separated(argv[1:])
            if _has_options(wanted, args) and _has_operands(wanted, args):
                return True
    return False


def covers(pattern: str, command: Command) -> bool:
    """The stricter match that lifts the guard: the command has no operand that the pattern does not name.

    So `rm -rf data` does not cover `rm -rf data ~`. A last word `*` stands for any further operands.
    """
    words = _words(pattern)
    for argv in _forms(command) if words else ():
        if _is_program(words[0], argv[0]) and _has_options(_separated(words[1:]), _separated(argv[1:])):
            wanted, given = ([_bare(w) for w in _separated(ws[1:]) if w[:1] != "-"] for ws in (words, argv))
            # A pattern that names only a kind of command, such as `git reset --hard`, covers any operands.
            is_open = wanted[-1:] == ["*"] or len(wanted) <= (0 if argv[0] in _TAKE_PATHS else 1)
            wanted = wanted[:-1] if wanted[-1:] == ["*"] else wanted
            fits = len(given) == len(wanted) or (is_open and len(given) > len(wanted))
            if fits and all(_same(a, b) and (a == b or ".." not in b) for a, b in zip(wanted, given, strict=False)):
                return True
    return False


_TAKE_PATHS = ("rm", "cat", "find", "chmod", "chown", "head", "tail", "source", "shred", "mv", "cp", "dropdb")


def _bare(word: str) -> str:
    return word.removeprefix("./").rstrip("/") or word
