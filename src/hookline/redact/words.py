"""Telling words, identifiers and paths from random text, without a dictionary."""

from hookline.redact.syntax import compiled

_WORD = r"[A-Za-z]?[a-z]{0,13}|[A-Z]{1,14}"
_CAMEL_CASE = r"[A-Za-z][a-z]{1,11}(?:[A-Z][a-z]{2,11}|Id){1,5}"
_WITH_NUMBER = r"[A-Za-z]{1,12}\d{1,2}|(?:ed|rsa|sha)\d{3,5}"
_LONGEST_NAME = 200
# In words, a consonant before another is mostly one of l, m, n, r and s, or the second is one of h, l, r, s and t.
_ODD_PAIR = r"(?!ck)([bcdfgjkpqtvwxzh])(?!\1)(?=[bcdfgjkmnpqvwxz])"
_MANY_CONSONANTS = r"[b-df-hj-np-tv-xz]{6}"


def is_random(word: str) -> bool:
    """Whether these letters are hard to pronounce, as those of a generated password are."""
    word = word.lower()
    return len(compiled(_ODD_PAIR).findall(word)) >= 2 or bool(compiled(_MANY_CONSONANTS).search(word))


def is_plain_name(value: str) -> bool:
    """Whether it is an identifier or a path that is made of words, such as `session_id` or `uploads/report.csv`."""
    if len(value) > _LONGEST_NAME:
        return False
    if value.startswith("arn:aws"):
        return True
    pieces = compiled(r"[-_./:]").split(value)
    if "/" in value:  # A path may have dates, and names in any language.
        pieces = [piece for piece in pieces if piece.isascii() and not piece.isdigit()]
    return all(map(_is_word, pieces))


def _is_word(piece: str) -> bool:
    if compiled(_CAMEL_CASE).fullmatch(piece):
        return not any(map(is_random, compiled(r"[A-Z]?[a-z]+").findall(piece)))
    return bool(compiled(f"{_WORD}|{_WITH_NUMBER}").fullmatch(piece)) and not is_random(piece)
