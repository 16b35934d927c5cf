"""Secrets that are known by a name: that of their variable, field, flag or header, or one on the same line."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hookline.redact.syntax import BARE, QUOTED, VALUE, Span, compiled
from hookline.redact.words import is_plain_name

_HINTS = (
    *("pass", "pw", "secret", "token", "key", "auth", "cred", "sig", "_pat", "cookie", "session", "salt", "jwt", "otp"),
    *("pin", "psk", "mnemonic", "login", "_role"),
)
# A name, and what joins it to a value. The last group that matched names the form: `a=`, `"a": `, `a: `, `a:` or `a `.
_NAMED = (
    r"(?<![\w.-])(?P<name>[\w.-]{2,})(?![\w.-])"
    r"""(?:(?P<assign>[+:]?=(?![=~]))|(?P<field>\\?["']\]?[ \t]*(?::|=>?(?!=))[ \t]*|: ?(?:str|string) = )"""
    r"|(?P<loose>[ \t]+[:?]?=>?(?![=~])[ \t]*|:[ \t]+)|(?P<tight>:(?!:))|"
    r"""(?P<space>[ \t]+(?![ \t])(?:\\\n\s*(?!\s))?(?!-)|["'], ?(?=["'][^-])))"""
)
_SETTER = r"\b(?:set|setenv|setx|config|ENV)(?: --?\w+)? (?:\S*:)?\Z"
_FIELD_VALUE = rf"{QUOTED}|`[^`\s]+`|(?:(?![,}}]){BARE}|[,}}](?=\w))+"
_SENTENCE = r"[a-z]+ [a-z]"
_STRONG = (
    *("password", "passwd", "passphrase", "secret", "token", "apikey", "secretkey", "accesskey", "privatekey"),
    *("sshpass", "storepass", "keypass", "requirepass", "dbpass", "pgpass", "accountkey", "authkey"),
)
_WEAK = {"pass", "pw", "pwd", "auth", "credential", "credentials", "creds", "pat", "cookie", "salt", "passcode"}
_WEAK |= {"secrets", "passwords", "authorization", "jwt", "otp", "pin", "pincode", "psk", "mnemonic"}
_IF_RANDOM = {"key", "keys", "tokens", "sig", "signature", "session", "sessionid", "login"}
_KEY_KINDS = {"api", "access", "secret", "private", "signing", "encryption", "master", "license", "account", "app"}
_KEY_KINDS |= {"subscription", "client", "auth"}
_PLAIN_KEYS = {"sort", "primary", "foreign", "partition", "cache", "object", "public", "project", "routing"}
_WEAK_ENDINGS = (["secret", "id"], ["key", "data"], ["service", "role"])
_MADE_OF_WORDS = r"pass|pw|psk|mnemonic|salt|secret|auth|cred|login"
"""People make up these secrets themselves, often from plain words."""
_RUN_TOGETHER = r"(?:admin|user|root|smtp|mail|ftp|ldap|sql|redis|mongo|proxy)(?:pass|pwd?)"
_ABOUT_A_SECRET = {
    *("file", "files", "path", "dir", "name", "names", "id", "url", "uri", "endpoint", "host", "port", "type", "mode"),
    *("method", "stdin", "length", "len", "size", "count", "limit", "ttl", "expiry", "timeout", "env", "var", "header"),
    *("prefix", "sock", "provider", "helper", "store", "enabled", "required", "user", "username", "rate"),
    *("region", "issuer", "audience", "algorithm", "domain", "email", "bucket", "arn", "model"),
}
_TOPIC = r"password|secret|token|api.?key|credential|login|auth(?!or\b)"
_LONE_WORD = r"""(?<![^\s"'=:])(?=[\w+-]{16})(?!sha\d|toolu_|call_|AAAA)(?=[\w+-]*?\d)[\w+-]+={0,2}(?![^\s"',;&)])"""
_NAME_PART = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"


def find(text: str, folded: str) -> Iterator[Span]:
    if any(hint in folded for hint in _HINTS):
        yield from _named_values(text)
        yield from _random_words(text)


def looks_secret(name: str) -> bool:
    """Whether a variable of this name may hold a secret."""
    return bool(_strength(name[-80:], False))


def holds_secret(name: str, value: str) -> bool:
    """Whether the variable's name marks this value as secret."""
    strength = _strength(name[-80:], False)
    if strength != "strong" and not compiled(_MADE_OF_WORDS).search(name.lower()) and is_plain_name(value):
        return False
    return bool(strength) and _is_secret(value, strength)


def _named_values(text: str) -> Iterator[Span]:
    done = 0
    for found in compiled(_NAMED).finditer(text):
        form = found.lastgroup
        strength = _strength(found["name"][-80:], form in ("loose", "tight"))
        if found.end() < done or not strength or not _gives_a_value(text, found):
            continue
        in_shell = form in ("assign", "space")
        value = compiled(VALUE if in_shell else _FIELD_VALUE).match(text, found.end())
        if not value or value[0].lstrip('"').startswith("$(") or _ends_a_string(text, value.start()):
            continue
        done = value.end()
        is_call = not in_shell and text.startswith("(", done)
        if not is_call and _is_secret(value[0].strip("\\\"'"), strength):
            yield value.span()


def _gives_a_value(text: str, found: re.Match[str]) -> bool:
    """After a name, a space or a colon most often means something else."""
    name, (start, end) = found["name"], found.span()
    before = text[max(0, start - 120) : start]
    match found.lastgroup:
        case "space":
            return name[0] == "-" or bool(compiled(_SETTER).search(before))
        case "tight" if before.endswith("${"):  # a default, but not `${TOKEN:-unset}`
            return bool(compiled(r"-[^\s}\d]{0,99}\d").match(text, end))
        case "tight":  # a header or a field, but not `token.py:12` or `auth-token:latest`
            is_header = before.endswith(('"', "'", "-H ")) or ("-" in name and name[0] in "xX") or name[0].isupper()
            return text.startswith(('"', "'"), end) or (is_header and not compiled(r"\d{1,5}\b").match(text, end))
        case "loose":  # but not `invalid token: expected a name`
            starts_the_line = not before.rpartition("\n")[2].strip()
            return starts_the_line or name.isupper() or not compiled(_SENTENCE).match(text, end)
    return True


def _ends_a_string(text: str, at: int) -> bool:
    """As in `grep "password=" src`, where no value follows."""
    line = text[max(0, at - 200) : at].rpartition("\n")[2]
    return text[at] in "\"'" and not text[at + 1 : at + 2].strip() and line.count(text[at]) % 2 == 1


@lru_cache(maxsize=512)
def _strength(name: str, in_prose: bool) -> str:
    """How strongly a name alone marks its value as secret: "strong", "weak", "if random" or ""."""
    words = [word.lower() for word in compiled(_NAME_PART).findall(name)]
    is_option = name.startswith("-")
    if (words[-2:] in _WEAK_ENDINGS and not is_option) or words[-2:] == ["secret", "string"]:
        return "weak"
    if not words or words[-1] in _ABOUT_A_SECRET or words[0] in ("no", "max"):
        return ""
    if name == "PWD" or (name == "PASS" and in_prose):  # the working directory, and the result of a test
        return ""
    # In a variable's name any word counts, as in TOKEN_PROD. Elsewhere only the last one does.
    is_variable = name.isupper() or not (in_prose or is_option or "." in name)
    if any(word.endswith(_STRONG) for word in (words if is_variable else words[-1:])):
        return "strong"
    return _strength_of_short_words(words, name.isupper())


def _strength_of_short_words(words: list[str], in_capitals: bool) -> str:
    """Words such as "key" and "pass" have other meanings too, so the words around them decide."""
    last = words[-1]
    if last == "key" and _KEY_KINDS.intersection(words):
        return "strong"
    if len(words) > 1 and last in ("pass", "pw", "pwd"):
        return "strong"
    if compiled(_RUN_TOGETHER + r"\Z").search(last):
        return "strong"
    if last in _WEAK:
        return "weak"
    if in_capitals and len(words) > 1 and {"key", "pass"}.intersection(words) and _PLAIN_KEYS.isdisjoint(words):
        return "weak"
    return "if random" if last in _IF_RANDOM else ""


def _is_secret(value: str, strength: str) -> bool:
    if strength == "strong":
        return True
    if value.startswith(("./", "../", "~/")) or value.endswith((".json", ".pem", ".key", ".txt")):
        return False
    if strength == "weak":
        return len(value) > 3
    is_uuid = len(value) == 36 and value.count("-") == 4
    is_file = compiled(r"\.[a-z]{2,4}\Z").search(value)
    return len(value) >= 16 and not is_uuid and not is_file and any(map(str.isdigit, value)) and " " not in value


def _random_words(text: str) -> Iterator[Span]:
    """A mix of capitals, small letters and digits, on a line that speaks of secrets. A hash has only one case."""
    for found in compiled(_LONE_WORD).finditer(text):
        word, (start, end) = found[0], found.span()
        # The parts of a name such as TestOAuth2Refresh are longer.
        if word in (word.lower(), word.upper()) or len(word) > 3 * len(compiled(rf"{_NAME_PART}|\d+").findall(word)):
            continue
        line = text[max(0, start - 120) : start].rpartition("\n")[2] + text[end : end + 120].partition("\n")[0]
        if compiled(_TOPIC).search(line.lower()):
            yield start, end
