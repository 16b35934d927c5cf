"""The pieces of pattern that every finder uses.

The text may be hostile, so a search must take time in proportion to its length. Possessive repeats and atomic groups
would ensure that, but Python before 3.11.5 matches them wrongly, and Debian 12 has 3.11.2. Follow these rules instead:

- What comes after a repeat must not be able to match the repeat's own characters. Where it could, add a lookahead.
- `VALUE` and `QUOTED` can match one text in many ways, so they come last in a pattern. Elsewhere, use `WHOLE_VALUE`.
"""

import re
from functools import cache

Span = tuple[int, int]

# Quotes may be escaped, as in JSON inside a command, or never closed.
QUOTED = r"""\\"(?:[^\\]|\\(?!"))*(?:\\")?|\$?"(?:[^"\\]|\\.)*"?|\$?'[^']*'?"""
BARE = r"""(?:[^\s"'`;&|<>()\\]|\\[^"\n])"""
VALUE = rf"""(?:{QUOTED}|{BARE}+)(?:{BARE}+|\(\w*\)|'[^'\s]*'(?!\w*')|"[^"\s]*"(?!\w*"))*"""
"""One shell word."""
WHOLE_VALUE = rf"(?=(?P<s>{VALUE}))(?P=s)"
"""One shell word, as the group `s`. A search never goes back into a lookahead, so it never tries a shorter word."""


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    # In ASCII mode, a token that stands right beside Japanese text still starts a word.
    return re.compile(pattern, re.ASCII)
