"""Finds simple calls in JavaScript, Ruby, Perl, PHP, Lua and awk.

We have no parser for these languages, so regular expressions look for well-known function names. A call counts only
if its arguments are string literals, the home directory, or variables that were set to a string literal.
"""

import re
from collections.abc import Iterator, Mapping

from hookline.shell.bash.quoting import as_arguments, unescape
from hookline.shell.inline.actions import Action
from hookline.shell.model import Glob, unknown

JAVASCRIPT = "javascript"
_BACKQUOTES_RUN_A_SHELL = ("ruby", "perl", "php")

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`"""
_HOME = r"""(?:require\(\W+(?:node:)?os\W+\)|os)\.homedir\(\)|process\.env\.HOME|Dir\.home|\$ENV\{HOME\}"""
_ARGUMENT = rf"(?:{_STRING}|{_HOME}|\$?\w+)"
_CONSTANT = rf"(\$?\b[A-Za-z_]\w*)\s*=\s*({_STRING})\s*(?:[;,\n]|$)"  # name = "text"
_TEMPORARY = r"(?i)mkdtemp|tmpdir|tempdir"
_COMMENT = r"(?<!\S)(?://|#)[^\n]*"
_PRINTS = r"print|puts|echo|readfile|\bp\b"
_PRINTS_DOTENV = r"console\.log\([^;]*(\.parsed|process\.env\s*\))"
_AWK_WRITE = r"""\bprintf?\b(?:[^;{}">]|"[^"]*"){0,200}>>?\s*"([^"]+)"\s*[;}]"""  # print x > "file"
_PERL_OPEN = r"""\bopen\b[^,;]{1,40},\s*["']([<>]*)(?:["']\s*,\s*["'])?\s*([^"'$]+)["']"""  # open(F, "<", "file")

# Each key is the shell command that has the same effect as the functions that its pattern matches.
_RUN = "run"  # not a command: these functions run their arguments
_FUNCTIONS = {
    _RUN: r"system|(?<!/\.)exec|execSync|shell_exec|passthru|popen|os\.execute|(?:spawn|execFile)(?:Sync)?",
    "rm -r": r"rm_rf?|rmtree|remove_tree|remove_dir|removeSync|rimraf(?:Sync)?",
    "rm": r"rm|rmSync|rmdirSync|unlink(?:Sync)?|(?:Deno|os)\.remove|File\.delete",
    "cat": r"readFile(?:Sync)?|readTextFile|file_get_contents|readfile|(?:File|IO)\.read(?:lines)?",
    "tee -a": r"appendFile(?:Sync)?",
    "tee": r"writeFile(?:Sync)?|writeTextFile|createWriteStream|file_put_contents|(?:File|Bun)\.write",
    "mv": r"rename(?:Sync)?",
    "cp -r": r"copyFile(?:Sync)?|cpSync",
}
_TAKES_TWO_PATHS = ("mv", "cp -r")
_CALL = (
    rf"\b(?P<function>{'|'.join(_FUNCTIONS.values())})\b\s*\(?\s*"
    r"(?P<helper>path\.join\(|glob\W??)?\s*"
    rf"(?P<arguments>(?:{_ARGUMENT}[ ,+\[\]]*)*)"
)
# Strings, escapes and comments are matched too, so that a function name inside one is not read as a call.
_TOKEN = rf"(?s)(?P<string>{_STRING})|\\.|{_COMMENT}|{_CALL}"


def run_by_other_language(code: str, language: str, home: str) -> Iterator[Action]:
    yield from _special_forms(code, language)
    if language == "awk" and "system" not in code:
        return
    constants = dict(re.findall(_CONSTANT, code))
    prints = language == JAVASCRIPT or re.search(_PRINTS, code)
    for token in re.finditer(_TOKEN, code):
        if token["string"]:
            if token["string"].startswith("`") and language in _BACKQUOTES_RUN_A_SHELL:
                yield token["string"][1:-1]
        elif not token["function"]:
            continue
        elif language == "awk" and re.fullmatch(r"\$\d+", token["arguments"]):  # `system($0)` runs its input
            yield (unknown("input"),)
        elif (command := _command_for(token)) == "cat" and not prints:
            continue
        elif (action := _action(command, token, constants, home)) is not None:
            yield action
        elif command == "rm -r" and _is_call(token) and not re.search(_TEMPORARY, code):
            yield ("rm", "-r", "--", unknown("path"))


def _is_call(token: re.Match[str]) -> bool:
    """An import names the function too, but gives it no arguments."""
    return bool(token["arguments"]) and "(" in token[0]


def _special_forms(code: str, language: str) -> Iterator[Action]:
    """The effects that are not written as `function(arguments)`."""
    if language == "ruby" and code.startswith("rm "):  # a shell command that was given to the wrong interpreter
        yield code
    if "dotenv" in code and re.search(_PRINTS_DOTENV, code):
        yield ("cat", "--", ".env")
    if language == "awk":
        for path in re.findall(_AWK_WRITE, code):
            yield ("tee", "--", path)
    if language == "perl":
        for mode, path in re.findall(_PERL_OPEN, code):
            if ">" in mode:
                yield ("tee", "--", path)
            elif "print" in code:
                yield ("cat", "--", path)


def _command_for(call: re.Match[str]) -> str:
    """The key in `_FUNCTIONS` for this call."""
    command = next(key for key, pattern in _FUNCTIONS.items() if re.fullmatch(pattern, call["function"]))
    text_after = call.string[call.end() : call.end() + 60]
    if command == "rm" and "recursive" in text_after:  # `rmSync(path, { recursive: true })`
        return "rm -r"
    return command


def _action(command: str, call: re.Match[str], constants: Mapping[str, str], home: str) -> Action | None:
    arguments = re.findall(_ARGUMENT, call["arguments"])
    is_joined = "+" in call["arguments"] or call["helper"] == "path.join("  # the arguments are pieces of one string
    if command != _RUN and not is_joined:
        arguments = arguments[: 2 if command in _TAKES_TWO_PATHS else 1]
    values = [_value(constants.get(argument, argument), home) for argument in arguments]
    words = [value for value in values if value is not None]
    if not words or len(words) < len(values):
        return None
    if command == _RUN:
        return "".join(words) if is_joined or len(words) == 1 else tuple(words)
    if command in _TAKES_TWO_PATHS:  # If pieces are joined, we cannot tell where the first path ends.
        return None if is_joined else (*command.split(), "--", *words)
    path = ("/" if call["helper"] else "").join(words)
    return (*command.split(), "--", Glob(path) if "*" in path else path)


def _value(argument: str, home: str) -> str | None:
    """The text of a string literal or of the home directory. Any other value is unknown."""
    quote = argument[0]
    if quote not in "\"'`":
        return home if re.fullmatch(_HOME, argument) else None
    text = re.sub(rf"\$\{{(?:{_HOME})\}}", lambda _: home, argument[1:-1])
    has_expression = "#{" in text or (quote == "`" and "${" in text)
    return None if has_expression else as_arguments(unescape(text))
