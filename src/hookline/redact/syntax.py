"""The pieces of pattern that every finder uses. Each repeat is bounded or possessive, so that time is linear."""

import re
from functools import cache

Span = tuple[int, int]

# Quotes may be escaped, as in JSON inside a command, or never closed.
QUOTED = r"""\\"(?:[^\\]|\\(?!"))*+(?:\\")?|\$?"(?:[^"\\]|\\.)*+"?|\$?'[^']*+'?"""
BARE = r"""(?:[^\s"'`;&|<>()\\]|\\[^"\n])"""
VALUE = rf"""(?:{QUOTED}|{BARE}++)(?:{BARE}++|\(\w*+\)|'[^'\s]*+'(?!\w*')|"[^"\s]*+"(?!\w*"))*+"""
"""One shell word."""


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    # In ASCII mode, a token that stands right beside Japanese text still starts a word.
    return re.compile(pattern, re.ASCII)
