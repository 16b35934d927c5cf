"""Object literals of jq and JavaScript, read as far as their text allows."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from hookline.doctor.analysis.values import ESCAPED, PAYLOAD, made_from

STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`"""


def pieces(text: str, separator: str = ",") -> Iterator[str]:
    """The text, split where the separator stands outside all brackets and strings. It ends at an unopened bracket."""
    depth = start = 0
    end = len(text)
    for token in re.finditer(rf"(?s){STRING}|[(\[{{}}\])]|{re.escape(separator)}", text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0:
            end = token.start()
            break
        if depth == 0 and token[0] == separator:
            yield text[start : token.start()]
            start = token.end()
    yield text[start:end]


def inside(text: str, start: int) -> str:
    """What lies between the bracket at `start` and its partner."""
    return ",".join(pieces(text[start + 1 :]))


def read_literal(text: str, other: Callable[[str], Any]) -> Any:
    """`other` gives the value of anything that is not a literal."""
    text = text.strip()
    if text.startswith("{") and len(body := inside(text, 0)) == len(text) - 2:
        fields = {}
        for piece in filter(str.strip, pieces(body)):
            if not (found := re.fullmatch(rf"(?s)\s*({STRING}|\$?\w+)\s*(?::(.*))?", piece)):
                return made_from()
            fields[found[1].strip("\"'`$")] = read_literal(found[2] or found[1], other)
        return fields
    if re.fullmatch(f"(?s){STRING}", text):
        body = re.sub(r"\\\(.*?\)|\$\{[^}]*\}", lambda found: made_from(str(other(found[0][2:-1]))), text[1:-1])
        return re.sub(r"(?s)\\(.)", lambda found: "\n" if found[1] == "n" else found[1], body)
    if re.fullmatch(r"true|false|null|0|-?[1-9]\d{0,9}", text):
        return json.loads(text)
    return other(text)


def as_json(value: Any) -> str:
    """The text that an encoder would give, with each unknown piece marked as safely encoded."""
    if value == PAYLOAD:
        return PAYLOAD
    text = json.dumps(value, ensure_ascii=False, default=lambda _: made_from())
    text = re.sub("⟦[^⟦⟧]*⟧", lambda found: PAYLOAD if found[0] == PAYLOAD else made_from(ESCAPED, found[0]), text)
    return text[1:-1] if re.fullmatch('"⟦[^⟦⟧]*⟧"', text) else text
