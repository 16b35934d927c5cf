"""Reads one word: its quotes, escapes, parameters and substitutions."""

import re
from abc import ABC, abstractmethod
from typing import Self

from hookline.shell.bash.syntax import Array, Computed, Parameter, Part, Quoted, Substitution, Tokens, Word
from hookline.shell.limits import Budget

_BARE = re.compile(r"""[^ \t\r\n|&;()<>'"`$\\]+""")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]")
# The patterns below are rarely needed, so `re` compiles them on first use.
_BRACED = r"([A-Za-z_]\w*|\d+|[@*?$-])(?:\[([@*]|\d+)\])?(:?[-=?+]|%%?|##?|//?|(?=\}))"
# For each closing character, the characters at which `template` must stop copying text.
_STOPS = {"": r"[$`\\]", '"': r'[$`\\"]', "}": r"""[$`\\"'}]""", ")": r"""[$`\\"'()]"""}
_LONG_BODY = 65_536  # in a longer heredoc, variables are left as they are written
_ONLY_SUBSTITUTIONS = r"\$\(|`|\\(?=\\{0,15}(?:\$\(|`))"
_ESCAPE = r"(?s)\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|0?[0-7]{1,3}|.)"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}


def as_arguments(text: str) -> str:
    """Remove the characters that an argument cannot contain: NUL, and surrogates that do not encode a byte."""
    text = text.replace("\0", "")
    return text if text.isascii() else re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", text)


def unescape(text: str) -> str:
    """Backslash escapes as `$'...'`, `printf` and most languages read them."""

    def character(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "xu" and len(code) > 1:
            return chr(int(code[1:], 16))
        return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPES.get(code, match[0])

    return re.sub(_ESCAPE, character, text) if "\\" in text else text


class WordReader(ABC):
    """A position in a text. A word can contain a whole script in `$(...)`, so `Lexer` supplies `script`."""

    def __init__(self, text: str, budget: Budget, problems: list[str]) -> None:
        self.text = text
        self.at = 0
        self.budget = budget
        self.problems = problems

    @abstractmethod
    def script(self, nested: bool = False) -> Tokens:
        """Read commands to the end of the text or, when nested, past the closing parenthesis."""

    def reader(self, text: str) -> Self:
        return type(self)(text, self.budget, self.problems)

    def word(self) -> Word:
        """Read the word that starts here; empty if none does."""
        parts: list[Part] = []
        while self.at < len(self.text):
            self.budget.step()
            if bare := _BARE.match(self.text, self.at):
                self.at = bare.end()
                self._add_bare(parts, bare[0])
            elif self.text[self.at] in "'\"`$\\":
                parts += self._special(quoted=False)
            elif self.text.startswith(("<(", ">("), self.at):
                parts.append(self._substitution(self.text[self.at : self.at + 2], quoted=True))
            else:
                break
        return tuple(parts)

    def _add_bare(self, parts: list[Part], text: str) -> None:
        if parts and isinstance(parts[-1], str):  # the two halves of a continued line
            text = f"{parts.pop()}{text}"
        parts.append(text)
        if self.text.startswith("(", self.at):
            if text.endswith("="):
                parts.append(self._array())
            elif text[-1] in "?*+@!" and (text != "!" or not self.at_command_start()):
                self.at += 1
                parts[-1] = text[:-1] + "*"  # an extended glob matches no more than `*` does
                parts += (part for part in self.template(")") if isinstance(part, Substitution))

    @abstractmethod
    def at_command_start(self) -> bool: ...

    def _array(self) -> Array:
        self.at += 1
        words = []
        with self.budget:
            while self.at < len(self.text) and self.text[self.at] != ")":
                if self.text[self.at] == "#":
                    self.at = self.line_end()
                elif word := self.word():
                    words.append(word)
                else:
                    self.at += 1
        self._close(")")
        return Array(words)

    def template(self, closer: str = "", quoted: bool = True) -> Word:
        """Read text in which blanks do not end a word: up to `"`, `}` or `)`, or to the end for a heredoc."""
        is_long = not closer and len(self.text) > _LONG_BODY
        search = re.compile(_ONLY_SUBSTITUTIONS if is_long else _STOPS[closer]).search
        parts: list[Part] = []
        depth = 0
        with self.budget:
            while True:
                self.budget.step()
                stop = search(self.text, self.at)
                end = stop.start() if stop else len(self.text)
                if text := self.text[self.at : end]:
                    parts.append(Quoted(text) if quoted else text)
                self.at = end
                if not stop or (stop[0] == closer and not depth):
                    break
                if stop[0] in "()":
                    depth += 1 if stop[0] == "(" else -1
                    self.at += 1
                elif not closer and self.text.startswith('\\"', end):
                    parts.append(Quoted('\\"'))
                    self.at += 2
                else:
                    parts += self._special(quoted)
        if closer:
            self._close(closer)
        return tuple(parts)

    def arithmetic(self) -> Word | None:
        """Read `((...))` from its first parenthesis, unless it turns out to be two subshells."""
        start = self.at
        self.at += 2
        inner = self.template(")")
        if self.text.startswith(")", self.at):
            self.at += 1
            return (Computed(inner),)
        self.at = start
        return None

    def line_end(self) -> int:
        end = self.text.find("\n", self.at)
        return len(self.text) if end < 0 else end

    def _close(self, closer: str) -> None:
        if self.text.startswith(closer, self.at):
            self.at += 1
        else:
            self.problems.append(f"a closing {closer} is missing")

    def _special(self, quoted: bool) -> Word:
        """Read the part that starts with `$`, a backslash, a quote or a backquote."""
        first, second = self.text[self.at], self.text[self.at + 1 : self.at + 2]
        if first == "$":
            return self._dollar(second, quoted)
        if first == "\\":
            self.at += 1 + len(second)
            if second == "\n":
                return ()
            keeps_backslash = quoted and second not in '$`"\\'
            return (Quoted(first + second if keeps_backslash else second),)
        if first == '"':
            self.at += 1
            return self.template('"') or (Quoted(""),)
        if first == "'":
            return (Quoted(self._enclosed(r"[^']*", "'")),)
        inner = self._enclosed(r"(?s)[^`\\]*(?:\\.[^`\\]*)*", "`")
        inner = re.sub(r'\\([$`\\"])' if quoted else r"\\([$`\\])", r"\1", inner)
        with self.budget:
            return (Substitution("$(", self.reader(inner).script(), quoted),)

    def _enclosed(self, pattern: str, closer: str) -> str:
        inside = re.compile(pattern).match(self.text, self.at + 1)
        assert inside  # every pattern also matches nothing
        self.at = inside.end()
        self._close(closer)
        return inside[0]

    def _dollar(self, second: str, quoted: bool) -> Word:
        if second == "(":
            self.at += 1
            if self.text.startswith("((", self.at) and (computed := self.arithmetic()):
                return computed
            self.at -= 1
            return (self._substitution("$(", quoted),)
        self.at += 1
        if second == "{":
            return (self._braced(quoted),)
        if second == "'" and not quoted:
            inside = self._enclosed(r"(?s)[^'\\]*(?:\\.[^'\\]*)*", "'")
            return (Quoted(as_arguments(unescape(inside))),)
        if second == '"' and not quoted:  # `$"text"` is read as `"text"`
            return ()
        if name := _NAME.match(self.text, self.at):
            self.at = name.end()
            return (Parameter(name[0], quoted),)
        return (Quoted("$"),)

    def _braced(self, quoted: bool) -> Part:
        self.at += 1
        head = re.compile(_BRACED).match(self.text, self.at)
        if not head:
            return Computed(self.template("}"))
        self.at = head.end()
        return Parameter(head[1], quoted, head[2] or "", head[3], self.template("}", quoted=False))

    def _substitution(self, opener: str, quoted: bool) -> Substitution:
        self.at += 2
        with self.budget:
            return Substitution(opener, self.script(nested=True), quoted)
