"""An environment as shell code for loader.sh, in which every path and value is quoted."""

from collections.abc import Callable
from shlex import quote

from hookline.env.facts import Fact
from hookline.env.model import Change, Environment, entries

_BATCH = 16
"""Variables that the loader sets in one step, unless the shell has one of them already."""


def _word(text: str) -> str:
    # shlex leaves `=name` bare, which zsh replaces with a program's path.
    return f"'{text}'" if text.startswith("=") and quote(text) == text else quote(text)


def _state(name: str) -> str:
    return f'"${{{name}+x${name}}}"'


def _reads(fact: Fact) -> str:
    body = fact.value.rstrip("\n")
    return f"__hookline_reads {_word(fact.subject)} {_word(body)} {_word(fact.value[len(body) :])}"


def _setting(fact: Fact) -> str:
    spelled_out = f'[ "${fact.subject}" = {_word(fact.value)} ]'
    return f"[[ -z ${fact.subject} ]] || {spelled_out}" if fact.value == fact.default else spelled_out


_TESTS: dict[str, Callable[[Fact], str]] = {
    "absent": lambda fact: f"[[ ! -e {_word(fact.subject)} ]]",
    "present": lambda fact: f"[[ -e {_word(fact.subject)} ]]",
    "pipe": lambda fact: f"[[ -p {_word(fact.subject)} ]]",
    "reads": _reads,
    "untouched": lambda fact: f"[[ {_word(fact.subject)} -ot $__hookline_cache ]]",
    "before": lambda fact: f"__hookline_before {fact.value}",
    "variable": lambda fact: f"[ {_state(fact.subject)} = {_word(fact.value)} ]",
    "setting": _setting,
    "lacks": lambda fact: f"! __hookline_on_path {fact.subject}",
}


def checks(environment: Environment) -> str:
    """Lines that return from a sourced file as soon as a fact no longer holds."""
    return "".join(f"{_TESTS[fact.kind](fact)} || return\n" for fact in environment.facts)


def _is_usual(change: Change) -> bool:
    """zsh has many special variables in lower case, so those names are looked at one by one."""
    return change.action == "set" and change.name.isupper()


def _add(batch: list[Change]) -> str:
    taken = "".join(f"${{{change.name}+x}}" for change in batch)
    return f'__hookline_add "{taken}" ' + " ".join(quote(f"{change.name}={change.value}") for change in batch)


def _set(change: Change) -> str:
    return f"__hookline_set {change.name} {_word(change.value) if change.action == 'set' else ''}"


def changes(environment: Environment) -> str:
    variables = [change for change in environment.changes if change.name != "PATH"]
    usual = [change for change in variables if _is_usual(change)]
    lines = [_add(usual[start : start + _BATCH]) for start in range(0, len(usual), _BATCH)]
    lines += [_set(change) for change in variables if not _is_usual(change)]
    front, back, removed = (entries(environment.changes, action) for action in ("prepend", "append", "remove"))
    if front or back or removed:
        lines.append(" ".join(("__hookline_path", *map(_word, (":".join(front), ":".join(back), *removed)))))
    return "\n".join((*lines, "__hookline_loaded=1\n"))
