"""Which fields a jq filter reads, and what it prints."""

import re
from collections.abc import Mapping, Sequence

from hookline.doctor.analysis import values
from hookline.doctor.analysis.literal import as_json, inside, pieces, read_literal
from hookline.doctor.analysis.reader import Reader
from hookline.doctor.analysis.steps import Frame
from hookline.doctor.analysis.values import made_from
from hookline.shell import parse_options

QUOTED = "⟦quoted⟧"
"""Among a value's origins: it is a JSON string, with its quotes."""

_PATH = r"(?:\.[A-Za-z_]\w*\??)+"
_TOKEN = rf"""\\\(|"(?=[^"]*\\\()|"(?:[^"\\]|\\.)*"|(?<![\w\])$?]){_PATH}|//|\||[()\[\]{{}},]|\w+"""
_HOOK_KEY = r'\{\s*"?(?:hookSpecificOutput|decision|continue|systemMessage|permissionDecision|additionalContext)\b'


def run_jq(reader: Reader, frame: Frame, args: Sequence[str]) -> None:
    named: dict[str, str] = {}
    rest, words = [], iter(args)
    for word in words:
        if word in ("--arg", "--argjson", "--slurpfile", "--rawfile"):
            name = next(words, "")
            named[f"${name}"] = next(words, "") if word == "--arg" else made_from(next(words, ""))
        else:
            rest.append(word)
    options = parse_options(rest, "n|null-input r|raw-output j R|raw-input s|slurp f|from-file indent=", exact=True)
    program, *paths = options.operands or ["."]
    if options.has("null-input"):
        given = made_from()
    else:
        given = reader.read_file(frame, paths[0]) if paths else reader.take_input(frame)
    if options.has("raw-input", "slurp", "from-file"):
        given = made_from(given)
    mark = len(reader.seen)
    _read_fields(reader, frame, program, given)
    fields = reader.seen[mark:]
    unknown = made_from(*(fields or [given]), *named.values())
    if fields and (tests := re.findall(r'(?:test|contains|startswith|endswith)\("([^"]*)"', program)):
        reader.compare(frame, unknown, "search", tests)
    *_, last = (stage.strip() for stage in pieces(program, "|"))
    plain = re.fullmatch(rf"({_PATH})(?:\s*//\s*(?:{_PATH}|empty|false|\"[^\"]*\"))*", program.strip())
    if program.strip() == ".":
        reader.say(frame, given)
    elif plain and fields:
        value = reader.setting.handler.event if plain[1] == ".hook_event_name" else _first(plain[1], given)
        reader.say(frame, value if options.has("raw-output", "j") else made_from(value, QUOTED))
    elif last.startswith("{"):
        reader.say(frame, _object(last, named, given, unknown))
    elif last.startswith("if ") and re.search(_HOOK_KEY, last):
        fork = reader.number()
        for side, found in enumerate(re.finditer(r"\b(then|else)\s*(?=\{)", last)):
            arm = reader.arm(frame, fork, side, f"{program[:200]} {unknown}", found[1] == "else")
            reader.say(arm, _object(f"{{{inside(last, found.end())}}}", named, given, unknown))
    else:
        reader.say(frame, unknown)


def _first(path: str, given: str) -> str:
    return f"⟦in:{((values.field_of(given) or '') + path.replace('?', '')).lstrip('.')}⟧"


def _object(text: str, named: Mapping[str, str], given: str, unknown: str) -> str:
    def other(expression: str) -> str:
        return given if expression == "." else named.get(expression, unknown)

    return as_json(read_literal(text, other)) + "\n"


def _read_fields(reader: Reader, frame: Frame, program: str, given: str) -> None:
    """A path is relative to what the last `|` passed on, which is known only after a path or a `select`."""
    inputs, result, before = [given], given, ""
    openers: list[str] = []
    tokens = re.findall(_TOKEN, program)
    for token, after in zip(tokens, [*tokens[1:], ""], strict=False):
        if token.startswith("."):
            reader.either = reader.either if before == "//" else reader.number() * (after == "//")
            result = inputs[-1]
            for key in token.replace("?", "").split(".")[1:]:
                result = reader.field(frame, result, key)
            result = result if before in ("", "|", "(") else made_from()
        elif token == "|":
            inputs[-1] = result
        elif token in ("(", "\\(", "[", "{"):
            passes_on = token != "(" or not before.isidentifier() or before in ("select", "if", "and", "or", "then")
            inputs.append(inputs[-1] if passes_on else made_from())
            openers.append(before)
        elif token in (")", "]", "}") and openers:
            inputs.pop()
            result = inputs[-1] if openers.pop() == "select" else made_from()
        else:
            result = made_from()
        before = token
    reader.either = 0
