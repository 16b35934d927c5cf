"""The one exception whose message is written for the user."""


class HooklineError(Exception):
    """Something that the user can fix. The message names the cause and the next step."""


def nearest(name: str, known: "list[str] | tuple[str, ...]") -> str:
    """The end of a message about an unknown name: the closest valid one, or all of them."""
    from difflib import get_close_matches

    by_folded = {option.casefold(): option for option in known}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[close[0]]}"?'
    return f"Use one of: {', '.join(known)}." if known else ""
