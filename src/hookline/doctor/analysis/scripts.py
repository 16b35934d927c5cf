"""Following a command into the script that it names, and what can be wrong with that file."""

import os
import re
from collections.abc import Sequence

from hookline.doctor.analysis import values
from hookline.doctor.analysis.programs import NODES, SHELLS, is_python, unwrap
from hookline.doctor.analysis.reader import DEEPEST, PROGRAM, Reader
from hookline.doctor.analysis.steps import At, Frame, Open
from hookline.doctor.findings import Edit
from hookline.shell import parse_options
from hookline.system import files

LARGEST = 256 << 10
_BY_SUFFIX = {
    ".py": "python",
    ".js": "node",
    ".mjs": "node",
    ".cjs": "node",
    ".ts": "node",
    ".sh": "sh",
    ".bash": "bash",
}
# The options of each kind of interpreter. "c" gives the program itself.
_OPTIONS = {
    "sh": "o= O=",
    "python": "c= m= W= X=",
    "node": "e|eval|p|print|c= r|require= import= loader=",
    "other": "e|c=",
}
_INSTALLED_LATER = r"(?:^|/)(?:node_modules|\.?venv|vendor)/"


def language_of(program: str) -> str:
    """Its own name for a shell, "python", "node", "other", or "" if the program is no interpreter."""
    if program in SHELLS:
        return "sh" if program == "dash" else program
    if program in ("ruby", "perl", "php"):
        return "other"
    return "python" if is_python(program) else "node" if program in NODES else ""


def follow(reader: Reader, frame: Frame, argv: Sequence[str], wrappers: Sequence[str]) -> bool:
    """Read the script or inline program that a command runs. False if it runs none that can be read."""
    program = argv[0].rpartition("/")[2]
    language = language_of(program)
    if program.endswith(".py") and any(wrapper.startswith("uv run") for wrapper in wrappers):
        return _script(reader, frame, argv[0], argv[1:], "python")
    if not language:
        return ("/" in argv[0] or program.endswith(tuple(_BY_SUFFIX))) and _script(reader, frame, argv[0], argv[1:], "")
    spec = _OPTIONS["sh" if language in SHELLS else language]
    options = parse_options([word for word in argv[1:] if word != "run"], spec, in_order=True, exact=True)
    operands = options.operands
    if language in SHELLS and options.has("c") and operands:
        code, args = operands[0], operands[2:]
    elif language not in SHELLS and options.has("c"):
        code, args = options.value("c") or "", operands
    elif operands and operands[0] != "-":
        return not options.has("n", "check") and _script(reader, frame, operands[0], operands[1:], language)
    elif frame.stdin is not None and values.words_of(frame.stdin).strip("…"):
        code, args, frame = frame.stdin, operands[1:], frame._replace(stdin=PROGRAM)
    else:
        return False
    if values.comes_from(code, "in:tool_input", "in:prompt", "in:tool_response", "in:last_assistant_message"):
        message = f"It puts the payload's text into a program for {program}, where a quote in it becomes code."
        reader.flaw(frame, "injection", message)
    return _read(reader, frame._replace(args=tuple(args)), language, code, None)


def locate(reader: Reader, frame: Frame, word: str, consequence: str) -> tuple[str, str] | None:
    """The path and the text of a script."""
    setting = reader.setting
    if (path := setting.on_disk(word, reader.cwd)) is None or re.search(r"[*?{]|\$\w", word):
        reader.sketch.partial = True
        return None
    shown = setting.site.shown(path)
    if values.is_relative(word) and (not reader.cwd or values.is_relative(reader.cwd)):
        reader.add(Open(reader.at(frame), word))
        reader.sketch.relative_scripts[word] = consequence
        if not os.path.exists(path):
            path = os.path.normpath(os.path.join(setting.site.root, word))
    if not os.path.isfile(path):
        reader.sketch.partial = True
        elsewhere = setting.handler.source.layer in ("user", "managed", "plugin") and values.is_relative(word)
        if word not in reader.sketch.probed and not elsewhere:
            later = bool(re.search(_INSTALLED_LATER, word))
            reader.flaw(frame, "missing-script", f"{shown} does not exist{consequence}.", note=later)
        return None
    content = files.read(path) if os.access(path, os.R_OK) and os.path.getsize(path) <= LARGEST else None
    if content is None or b"\0" in content or re.search(_INSTALLED_LATER, path) or path.startswith(("/usr/", "/bin/")):
        return None
    text = reader.sketch.scripts[path] = content.decode(errors="replace")
    return path, text


def _script(reader: Reader, frame: Frame, word: str, args: Sequence[str], language: str) -> bool:
    if not language and "/" not in word:
        return False
    locks_out = language in ("python", "sh") and reader.setting.handler.spec.effect in ("call", "prompt")
    consequence = ", and the exit status 2 that follows blocks everything" if locks_out else ", so the hook fails"
    if not (found := locate(reader, frame, word, consequence)):
        return False
    path, text = found
    inner = Reader(reader.setting, reader.sketch, At(path, 1), inline=False)
    by_suffix = _BY_SUFFIX.get(os.path.splitext(path)[1], "")
    if not language:
        language = _run_directly(inner, frame, text, by_suffix)
    elif by_suffix and _family(by_suffix) != _family(language) and _family(_shebang(text)[1]) != _family(language):
        reader.flaw(frame, "wrong-interpreter", f"It runs {os.path.basename(path)} with {language}.")
        language = by_suffix
    if language in SHELLS and "\r\n" in text:
        inner.flaw(frame, "crlf", "Its lines end in CRLF, and a shell takes each CR for text.", Edit(path, "crlf"))
    return _read(reader, frame._replace(args=tuple(args)), language, text, path)


def _family(language: str) -> str:
    return "sh" if language in SHELLS else language


def _shebang(text: str) -> tuple[list[str], str]:
    """The words of the `#!` line, and the language that they name."""
    found = re.search(r"\A[\s\ufeff]*(?:#[^!\n].*\n\s*)*#!(.*)", text)
    words = found[1].split() if found else []
    if "uv" in words:
        return words, "python"
    return words, language_of(unwrap(words)[0][0].rpartition("/")[2]) if words else ""


def _run_directly(script: Reader, frame: Frame, text: str, by_suffix: str) -> str:
    """Check what the kernel needs of a script, and return its language."""
    path, handler = script.file, script.setting.handler
    if not os.stat(path).st_mode & 0o111:
        message = "It is not executable, so the hook fails with status 126."
        script.flaw(frame, "not-executable", message, Edit(path, "chmod"))
    script.sketch.run_directly.add(path)
    words, language = _shebang(text)
    if not text.startswith("#!"):
        fallback = "sh" if handler.agent.name == "claude" else "bash"
        if text.startswith("\ufeff#!"):
            script.flaw(
                frame, "bad-shebang", "There is a BOM before its #! line, so that line is ignored.", Edit(path, "bom")
            )
        elif words:
            script.flaw(frame, "bad-shebang", f"Its #! line is not the first, so {fallback} runs it.")
        elif by_suffix in ("python", "node") or handler.args is not None:
            script.flaw(frame, "bad-shebang", "It has no #! line, so it cannot be run as it is.")
        return language or (by_suffix if by_suffix in ("python", "node") else fallback)
    if language not in SHELLS and text.partition("\n")[0].endswith("\r"):
        script.flaw(frame, "crlf", "Its #! line ends in CRLF, so the interpreter is not found.", Edit(path, "crlf"))
    for word in (*words[:1], *unwrap(words)[0][:1] * words[0].endswith("/env")) if words else ():
        script.sketch.interpreters[word] = script.at(frame)
    if words and words[0].endswith("/env") and words[1:2] == ["uv"]:
        script.sketch.interpreters["uv"] = script.at(frame)
    if words and words[0].endswith("/env") and len(words) > 2 and not words[1].startswith("-"):
        script.flaw(frame, "bad-shebang", "On Linux, env takes the rest of a #! line for one name, unless given -S.")
    return language or "other"


def _read(reader: Reader, frame: Frame, language: str, code: str, path: str | None) -> bool:
    if language == "other" or path in frame.scripts or len(frame.scopes) > DEEPEST:
        reader.sketch.partial = True
        reader.sketch.code += f"{code}\n"
        return False
    at = reader.at(frame)._replace(file=path, line=1) if path else reader.at(frame)
    frame = reader.process(frame, "the command around it")._replace(scripts=(*frame.scripts, path or ""))
    code = code.removeprefix("\ufeff").replace("\r\n", "\n")
    reader.setting.readers[language](reader.setting, reader.sketch, at, not path).read(code, frame)
    return True
