"""Taking secrets out of text before it reaches disk.

Each pattern has words that must be in the text before it is compiled or run, so a plain command costs a few substring
searches. Every repeat is bounded or possessive, so the time is linear in the text.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

MARK = "[redacted]"

_EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[0-9A-F]{2}))"
# One shell word or quoted string. Quotes may be escaped, as in JSON inside a command, or never closed.
_QUOTED = r"""\\"(?:[^\\]|\\(?!"))*+(?:\\")?|\$?"(?:[^"\\]|\\.)*+"?|\$?'[^']*+'?"""
_BARE = r"""(?:[^\s"'`;&|<>()\\]|\\[^"\n])"""
_VALUE = rf"""(?:{_QUOTED}|{_BARE}++)(?:{_BARE}++|\(\w*+\)|'[^'\s]*+'(?!\w*')|"[^"\s]*+"(?!\w*"))*+"""
_ARGUMENTS = r"(?:[^\n;&|]|(?<=\\)\n|[;&|](?=\w)){0,300}?"
_HEADER_VALUE = r"""(?:[^\n"'\\]|\\ |(?<==)\\?"[^\n"\s]*+")++"""

# The group `s` is the secret.
_TOKENS = {
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"(?:gh[pousr]|github_pat)_\w{20,}+",
    "glpat- glrt- gldt- glptt- glcbt-": r"gl(?:pat|rt|dt|ptt|cbt)-[\w.-]{16,}+",
    "sk-": rf"{_EDGE}sk-(?:(?:ant|proj|svcacct|admin|or)-|(?=[\w-]{{0,40}}[A-Za-z0-9]{{16}}))[\w-]{{16,}}+",
    "k_live_ k_test_ whsec_": rf"{_EDGE}(?:[sr]k_(?:live|test)|whsec)_\w{{10,}}+",
    "xox xapp-": r"(?:xox[a-z]|xapp)-[\w-]{10,}+",
    "akia asia": rf"{_EDGE}A[KS]IA[A-Z0-9]{{16}}(?![A-Za-z0-9])",
    "aiza ya29. gocspx-": r"AIza[\w-]{30,}+|(?:ya29\.|GOCSPX-)[\w.-]{20,}+",
    "eyj": r"(?:(?<![\w-])|(?<=\\n))eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w.-]*+",
    "npm_ hf_ gsk_ xai- r8_ pplx- ntn_ sbp_ dapi": (
        rf"{_EDGE}(?:(?:npm|hf|gsk|r8|ntn|sbp)_|xai-|pplx-|dapi)[A-Za-z0-9]{{30,}}+"
    ),
    "pypi-ag _v1_ shpat_ shpss_ dckr_pat_ lin_api_ glsa_ sntry tskey- pmak- atatt age-secret-key- hvs. dp.st.": (
        r"(?:pypi-Ag|do[opr]_v1_|shp(?:at|ss)_|dckr_pat_|lin_api_|glsa_|sntry[su]_|tskey-|PMAK-|ATATT"
        r"|AGE-SECRET-KEY-|hvs\.|dp\.st\.)[\w.=+-]{20,}+"
    ),
    "sg.": rf"{_EDGE}SG\.[\w-]{{16,}}+\.[\w-]{{16,}}+",
    ":aa": r"(?<!\d)\d{8,10}:AA[\w-]{30,}+",
}
_PLACES = {
    "private": (
        r"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?P<s>(?:(?!-----(?:BEGIN|END) ).)++)-----END "
    ),
    # What is left of a key block whose first or last line was cut off.
    "key----- block-----": r"(?<![A-Za-z0-9+/])(?P<s>[A-Za-z0-9+/]{40,}+=*+)",
    "://": r"""://[^\s/:"']{0,200}+:(?!\d++[/?])(?P<s>[^\s"']{1,300}?)@(?=[^\s@/"']{1,300}+(?!@))""",
    "http": r"https?://(?P<s>[\w-]{20,}+)@",
    "hooks.slack.com /api/webhooks/": r"(?:hooks\.slack\.com/\w++|/api/webhooks)/(?P<s>[\w/-]{16,}+)",
    "authorization cookie": (
        r"""(?i)(?:authorization|cookie)\\?["']?[ \t]?:[ \t]*+(?:\\?["'](?=\w))?"""
        rf"(?:(?:bearer|basic|token|digest) ++)?+(?P<s>{_HEADER_VALUE})"
    ),
    "bearer": r"(?i)\bbearer[ \t]++(?=[a-z]*+[\d._~+/-]\w|\w{20})(?P<s>[\w.~+/=-]{8,}+)",
    # Anywhere in the text, since curl's other arguments may be long and hold anything.
    "curl": r"""\s(?:-[a-zA-Z]{0,5}[uU]|--(?:proxy-)?user)[ =]?(?P<q>["'])?[^\s:"']{0,200}+:(?!//|\d{1,5}\s|\s)"""
    rf"""(?P<s>(?(q)[^"'\n]++|{_VALUE}))""",
    "-u --user": r"""\s(?:-u|--user)[ =]["']?(?P<s>[\w-]{16,}+):["']?(?!\S)""",
    "-b": rf"""\s-b ++(?=["']?[\w.-]++=)(?P<s>{_VALUE})""",
    "http lftp smbclient": (
        rf"""\b(?:https?|lftp|smbclient)(?= ){_ARGUMENTS}\s-[auU] ["']?[\w.@-]{{1,200}}+[:,%](?P<s>[^\s"']++)"""
    ),
    "mysql mariadb 7z": rf"\b(?:mysql|mariadb|7z){_ARGUMENTS}\s-p(?P<s>{_VALUE})",
    "login sshpass mongo twine": (
        r"\b(?:(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf) login|sshpass|twine"
        r"|mongo(?:sh|dump|restore)?\b)"
        rf"{_ARGUMENTS}(?<=\s)-p[ =]?(?P<s>{_VALUE})"
    ),
    "redis-cli": rf"\bredis-cli{_ARGUMENTS}\s(?:-a|AUTH) ++(?P<s>{_VALUE})",
    "zip sqlcmd": rf"\b(?:(?:un)?zip|sqlcmd)(?= ){_ARGUMENTS}\s-P ?(?P<s>{_VALUE})",
    "ldap security": rf"\b(?:ldap[a-z]++|security add-){_ARGUMENTS}\s-w ++(?P<s>{_VALUE})",
    "openssl": rf"\bopenssl{_ARGUMENTS}\s-[kK] ++(?P<s>{_VALUE})",
    "ssh-keygen": rf"\bssh-keygen{_ARGUMENTS}\s-N ++(?P<s>{_VALUE})",
    "pass:": rf"""\s-pass(?:in|out|word)? ++["']?pass:(?P<s>{_VALUE})""",
    "htpasswd": rf"\bhtpasswd -[a-zA-Z]{{0,4}}b{_ARGUMENTS} (?P<s>{_VALUE})(?= *+(?:$|[\n;&|>]))",
    "vault": rf"\bvault login ++(?![\w]++=)(?P<s>{_VALUE})",
    "secret": rf"\bgh secret set{_ARGUMENTS}\s(?:-b|--body)[ =](?P<s>{_VALUE})",
    "-stdin with-token sudo passwd secret": (
        rf"\b(?:echo|printf)(?: -n| [\"']?%s(?:\\n)?[\"']?)?+ ++(?P<s>{_VALUE}) *+\|{_ARGUMENTS}"
        r"(?:--password-stdin|--with-token|sudo -\w{0,3}S|passwd\b|secret (?:set|put|create))"
    ),
    "<<<": rf"(?:--password-stdin|--with-token|sudo -S|passwd\b){_ARGUMENTS}<<< *+(?P<s>{_VALUE})",
    "identified password": r"(?i)\b(?:identified (?:with \w++ )?by|(?<![\"'-])password) ++(?P<s>'[^'\n]++')",
    "password> secret> token> key>": r"(?i)<\w{0,30}(?:password|secret|token|apikey)>(?P<s>[^<\n]++)</",
    "machine": r"\blogin \S{1,200}+\s++password (?P<s>[^\s\"']++)",
    "パスワード トークン キー": r"(?:パスワード|トークン|APIキー|秘密鍵) ?[:：=＝] ?(?P<s>[!#-&(-~]{4,}+)",
}
_PATTERNS = {words: f"(?P<s>{shape})" for words, shape in _TOKENS.items()} | _PLACES
_BY_WORD = [(word, pattern) for words, pattern in _PATTERNS.items() for word in words.split()]

_NAME_HINTS: tuple[str, ...] = (
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "auth",
    "cred",
    "sig",
    "_pat",
    "cookie",
    "session",
    "salt",
)
_NAME_HINTS += ("jwt", "otp")
_NAMED = (
    r"(?<![\w.-])(?P<name>[\w.-]++)"
    r"""(?:(?P<assign>[+:]?=(?![=~]))|(?P<field>\\?["']\]?[ \t]*+(?::|=>?(?!=))[ \t]*+)"""
    r"|(?P<loose>[ \t]++[:?]?=>?(?![=~])[ \t]*+|:[ \t]++)|(?P<tight>:(?!:))|"
    r"""(?P<space>[ \t]++(?:\\\n\s*+)?(?!-)|["'], ?(?=["'][^-])))"""
)
_SETTER = r"\b(?:set|setenv|setx|config|ENV)(?: --?\w++)?+ (?:\S*:)?\Z"
_FIELD_VALUE = rf"{_QUOTED}|(?:(?![,}}]){_BARE}|[,}}](?=\w))++"
_STRONG = (
    *("password", "passwd", "passphrase", "secret", "token", "apikey", "secretkey", "accesskey", "privatekey"),
    *("sshpass", "storepass", "keypass", "requirepass", "dbpass", "accountkey", "authkey"),
)
_WEAK = {"pass", "pw", "pwd", "auth", "credential", "credentials", "creds", "pat", "cookie", "salt", "passcode"}
_WEAK |= {"tokens", "secrets", "passwords", "authorization", "jwt", "otp"}
_IF_RANDOM = {"key", "keys", "sig", "signature", "session", "sessionid"}
_KEY_KINDS = {"api", "access", "secret", "private", "signing", "encryption", "master", "license", "account", "app"}
_KEY_KINDS |= {"subscription", "client"}
_ABOUT_A_SECRET = {
    *("file", "files", "path", "dir", "name", "names", "id", "url", "uri", "endpoint", "host", "port", "type", "mode"),
    *("method", "stdin", "length", "len", "size", "count", "limit", "ttl", "expiry", "timeout", "env", "var", "header"),
    *("prefix", "sock", "provider", "helper", "store", "enabled", "required", "user", "username", "rate"),
}
# A reference, a placeholder, a switch or a type: it tells the reader something, and gives nothing away.
_HARMLESS = (
    r"(?i)(?:(?<!')|(?=(?-i:\$\{?[A-Z_]++\b)))\$\{?\w++\}?"  # in single quotes, `$ecret` is no reference
    r"|\$\{\{[\w. ]++\}\}|\$|\$\(.*|\[redacted\]|\W*+|true|false|null|none|nil|yes|no|on|off|str|string"
    r"|bearer|basic|token|(?:os\.environ|process\.env|self)\b.*"
)


def redact(text: str) -> str:
    """The text with `[redacted]` in place of each password, token and key that its shape or its place gives away."""
    folded = text.lower()
    patterns = {pattern for word, pattern in _BY_WORD if word in folded}
    spans = [found.span("s") for pattern in patterns for found in _compiled(pattern).finditer(text)]
    if any(hint in folded for hint in _NAME_HINTS):
        spans += _named_values(text)
    pieces, done = [], 0
    for start, end in sorted(_inside_quotes(text, *span) for span in spans):
        if end > done and not _compiled(_HARMLESS).fullmatch(text, start, end):
            pieces.append(text[done:start] + MARK if start >= done else "")
            done = end
    return "".join(pieces) + text[done:]


def _named_values(text: str) -> Iterator[tuple[int, int]]:
    """The values of assignments, fields, flags and headers whose names say that they are secret."""
    done = 0
    for found in _compiled(_NAMED).finditer(text):
        name, form = found["name"], found.lastgroup
        if found.end() < done or not (strength := _secrecy(name[-80:], form in ("loose", "tight"))):
            continue
        if form == "space" and name[0] != "-":
            if not _compiled(_SETTER).search(text, max(0, found.start() - 120), found.start()):
                continue
        elif form == "tight" and "-" not in name:  # `X-Api-Key:abc` is a header, but `token:12` is a place in a file
            continue
        in_shell = form in ("assign", "space")
        value = _compiled(_VALUE if in_shell else _FIELD_VALUE).match(text, found.end())
        if not value or value[0].lstrip('"').startswith("$(") or _ends_a_string(text, value.start()):
            continue
        done = value.end()
        is_call = not in_shell and text.startswith("(", done)
        if not is_call and _is_secret(value[0].strip("\\\"'"), strength):
            yield value.span()


def _ends_a_string(text: str, at: int) -> bool:
    """As in `grep "password=" src`, where no value follows."""
    line = text[max(0, at - 200) : at].rpartition("\n")[2]
    return text[at] in "\"'" and not text[at + 1 : at + 2].strip() and line.count(text[at]) % 2 == 1


@lru_cache(maxsize=512)
def _secrecy(name: str, in_prose: bool) -> str:
    """How far a name alone marks its value as secret: "strong", "weak", "if random" or ""."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if words[-2:] in (["secret", "id"], ["key", "data"]) and name[0] != "-":
        return "weak"
    if not words or words[-1] in _ABOUT_A_SECRET or words[0] in ("no", "max") or name in ("PWD", "PASS" * in_prose):
        return ""
    telling = words if name.isupper() or (not in_prose and "." not in name and name[0] != "-") else words[-1:]
    if any(word.endswith(_STRONG) for word in telling) or (words[-1] == "key" and _KEY_KINDS.intersection(words)):
        return "strong"
    if words[-1] in _WEAK or (name.isupper() and len(words) > 1 and not {"key", "pass"}.isdisjoint(words)):
        return "strong" if len(words) > 1 and words[-1] in ("pass", "pw", "pwd") else "weak"
    return "if random" if words[-1] in _IF_RANDOM else ""


def _is_secret(value: str, strength: str) -> bool:
    if strength == "strong":
        return True
    if value.startswith(("./", "../", "~/")) or value.endswith((".json", ".pem", ".key", ".txt")):
        return False
    if strength == "weak":
        return len(value) > 3
    is_uuid = len(value) == 36 and value.count("-") == 4
    return len(value) >= 16 and not is_uuid and any(map(str.isdigit, value)) and " " not in value


def _inside_quotes(text: str, start: int, end: int) -> tuple[int, int]:
    for quote in ('\\"', '"', "'"):
        if text.startswith(quote, start, end) and text.endswith(quote, start + len(quote), end):
            return start + len(quote), end - len(quote)
    return start, end


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # In ASCII mode, a token that stands right beside Japanese text still starts a word.
    return re.compile(pattern, re.ASCII)
