"""What a `git` command means, once its global options, environment and inline aliases are read."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, reduce
from typing import NamedTuple

from hookline.shell.model import ShellCommand, is_literal, resolve, unknown
from hookline.shell.options import Options, parse_options

_GLOBAL = "C= c= git-dir= work-tree= namespace= config-env= super-prefix= attr-source= exec-path=?"
_ALIAS_DEPTH = 8
# The rest of the table is in `effects.git`. This entry is here because `--exec` adds commands to the line.
REBASE_OPTIONS = "x|exec= onto= s|strategy= X|strategy-option= S|gpg-sign=? verify"


class GitCall(NamedTuple):
    subcommand: str  # "" for `git --version`; "!..." for an inline alias that runs a shell
    args: tuple[str, ...]
    directory: str  # after `-C`; like `ShellCommand.directory`, it may be a glob or partly unknown
    git_dir: str | None  # absolute, and perhaps partly unknown
    work_tree: str | None
    settings: Mapping[str, str]  # from `-c` and the environment, with keys in lower case

    @property
    def cwd(self) -> str | None:
        return self.directory if is_literal(self.directory) else None

    def path(self, word: str) -> str:
        return resolve(self.directory, word)


@lru_cache(maxsize=16)  # Each family asks about the same few commands.
def git_call(command: ShellCommand) -> GitCall | None:
    if command.program == "git":
        words = list(command.args)
    elif command.program.startswith("git-"):
        words = [command.program[4:], *command.args]
    else:
        return None
    settings = dict(_settings_in_environment(command))
    git_dir, work_tree = command.getenv("GIT_DIR"), command.getenv("GIT_WORK_TREE")
    directory = command.directory
    for _ in range(_ALIAS_DEPTH):  # An alias may itself begin with global options.
        if words and words[0].startswith("-"):
            options = parse_options(words, _GLOBAL, in_order=True, exact=True)
            words = [] if options.has("help", "version", "h", "v") else options.operands
            directory = reduce(resolve, options.values("C"), directory)
            settings.update(_settings_in_options(options, command))
            git_dir = options.value("git-dir") or git_dir
            work_tree = options.value("work-tree") or work_tree
        expanded = _without_alias(words, settings)
        if expanded is None:
            break
        words = expanded
    git_dir, work_tree = (resolve(directory, path) if path else None for path in (git_dir, work_tree))
    return GitCall(words[0] if words else "", tuple(words[1:]), directory, git_dir, work_tree, settings)


def _without_alias(words: list[str], settings: Mapping[str, str]) -> list[str] | None:
    """The words with the first replaced by what it stands for, or None if it is no alias."""
    alias = settings.get(f"alias.{words[0].lower()}") if words else None
    if alias is None:
        return None
    if alias.startswith("!"):
        return [alias, *words[1:]]
    return [word.strip("'\"") for word in alias.split()] + words[1:]


def _settings_in_options(options: Options, command: ShellCommand) -> Iterator[tuple[str, str]]:
    for setting in options.values("c"):
        key, equals, value = setting.partition("=")
        yield key.lower(), value if equals else "true"
    for setting in options.values("config-env"):
        key, _, variable = setting.partition("=")
        yield key.lower(), command.getenv(variable) or unknown(variable)


def _settings_in_environment(command: ShellCommand) -> Iterator[tuple[str, str]]:
    for name, key in command.assignments.items():
        if name.startswith("GIT_CONFIG_KEY_"):
            yield key.lower(), command.getenv(name.replace("KEY", "VALUE")) or ""
        elif name == "GIT_CONFIG_PARAMETERS":
            for setting in key.split("' '"):
                key, _, value = setting.replace("'", "").partition("=")
                yield key.lower(), value


def run_by_git(command: ShellCommand) -> Iterator[tuple[tuple[str, ...], str | None, str]]:
    """The commands that git itself would start, each as its arguments, its script if it is one, and its directory."""
    call = git_call(command)
    if call is None:
        return
    if call.subcommand.startswith("!"):
        yield call.args, call.subcommand[1:] + ' "$@"', call.directory
    elif call.subcommand == "rebase":
        for script in parse_options(call.args, REBASE_OPTIONS).values("exec"):
            yield (), script, call.directory
    elif call.subcommand == "bisect" and call.args[:1] == ("run",):
        yield call.args[1:], None, call.directory
    elif call.subcommand == "submodule" and "foreach" in call.args:
        words = parse_options(call.args[call.args.index("foreach") + 1 :], in_order=True).operands
        yield (), " ".join(words), call.path(f"./{unknown('submodule')}")
