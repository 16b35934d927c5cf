"""The plain cases in `python -c`, `node -e` and the like, as the shell commands that would do the same."""

import re
from collections.abc import Iterator, Mapping

from hookline.shell.model import Command, unknown
from hookline.shell.options import parse_options
from hookline.shell.quoting import as_arguments, unescape

Action = str | tuple[str, ...]  # a script for a shell, or a command's arguments

_NODE = "e|eval|p|print|code= r|require= import= input-type= env-file="
_SPECS = {
    "python": "c|code= m|module= W= X=",
    "pypy": "c|code= m|module= W= X=",
    **dict.fromkeys(["node", "nodejs", "bun", "deno", "tsx"], _NODE),
    "ruby": "e|code= r= I= i=?",
    "perl": "e|E|code= M= I= i=? 0=?",
    "php": "r|code= d=",
    "lua": "e|code=",
    **dict.fromkeys(["awk", "gawk", "mawk"], "F= v= f|module= i="),
}
_LONGEST_CODE = 200_000
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`"""
_HOME = r"""(?:require\(\W+(?:node:)?os\W+\)|os)\.homedir\(\)|process\.env\.HOME|Dir\.home|\$ENV\{HOME\}"""
# Functions by name, and the command that does the same to their first argument. "" runs it.
_FUNCTIONS = {
    **dict.fromkeys(["system", "exec", "execSync", "shell_exec", "passthru", "popen", "execute"], ""),
    **dict.fromkeys(["spawn", "spawnSync", "execFile", "execFileSync"], ""),
    **dict.fromkeys(["rm_rf", "rm_r", "rmtree", "remove_tree", "remove_dir", "removeSync", "rimrafSync"], "rm -r --"),
    **dict.fromkeys(["rm", "rmSync", "rmdirSync", "remove", "unlink", "unlinkSync", "delete"], "rm --"),
    **dict.fromkeys(["readFile", "readFileSync", "readTextFile", "file_get_contents", "readfile", "read"], "cat --"),
    **dict.fromkeys(["writeFile", "writeFileSync", "appendFileSync", "writeTextFile", "file_put_contents"], "tee --"),
    "File.write": "tee --",
}


def run_by_code(command: Command, files: Mapping[str, str]) -> Iterator[Action]:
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
    elif operands and operands[0] != "-":
        code = files.get(command.path(operands[0]), "")
    else:
        code = command.stdin or ""
    if len(code) > _LONGEST_CODE:
        return
    if not language.startswith("py"):
        yield from _calls(code, language, command.getenv("HOME") or unknown("HOME"))
    elif re.search(r"system|popen|subprocess|shutil|remove|unlink|open\(|_text|_bytes|dotenv_values", code):
        from hookline.shell.python import run_by_python

        yield from run_by_python(code, command)


def _calls(code: str, language: str, home: str) -> Iterator[Action]:
    if language == "ruby" and code.startswith("rm "):  # a shell command given to the wrong interpreter
        yield code
    if "dotenv" in code and re.search(r"console\.log\([^;]*(\.parsed|process\.env\s*\))", code):
        yield ("cat", "--", ".env")
    names = "|".join(map(re.escape, _FUNCTIONS))
    argument = rf"(?:{_STRING}|{_HOME})"
    call = rf"\b({names})\b\s*\(?\s*(?:path\.join\()?((?:{argument}[\s,+\[\]]*)*)"
    prints = language.startswith("node") or re.search(r"print|puts|echo|console|readfile|\bp\b", code)
    # Strings and comments are matched too, so that a call which is only quoted is passed over.
    for found in re.finditer(rf"(?s)({_STRING})|(?<!\S)(?://|#)[^\n]*|{call}", code):
        if found[1] and found[1][0] == "`" and language in ("ruby", "perl", "php"):
            yield found[1][1:-1]
        if not found[2]:
            continue
        equivalent = _FUNCTIONS[found[2]]
        words = [as_arguments(unescape(w[1:-1])) if w[0] in "\"'`" else home for w in re.findall(argument, found[3])]
        if found[3].rstrip().endswith("+") or any("${" in word or "#{" in word for word in words):
            continue
        if not words:
            if language.endswith("awk") and re.match(r"\$\d+\s*\)", code[found.end() : found.end() + 12]):
                yield (unknown("input"),)
        elif not equivalent:
            yield "".join(words) if "+" in found[3] or len(words) == 1 else tuple(words)
        elif equivalent != "cat --" or prints:
            if equivalent == "rm --" and "recursive" in code[found.end() : found.end() + 60]:
                equivalent = "rm -r --"
            is_joined = "path.join" in found[0] or "+" in found[3]
            yield (*equivalent.split(), "/".join(words) if is_joined else words[0])
