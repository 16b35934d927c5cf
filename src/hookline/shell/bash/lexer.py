"""Splits a command line into tokens. It reads words and heredocs itself, and leaves only the structure to tree-sitter.

tree-sitter-bash misreads common heredocs, redirections, backquotes and continued lines. It often reports no error, and
then loses a later command. But it is reliable for the structure: lists, pipelines, loops and conditions.
"""

import re
from typing import NamedTuple

from hookline.shell.bash.quoting import WordReader
from hookline.shell.bash.syntax import Quoted, Redirect, Simple, Tokens, Word
from hookline.shell.limits import Budget

_TOKEN = re.compile(
    r"(?:[ \t\r]|\\\n)*(?:#[^\n]*)?"  # Skip spaces, continued lines and a comment. Then match one of these, or nothing:
    r"(?:(?P<descriptor>\d*|\{\w+\})(?P<redirect><<<|<<-?|&>>?|>>|[<>]&|<>|>\||[<>](?!\())[ \t]*"  # a redirection,
    r"|(?P<operator>&&|\|\||\|&|;;&?|;&|[\n|&;()])"  # an operator,
    r"""|(?P<plain>[^ \t\r\n|&;()<>'"`$\\]+)(?![^ \t\r\n|&;)]))?"""  # or a whole word with no quotes and no `$`.
)
_CLOSERS = frozenset(["fi", "done", "esac", "}"])
_HEADS = frozenset(["for", "select", "case", "function"])
_RESERVED = _CLOSERS | _HEADS | {"if", "then", "elif", "else", "while", "until", "do", "{"}
_PREFIXES = frozenset(["!", "time", "coproc"])  # they change nothing about what runs


class Heredoc(NamedTuple):
    """Where a heredoc lies in the text."""

    operator: tuple[int, int]  # `<<'EOF'`
    body: tuple[int, int]
    end: int  # of the closing delimiter


class _TokenCollector:
    """The tokens of one script or substitution, and what may come next."""

    def __init__(self) -> None:
        self.tokens = Tokens([], {})
        self.run: Simple | None = None  # the token that the next word is added to
        self.head = ""  # `for`, `case` or `function`, until its header ends
        self.in_pattern = False  # in the pattern of a `case` branch
        self.closed = False  # a compound command has just ended
        self.prefixed = False  # just after `time`, `!` or `coproc`
        self.depth = 0  # of open parentheses

    def push(self, token: str, closes: bool = False) -> None:
        self.tokens.items.append(token)
        self.run = None
        self.closed = closes
        self.prefixed = False

    def simple(self) -> Simple:
        if self.run is None:
            self.run = Simple([], [])
            self.tokens.items.append(self.run)
        return self.run

    def add_redirect(self, redirect: Redirect) -> None:
        if self.closed:
            self.tokens.trailing.setdefault(len(self.tokens.items) - 1, []).append(redirect)
        else:
            self.simple().redirects.append(redirect)

    def add_operator(self, operator: str) -> None:
        if operator == "\n":
            if (self.run or self.closed) and self.head not in ("case", "function"):
                self.push(";")
        elif self.in_pattern:
            if operator != "(":
                self.push(operator)
            self.in_pattern = operator != ")"
        elif operator in "()":
            self.depth += 1 if operator == "(" else -1
            self.head = ""
            self.push(operator, closes=operator == ")" and self.tokens.items[-1:] != ["("])
        else:
            self.in_pattern = operator.startswith((";;", ";&"))
            self.push(";;" if self.in_pattern else operator.replace("|&", "|"))

    def add_keyword(self, text: str) -> bool:
        """Add the word as a reserved word, if it is one at this position. Return whether it was."""
        if self.head and self.run:
            return self._end_header(text)
        if self.run or (self.in_pattern and text != "esac") or (self.head and text != "do"):
            return False
        if text in _PREFIXES or (self.prefixed and text == "-p"):
            self.prefixed = True
            return True
        if text not in _RESERVED:
            return False
        if self.closed:
            self.push(";")
        self.push(text, closes=text in _CLOSERS)
        self.head = text if text in _HEADS else ""
        self.in_pattern = False
        return True

    def _end_header(self, text: str) -> bool:
        """The reserved word that follows `for name`, `case word` or `function name`."""
        if text not in ("in", "do", "{"):
            return False
        is_case = self.head == "case"
        self.head = ""
        if text == "do":
            self.push(";")
        self.push(text)
        self.in_pattern = is_case
        if text == "in" and not is_case:
            self.simple()  # The loop's values follow. In `for x in done`, the word `done` is only a value.
        return True


class Lexer(WordReader):
    def __init__(self, text: str, budget: Budget, problems: list[str]) -> None:
        super().__init__(text, budget, problems)
        self.heredocs: list[Heredoc] = []
        self._pending: list[tuple[Redirect, int, int]] = []  # heredocs whose bodies start after this line
        self._script = _TokenCollector()

    def at_command_start(self) -> bool:
        return self._script.run is None

    def script(self, nested: bool = False) -> Tokens:
        outer_script, outer_pending = self._script, self._pending
        script = self._script = _TokenCollector()
        self._pending = []
        while self.at < len(self.text):
            self.budget.step()
            token = _TOKEN.match(self.text, self.at)
            assert token  # it also matches nothing
            self.at = token.end()
            if token["plain"]:
                self._word((token["plain"],))
            elif token["redirect"]:
                self._redirect(token)
            elif not token["operator"]:
                self._word(self.word())
            elif nested and token["operator"] == ")" and not script.depth and not script.in_pattern:
                break
            else:
                self._operator(token["operator"])
        else:
            if nested:
                self.problems.append("a closing ) is missing")
        self._script = outer_script
        self._pending = outer_pending + self._pending
        return script.tokens

    def _word(self, word: Word) -> None:
        script = self._script
        text = word[0] if len(word) == 1 else None
        if not word or (isinstance(text, str) and script.add_keyword(text)):
            return
        is_test = text == "[[" and script.run is None
        script.simple().words.append(word)
        if is_test:
            self._test(script.simple())

    def _test(self, run: Simple) -> None:
        """Inside `[[ ]]`, `&&`, `<` and parentheses are not shell operators."""
        while self.at < len(self.text):
            if word := self.word():
                run.words.append(word)
                if word == ("]]",):
                    return
            else:
                self.at += 1
        self.problems.append("a closing ]] is missing")

    def _operator(self, operator: str) -> None:
        if operator == "(" and self.at_command_start() and self.text.startswith("(", self.at):
            self.at -= 1
            if computed := self.arithmetic():
                self._arithmetic_command(computed)
                return
            self.at += 1
        self._script.add_operator(operator)
        if operator == "\n":
            pending, self._pending = self._pending, []
            for redirect, start, end in pending:
                self._heredoc_body(redirect, start, end)

    def _arithmetic_command(self, computed: Word) -> None:
        script = self._script
        if not script.head:
            script.simple().words.extend([("((",), computed])
            return
        # `for ((...))` is read as `for _ in UNKNOWN;`. We add the `;`, so skip the one in the text, if it has one.
        script.simple().words.append(("_",))
        script.add_keyword("in")
        script.simple().words.append(computed)
        script.push(";")
        ahead = self.text[self.at : self.at + 80]
        self.at += len(ahead) - len(ahead.lstrip(" \t;"))

    def _redirect(self, token: re.Match[str]) -> None:
        while self.text.startswith(("\\\n", " ", "\t"), self.at):
            self.at += 2 if self.text[self.at] == "\\" else 1
        redirect = Redirect(token["descriptor"], token["redirect"], self.word())
        if not redirect.target:
            self.problems.append(f"nothing follows {redirect.operator}")
            return
        self._script.add_redirect(redirect)
        if redirect.operator in ("<<", "<<-"):
            self._pending.append((redirect, token.start("redirect"), self.at))

    def _heredoc_body(self, redirect: Redirect, start: int, end: int) -> None:
        written = self.text[start + len(redirect.operator) : end].strip()
        delimiter = re.sub(r"""['"\\]""", "", written)
        tabs = r"\t*" if redirect.operator == "<<-" else ""
        # Inside a substitution, bash also ends the body at `EOF)`.
        closing = re.compile(rf"\n{tabs}{re.escape(delimiter)}(?=\r?\n|\r?\Z|\)\"?[ \t]*(?:$|&&|;))", re.MULTILINE)
        found = closing.search(self.text, self.at - 1)
        body_end, after = (found.start() + 1, found.end()) if found else (len(self.text), len(self.text))
        self.heredocs.append(Heredoc((start, end), (self.at, body_end), after))
        body = self.text[self.at : body_end]
        self.at = after + self.text.startswith("\n", after)
        if tabs:
            body = re.sub(r"(?m)^\t+", "", body)
        is_quoted = delimiter != written  # With `<<'EOF'`, nothing in the body is expanded.
        redirect.target = (Quoted(body),) if is_quoted else self.reader(body).template()
