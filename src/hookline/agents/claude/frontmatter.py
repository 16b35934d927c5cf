"""The `paths` at the top of one of Claude Code's rule files.

This is not a YAML parser's job, because Claude Code takes forms that YAML refuses, such as `paths: **/*.py`.
"""

import re

_MOST = 1000


def rule_paths(text: str) -> list[str]:
    """The globs, with commas and braces worked out. A rule that has none always loads."""
    header = re.match(r"(?s)---[ \t]*\n(.*?\n)---", text.replace("\r\n", "\n"))
    field = header and re.search(r"(?m)^paths:(.*\n(?:(?:[-\s#\]].*)?\n)*)", header[1])
    if not field:
        return []
    value = re.sub(r"(?m)(?:^|\s)#.*|^\s*- ", "", field[1]).strip()
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    items = (item.strip(" \t\"'") for item in re.findall(r"(?:\{[^{}\n]*\}|[^,\n])+", value))
    return [pattern for item in items if item for pattern in expanded(item)]


def expanded(pattern: str) -> list[str]:
    """`*.{js,ts}` is `*.js` and `*.ts`."""
    patterns = [""]
    for number, piece in enumerate(re.split(r"\{([^{}]*)\}", pattern)):
        choices = [choice.strip() for choice in piece.split(",")] if number % 2 else [piece]
        patterns = [start + choice for start in patterns for choice in choices][:_MOST]
    return patterns
