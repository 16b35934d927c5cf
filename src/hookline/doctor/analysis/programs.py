"""What is known of the programs that hooks call."""

import re
from collections.abc import Sequence

from hookline.shell import names, parse_options

CHECKER = (
    r"(?:(?:npm|pnpm|yarn|bun)(?: -\S+)*(?: run)?(?: -\S+)* (?:test|lint|type-?check|check|build|verify)(?!.*fix)"
    r"|pytest|unittest|tox|tsc|mypy|pyright|flake8|pylint|jest|vitest|rspec|phpunit|phpstan|shellcheck|gitleaks"
    r"|golangci-lint|mvn|gradlew?|make(?: -\S+)*(?: (?:test|check|lint|ci|verify)|$)"
    r"|(?:cargo|go|dotnet|swift|deno|mix) (?:test|check|clippy|vet|build)"
    r"|(?:ruff check|eslint|rubocop|biome (?:check|lint))(?!.* (?:--fix|--write|-[aA]\b))"
    r"|(?:prettier|black|ruff format|cargo fmt).* --check)(?![\w-])"
)
"""A command whose status says whether the code is good."""
TEST_SUITE = (
    r"(?:(?:npm|pnpm|yarn|bun)(?: run)? test|pytest|tox|jest|vitest|rspec|mvn|gradlew?|(?:cargo|go|make) test)\b"
)
READS_ONLY = r"(?:jq|cat|e?grep|head|tail|wc|date|basename|git (?:status|log|diff|branch|rev-parse))\b"
SLOW = (
    rf"{TEST_SUITE}|(?:tsc|mypy)\b|(?:npm|pnpm|yarn|pip3?|bundle) (?:ci|install|run build)|uv sync"
    r"|claude |codex exec|docker (?:build|compose)"
)
NETWORK = r"(?:curl|wget|rsync|scp|ssh|aws|gh|gsutil|git (?:push|pull|fetch))\b"
NOISY = rf"{CHECKER}|(?:prettier|black|ruff|eslint|git (?:status|diff|log|commit|pull)|npm|date|ls|pwd)\b"
"""A command that prints on stdout when all is well."""

FAIL_WITH_2 = ("make", "tsc")
SHELLS = names("sh dash bash zsh ksh")
NODES = names("node bun tsx ts-node deno")
BUILTINS = names(
    ". : [ alias break cd command continue declare disown echo eval exec exit export false getopts hash kill let "
    "local mapfile popd printf pushd pwd read readarray readonly return set shift shopt source test trap true type "
    "typeset ulimit umask unset wait"
)
OPTIONAL_TOOLS = names(
    "afplay aplay autopep8 biome black bundle cargo claude clang-format codex curl dart deno direnv docker dotnet "
    "dprint eslint flake8 gh gitleaks go gofmt gofumpt goimports golangci-lint gradle isort jest just ktlint logger "
    "make markdownlint mise mix mvn mypy notify-send npm npx osascript paplay php pnpm poetry powershell pre-commit "
    "prettier pylint pyright pytest rg rubocop ruff rustfmt say shellcheck shfmt stylua swiftformat terminal-notifier "
    "terraform tmux tsc uv uvx vitest wget yarn"
)
"""Tools that a project or a desktop brings, and that the doctor's own PATH may well lack."""

# Each program that runs another, with those of its options that take a value and the operands before the command.
_WRAPPERS = {
    "env": ("u|unset= C|chdir=", 0),
    "exec": ("", 0),
    "command": ("", 0),
    "nohup": ("", 0),
    "setsid": ("", 0),
    "time": ("", 0),
    "nice": ("n=", 0),
    "timeout": ("k= s=", 1),
    "flock": ("w=", 1),
    "xargs": ("I= n= d= P= L=", 0),
    "npx": ("p|package=", 0),
    "bunx": ("", 0),
    "uvx": ("from= with=", 0),
    "uv run": ("with= project= directory= p|python= group= extra=", 0),
    "poetry run": ("", 0),
    "pipx run": ("", 0),
    "pnpm exec": ("", 0),
    "pnpm dlx": ("", 0),
    "bundle exec": ("", 0),
}


def is_python(program: str) -> bool:
    return bool(re.fullmatch(r"python[\d.]*|pypy3?", program))


def unwrap(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    """The command that would really run, and the text of each wrapper around it."""
    words, wrappers = list(argv), []
    while words:
        program = words[0].rpartition("/")[2]
        name = next((each for each in (" ".join((program, *words[1:2])), program) if each in _WRAPPERS), None)
        if name:
            spec, skipped = _WRAPPERS[name]
            rest = parse_options(words[len(name.split()) :], spec, in_order=True, exact=True).operands[skipped:]
            while rest and re.match(r"\w+=", rest[0]):
                rest.pop(0)
        else:
            rest = words[2:] if is_python(program) and words[1:2] == ["-m"] else []
        if not rest:
            break
        wrappers.append(" ".join(words[: len(words) - len(rest)]))
        words = rest
    return words, wrappers
