"""The plain cases in `python -c`, `node -e` and the like, as the shell commands that would do the same."""

import re
from collections.abc import Iterator, Mapping

from hookline.shell.bash.quoting import as_arguments, unescape
from hookline.shell.limits import MAX_CODE, Budget, LimitError
from hookline.shell.model import Glob, ShellCommand, unknown
from hookline.shell.options import parse_options

Action = str | tuple[str, ...]  # a script for a shell, or a command's arguments

_NODE = "e|eval|p|print|code= r|require= import= input-type= env-file="
_SPECS = {
    **dict.fromkeys(["python", "pypy"], "c|code= m|module= W= X="),
    **dict.fromkeys(["node", "nodejs", "bun", "deno", "tsx"], _NODE),
    "ruby": "e|code= r= I= i=?",
    "perl": "e|E|code= M= I= i=?",
    "php": "r|code= d=",
    "lua": "e|code=",
    **dict.fromkeys(["awk", "gawk", "mawk"], "F= v= f|module= i="),
}
_PYTHON_ACTS = (
    r"system|popen|subprocess|shutil|remove|unlink|rename|replace|open\(|_text|_bytes|dotenv_values|stdin|execute"
)
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`"""
_HOME = r"""(?:require\(\W+(?:node:)?os\W+\)|os)\.homedir\(\)|process\.env\.HOME|Dir\.home|\$ENV\{HOME\}"""
# The command that does to its first argument what these functions do. "" runs the argument.
_FUNCTIONS = {
    "": r"system|(?<!/\.)exec|execSync|shell_exec|passthru|popen|os\.execute|(?:spawn|execFile)(?:Sync)?",
    "rm -r --": r"rm_rf?|rmtree|remove_tree|remove_dir|removeSync|rimraf(?:Sync)?",
    "rm --": r"rm|rmSync|rmdirSync|unlink(?:Sync)?|(?:Deno|os)\.remove|File\.delete",
    "cat --": r"readFile(?:Sync)?|readTextFile|file_get_contents|readfile|(?:File|IO)\.read(?:lines)?",
    "tee --": r"(?:write|append)File(?:Sync)?|writeTextFile|createWriteStream|file_put_contents|(?:File|Bun)\.write",
    "mv --": r"rename(?:Sync)?",
    "cp -r --": r"copyFile(?:Sync)?|cpSync",
}


def run_by_code(command: ShellCommand, files: Mapping[str, str], budget: Budget) -> Iterator[Action]:
    language = command.program.rstrip("0123456789.")
    if language not in _SPECS:
        return
    args = ["-p" if arg == "-pe" else arg for arg in command.args] if _SPECS[language] is _NODE else command.args
    options = parse_options(args, _SPECS[language], in_order=True, exact=True)
    operands = options.operands
    if options.has("module"):
        return
    if options.has("code"):
        code = "\n".join(options.values("code"))
    elif language.endswith("awk") or operands[:1] == ["eval"]:
        code = " ".join(operands[:1] if language.endswith("awk") else operands[1:])
    else:
        script, *operands = operands or ["-"]
        code = (command.stdin or "") if script == "-" else files.get(command.path(script), "")
    if not code:
        return
    if len(code) > MAX_CODE:
        raise LimitError(f"it gives {command.program} more than {MAX_CODE:,} characters of code")
    if not language.startswith("py"):
        yield from _calls(code, language, command.getenv("HOME") or unknown("HOME"))
    elif re.search(_PYTHON_ACTS, code):
        from hookline.shell.inline.python import run_by_python

        yield from run_by_python(code, operands, command, budget)


def _calls(code: str, language: str, home: str) -> Iterator[Action]:
    if language == "ruby" and code.startswith("rm "):  # a shell command given to the wrong interpreter
        yield code
    if "dotenv" in code and re.search(r"console\.log\([^;]*(\.parsed|process\.env\s*\))", code):
        yield ("cat", "--", ".env")
    if language.endswith("awk"):
        for path in re.findall(r"""\bprintf?\b(?:[^;{}">]|"[^"]*"){0,200}>>?\s*"([^"]+)"\s*[;}]""", code):
            yield ("tee", "--", path)
        if "system" not in code:
            return
    if language == "perl":  # `open(F, "<", "file")` and its kin
        for mode, path in re.findall(
            r"""\bopen\b[^,;]{1,40},\s*["']([<>]*)(?:["']\s*,\s*["'])?\s*([^"'$]+)["']""", code
        ):
            if ">" in mode or "print" in code:
                yield ("tee" if ">" in mode else "cat", "--", path)
    constants = dict(re.findall(rf"(\$?\b[A-Za-z_]\w*)\s*=\s*({_STRING})\s*(?:[;,\n]|$)", code))
    argument = rf"(?:{_STRING}|{_HOME}|\$?\w+)"
    call = rf"\b({'|'.join(_FUNCTIONS.values())})\b\s*\(?\s*(path\.join\(|glob\W??)?\s*((?:{argument}[ ,+\[\]]*)*)"
    prints = _SPECS[language] is _NODE or re.search(r"print|puts|echo|readfile|\bp\b", code)
    # Strings, escapes and comments are matched too, so that a call which is only quoted is passed over.
    for found in re.finditer(rf"(?s)({_STRING})|\\.|(?<!\S)(?://|#)[^\n]*|{call}", code):
        string, function, helper, arguments = found.groups()
        if string and string[0] == "`" and language in ("ruby", "perl", "php"):
            yield string[1:-1]
        if not function:
            continue
        equivalent = next(key for key, pattern in _FUNCTIONS.items() if re.fullmatch(pattern, function))
        is_joined = "+" in arguments or helper == "path.join("
        given = [_value(constants.get(word, word), home) for word in re.findall(argument, arguments)]
        takes_two = equivalent.startswith(("mv", "cp"))
        given = given if is_joined or not equivalent else given[: 1 + takes_two]
        words = [word for word in given if word is not None]
        if language.endswith("awk") and re.fullmatch(r"\$\d+", arguments):
            yield (unknown("input"),)
        elif not words or len(words) < len(given):
            continue
        elif not equivalent:
            yield "".join(words) if is_joined or len(words) == 1 else tuple(words)
        elif takes_two:
            yield from [] if is_joined else [(*equivalent.split(), *words)]
        elif equivalent != "cat --" or prints:
            is_recursive = equivalent == "rm --" and "recursive" in code[found.end() : found.end() + 60]
            path = ("/" if helper else "").join(words)
            yield (*("rm -r --" if is_recursive else equivalent).split(), Glob(path) if "*" in path else path)


def _value(word: str, home: str) -> str | None:
    if word[0] not in "\"'`":
        return home if re.fullmatch(_HOME, word) else None
    text = re.sub(rf"\$\{{(?:{_HOME})\}}", lambda _: home, word[1:-1])
    return None if "#{" in text or (word[0] == "`" and "${" in text) else as_arguments(unescape(text))
