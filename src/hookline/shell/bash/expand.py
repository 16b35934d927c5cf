"""Expands words as bash does: parameters, substitutions, braces, `~`, splitting. Globs stay patterns.

Quoting takes the special meaning away from a character such as `*` or a space. To remember this in a plain string, each
quoted special character is replaced by a Unicode noncharacter (`_protect`). The later steps do not react to those. At
the end, the original characters are put back (`_restore`).
"""

import re
from collections.abc import Callable

from hookline.shell.bash.state import ShellState, Value
from hookline.shell.bash.syntax import Array, Computed, Parameter, Part, Quoted, Substitution, Word
from hookline.shell.limits import MAX_WORDS, LimitError, check_length
from hookline.shell.model import Glob, is_known, unknown

_ACTIVE = "{},~*?[ \t\n"
_INERT = {character: chr(0xFDD0 + index) for index, character in enumerate(_ACTIVE)}
_EMPTY = "\ufdef"  # marks `""`, so that splitting does not drop the empty word
_SPECIAL = frozenset("{~*?[")
_LONGEST_RANGE = 32
NUMBER = unknown("number")  # never empty, and never contains a slash
_NUMBERS = frozenset(["$", "!", "?", "#", "RANDOM", "BASHPID", "PPID", "SECONDS", "UID", "EPOCHSECONDS"])


def _protect(text: str, characters: str = _ACTIVE) -> str:
    for character in characters:
        if character in text:
            text = text.replace(character, _INERT[character])
    return text


def _restore(text: str) -> str:
    if text.isascii():
        return text
    for character, inert in _INERT.items():
        text = text.replace(inert, character)
    return text.replace(_EMPTY, "")


def _finish(field: str) -> str:
    """The final word. It is a `Glob` if it has a wildcard that was not quoted."""
    if "*" in field or "?" in field or "]" in field.partition("[")[2]:
        for character in "[*?":
            field = field.replace(_INERT[character], f"[{character}]")
        return Glob(_restore(field))
    return _restore(field)


def _alternatives(inside: str) -> list[str]:
    """What one pair of braces expands to: `{a,b}`, `{1..3}` or `{a..c}`. Any other braces stay as text."""
    if "," in inside:
        return inside.split(",")
    if numbers := re.fullmatch(r"(-?\d{1,18})\.\.(-?\d{1,18})(?:\.\.\d+)?", inside):
        low, high = sorted(map(int, numbers.groups()))
        width = len(numbers[1]) if numbers[1].startswith("0") else 0
        return [NUMBER] if high - low > _LONGEST_RANGE else [str(n).zfill(width) for n in range(low, high + 1)]
    if re.fullmatch(r"[a-zA-Z]\.\.[a-zA-Z]", inside):
        low, high = sorted([ord(inside[0]), ord(inside[-1])])
        return [chr(code) for code in range(low, high + 1)]
    return [_protect(f"{{{inside}}}", "{}")]


def _braces(text: str) -> list[str]:
    done: dict[str, None] = {}
    pending = [text]
    work = 0
    while pending:
        text = pending.pop()
        work += 1 + len(text) // 256
        if work > MAX_WORDS:
            raise LimitError(f"its braces expand to more than {MAX_WORDS:,} words")
        if inner := re.search(r"\{([^{}]*)\}", text):
            before, after = text[: inner.start()], text[inner.end() :]
            pending += (before + choice + after for choice in reversed(_alternatives(inner[1])))
        else:
            done[text] = None
    return list(done)


def _trim(value: str, operator: str, pattern: str) -> str | None:
    """`${x#pattern}`, `${x%pattern}`, `${x/old/new}`, and their forms with a doubled operator."""
    from fnmatch import fnmatchcase

    if len(value) > 1024:
        return None
    if operator[0] == "/":
        old, _, new = pattern.partition("/")
        is_plain = old and not set(old) & set("*?[#%")
        return value.replace(old, new, 1 if operator == "/" else -1) if is_plain else None
    cuts = range(len(value) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        start, end = value[:cut], value[cut:]
        removed, kept = (start, end) if operator[0] == "#" else (end, start)
        if fnmatchcase(removed, pattern):
            return kept
    return value


def _placeholder(name: str) -> str:
    """What a parameter expands to when its value is unknown."""
    if name in _NUMBERS:
        return NUMBER
    is_variable = name.isalnum() or "_" in name  # and not `$@` or `$*`
    return unknown(name if is_variable else "arguments")


class Expander:
    def __init__(self, state: ShellState, substitute: Callable[[Substitution], str]) -> None:
        self.state = state
        self.substitute = substitute

    def fields(self, word: Word) -> list[str]:
        """The arguments that a word becomes."""
        if len(word) == 1:
            only = word[0]
            if isinstance(only, Quoted):
                return [only.text]
            if isinstance(only, str) and _SPECIAL.isdisjoint(only):
                return [only]
        text = self._marked(word)
        choices = _braces(text) if "{" in text else [text]
        fields = (field for choice in choices for field in re.split("[ \t\n]+", self._tilde(choice)))
        return [_finish(field) for field in fields if field]

    def text(self, word: Word) -> str:
        """The one string that a word becomes in an assignment or a heredoc."""
        if len(word) == 1 and isinstance(word[0], Quoted):
            return word[0].text
        marked = self._tilde(self._marked(word))
        has_glob = any(isinstance(p, Parameter) and isinstance(self.state.get(p.name), Glob) for p in word)
        return _finish(marked) if has_glob else _restore(marked)

    def _marked(self, word: Word) -> str:
        """The word with its parameters and substitutions expanded, and its quoted characters protected."""
        pieces, length = [], 0
        for part in word:
            pieces.append(self._part(part))
            length += len(pieces[-1])
            check_length(length)
        return "".join(pieces)

    def _tilde(self, text: str) -> str:
        if "~" not in text or not (found := re.match(r"(\w+=)?~([\w.+-]*)(?=/|$)", text)):
            return text
        name = {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(found[2])
        value = self.state.get(name) if name else None
        home = value if isinstance(value, str) else unknown(name or f"home-of-{found[2]}")
        return (found[1] or "") + _protect(home) + text[found.end() :]

    def _part(self, part: Part) -> str:
        match part:
            case str():
                return part
            case Quoted():
                return _protect(part.text) or _EMPTY
            case Parameter():
                return self._parameter(part)
            case Substitution():
                return self._value(self.substitute(part), part.quoted)
            case Computed():
                self._marked(part.inner)
                return unknown("computed")
            case Array():
                return self._value(tuple(field for word in part.words for field in self.fields(word)), quoted=True)

    def _value(self, value: Value, quoted: bool) -> str:
        if isinstance(value, tuple):
            return " ".join(self._value(item, quoted) for item in value)
        if isinstance(value, Glob):  # In `for f in *.py`, the variable keeps the pattern, even in quotes.
            return _protect(value, "{},~ \t\n")
        return (_protect(value) or _EMPTY) if quoted else _protect(value, "{},~")

    def _parameter(self, parameter: Parameter) -> str:
        name, quoted, index, operator, operand = parameter
        value = self.state.get(name)
        if isinstance(value, tuple) and name not in "@*" and index not in ("@", "*"):
            value = value[int(index or 0)] if int(index or 0) < len(value) else ""
        if operator:
            value = self._operate(name, value, operator, operand)
        if value is None:
            value = _placeholder(name)
        return self._value(value, quoted)

    def _operate(self, name: str, value: Value | None, operator: str, operand: Word) -> Value | None:
        """Apply the operator in `${name:-default}`, `${name%pattern}` and similar forms."""
        argument = self.text(operand)
        is_unset = value is None or (not value and operator[0] == ":")
        if operator[-1] in "-=":
            if is_unset and operator[-1] == "=":
                self.state.set(name, argument)
            return argument if is_unset else value
        if operator[-1] == "+":
            return "" if is_unset else argument
        if operator[-1] == "?":
            return value
        if not isinstance(value, str) or not is_known(value + argument):
            return None
        trimmed = _trim(value, operator, argument)
        return Glob(trimmed) if trimmed and isinstance(value, Glob) else trimmed
