"""Path patterns, as in a .gitignore."""

import unicodedata
from collections.abc import Callable
from functools import lru_cache


@lru_cache(maxsize=1024)
def matcher(patterns: tuple[str, ...], fold_case: bool = False) -> Callable[[str], bool]:
    """A test of relative paths. Both sides compare in NFC. A bad pattern raises ValueError."""
    from pathspec import GitIgnoreSpec

    def normal(text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        return text.lower() if fold_case else text

    spec = GitIgnoreSpec.from_lines(
        normal(pattern.removeprefix("." if pattern[:2] == "./" else "")) for pattern in patterns
    )
    return lambda path: spec.match_file(normal(path))
