"""The one exception whose message is written for the person."""


class HooklineError(Exception):
    """Something that the person can mend. The message names the cause and the next step."""


def nearest(name: str, known: "list[str] | tuple[str, ...]") -> str:
    """The end of a message about an unknown name: the closest valid one, or all of them."""
    from difflib import get_close_matches

    by_folded = {option.casefold(): option for option in known}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[close[0]]}"?'
    return f"Use one of: {', '.join(known)}." if known else ""


def describe(error: BaseException) -> str:
    """An error as the person should read it. An unexpected one says where it came from, for a bug report."""
    if isinstance(error, HooklineError):
        return str(error)
    place, frame = "", error.__traceback__
    while frame:
        place = f"{frame.tb_frame.f_globals.get('__name__')}, line {frame.tb_lineno}"
        frame = frame.tb_next
    return f"an internal fault in {place} ({type(error).__name__}: {error}). `hookline doctor` checks the installation."
