"""Finds the code in an interpreter's command line, and passes it to the reader for its language."""

import re
from collections.abc import Iterator, Mapping, Sequence

from hookline.shell.inline.actions import Action
from hookline.shell.inline.other_languages import JAVASCRIPT, run_by_other_language
from hookline.shell.limits import MAX_CODE, Budget, LimitError
from hookline.shell.model import ShellCommand, unknown
from hookline.shell.options import parse_options

_LANGUAGES = {
    **dict.fromkeys(["python", "pypy"], "python"),
    **dict.fromkeys(["node", "nodejs", "bun", "deno", "tsx"], JAVASCRIPT),
    **dict.fromkeys(["awk", "gawk", "mawk"], "awk"),
    "ruby": "ruby",
    "perl": "perl",
    "php": "php",
    "lua": "lua",
}
# The options that take a value. `code` gives the code itself, and `module` names code that we cannot see.
_OPTIONS = {
    "python": "c|code= m|module= W= X=",
    JAVASCRIPT: "e|eval|p|print|code= r|require= import= input-type= env-file=",
    "awk": "F= v= f|module= i=",
    "ruby": "e|code= r= I= i=?",
    "perl": "e|E|code= M= I= i=?",
    "php": "r|code= d=",
    "lua": "e|code=",
}
# Python code with none of these words has no call that we translate, so we need not import `ast` and parse it.
_PYTHON_HINTS = (
    r"system|popen|subprocess|shutil|remove|unlink|rename|replace|open\(|_text|_bytes|dotenv_values|stdin|execute"
)


def run_by_code(command: ShellCommand, files: Mapping[str, str], budget: Budget) -> Iterator[Action]:
    """What the command's inline code does. `files` has the text of files that the same line wrote earlier."""
    language = _LANGUAGES.get(command.program.rstrip("0123456789."))
    if language is None:
        return
    code, arguments = _code_and_arguments(command, language, files)
    if not code:
        return
    if len(code) > MAX_CODE:
        raise LimitError(f"it gives {command.program} more than {MAX_CODE:,} characters of code")
    if language != "python":
        yield from run_by_other_language(code, language, command.getenv("HOME") or unknown("HOME"))
    elif re.search(_PYTHON_HINTS, code):
        from hookline.shell.inline.python import run_by_python

        yield from run_by_python(code, arguments, command, budget)


def _code_and_arguments(command: ShellCommand, language: str, files: Mapping[str, str]) -> tuple[str, Sequence[str]]:
    """The code is empty if the command line does not show it."""
    args: Sequence[str] = command.args
    if language == JAVASCRIPT:  # In `node -pe CODE`, the `e` is not the value of `-p`.
        args = ["-p" if arg == "-pe" else arg for arg in args]
    options = parse_options(args, _OPTIONS[language], in_order=True, exact=True)
    operands = options.operands
    if options.has("module"):
        return "", ()
    if options.has("code"):
        return "\n".join(options.values("code")), operands
    if language == "awk":
        return (operands[0] if operands else ""), operands
    if operands[:1] == ["eval"]:  # `deno eval CODE`
        return " ".join(operands[1:]), operands
    script, *arguments = operands or ["-"]
    if script == "-":
        return command.stdin or "", arguments
    return files.get(command.path(script), ""), arguments
