"""Command patterns, as the user writes them in `block`, `ask`, `allow` and a rule's `command`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from hookline.shell.gitcall import git_call
from hookline.shell.model import ShellCommand, program_name
from hookline.shell.options import names, parse_options, split_words

# Spellings of an option that a pattern treats as one, for every program.
_SYNONYMS = {"--force": "-f", "--recursive": "-r", "-R": "-r", "--global": "-g", "--yes": "-y"}
# These run the script or the module that their first operand names.
_LAUNCHERS = names("python php ruby node yarn pnpm bun sh bash zsh source")
# These take their goals in any order, so `mvn deploy` is also `mvn clean deploy`.
_TASK_RUNNERS = names("make just rake mvn mvnw gradle gradlew")
# A command may have more options than its `allow` pattern. These are the exceptions: the pattern must name them.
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
    """The single options in a word: `-rf` is `-r` and `-f`."""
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


def _has_operands(wanted: Sequence[str], args: Sequence[str], any_position: bool) -> bool:
    """Whether the arguments have the pattern's operands, in order.

    The pattern's first operand is usually a subcommand, so only options and their values may come before it. That is
    why `npm publish` does not match `npm run publish`.
    """
    operands = [word for word in wanted if not _is_option(word)]
    if not operands:
        return True
    any_position = any_position or _is_option(wanted[0]) or operands[0] == "*"
    for index, arg in enumerate(args):
        if _is_option(arg) or arg == "--" or arg.startswith("+"):
            continue
        if _same(operands[0], arg) and _has_in_order(operands[1:], args[index + 1 :]):
            return True
        may_be_option_value = index > 0 and _is_option(args[index - 1])
        if not any_position and not may_be_option_value:
            return False
    return operands == ["*"]


def _has_in_order(wanted: Sequence[str], args: Sequence[str]) -> bool:
    rest = iter(args)  # Each search continues from where the previous one stopped.
    return all(any(_same(operand, word) for word in rest) for operand in wanted)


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
    """The ways to write this command. For example, `git -C dir push` is also `git push`."""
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
    """The stricter match, for `allow`. A pattern that names a target does not cover any other target.

    So `rm -rf data` does not cover `rm -rf data ~`, but `git stash drop` covers any stash. If the last word is `*`,
    any further operands are covered.
    """
    words = _words(pattern)
    return any(_is_program(words[0], argv[0]) and _covers(words, argv) for argv in _forms(command) if words)


def _covers(pattern: Sequence[str], argv: Sequence[str]) -> bool:
    words, args = _separated(pattern[1:]), _separated(argv[1:])
    widening = [each for arg in args if _is_option(arg) for each in _spellings(arg) if each in _WIDENING]
    if not _has_options(words, args) or not _has_options(widening, words):
        return False
    wanted, given = _plain_operands(words), _plain_operands(args)
    if wanted[-1:] == ["*"]:
        wanted.pop()
    elif _ends_in_target(pattern[0], wanted) and len(given) > len(wanted):
        return False
    return len(given) >= len(wanted) and all(map(_covers_operand, wanted, given))


def _ends_in_target(program: str, operands: Sequence[str]) -> bool:
    if not operands or operands[-1] in _VERBS:
        return False
    return program != "git" or len(operands) > 1  # The first operand of `git` is its subcommand.


def _covers_operand(wanted: str, word: str) -> bool:
    """A wildcard does not cover `..`, because `build/*` would then cover `build/../src`."""
    return wanted == word or (".." not in word.split("/") and _same(wanted, word))


def _plain_operands(words: Sequence[str]) -> list[str]:
    """The operands, with `./data/` written as `data`."""
    return [word.removeprefix("./").rstrip("/") or word for word in words if not word.startswith("-")]
