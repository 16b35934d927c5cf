"""Secrets that are known by their own shape, or by that of the text around them."""

from collections.abc import Iterator

from hookline.redact.syntax import VALUE, Span, compiled

EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[0-9A-Fa-f]{2})|(?<=[\[;3901][0-9]m))"
"""The start of a word, also after an escaped newline, an escape in a URL or a terminal's colour code."""
_SCHEME = "(?:bearer|basic|token|digest)"
_HEADER_VALUE = r"""(?:[^\n"'\\]|\\ |(?<==)\\?"[^\n"\s]*")+"""
_SECRET_NAME = r"""["'][\w.:-]{0,60}(?:password|passwd|secret|token|api_?key|(?:access|secret)_key)\\?["']"""
_LITERAL = r"""(?P<s>"[^"\n]+"|'[^'\n]+')"""

# In both tables, a pattern is tried only if one of the words of its key is in the text.
# A token begins with one of its words.
TOKENS = {
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"(?:gh[pousr]|github_pat)_\w{20,}",
    "glpat- glrt- gldt- glptt- glcbt-": r"gl(?:pat|rt|dt|ptt|cbt)-[\w.-]{16,}",
    "sk-": rf"{EDGE}sk-(?:(?:ant|proj|svcacct|admin|or)-|(?=[\w-]{{0,40}}[A-Za-z0-9]{{16}}))[\w-]{{16,}}",
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_": rf"{EDGE}(?:[sr]k_(?:live|test)|whsec)_\w{{10,}}",
    "xox xapp-": r"(?:xox[a-z]|xapp)-[\w-]{10,}",
    "akia asia": rf"{EDGE}A[KS]IA[A-Z0-9]{{16}}(?![A-Za-z0-9])",
    "aiza ya29. gocspx-": r"AIza[\w-]{30,}|(?:ya29\.|GOCSPX-)[\w.-]{20,}",
    "eyj": r"(?:(?<![\w-])|(?<=\\n))eyJ[\w-]{8,}\.[\w-]{2,}\.[\w.-]*",
    "npm_ hf_ gsk_ xai- r8_ pplx- ntn_ sbp_ dapi": (
        rf"{EDGE}(?:(?:npm|hf|gsk|r8|ntn|sbp)_|xai-|pplx-|dapi)[A-Za-z0-9]{{30,}}"
    ),
    "pypi-ag dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ dckr_pat_ lin_api_ glsa_ sntrys_ sntryu_ tskey- pmak- atatt "
    "age-secret-key- hvs. dp.st.": (
        r"(?:pypi-Ag|do[opr]_v1_|shp(?:at|ss)_|dckr_pat_|lin_api_|glsa_|sntry[su]_|tskey-|PMAK-|ATATT"
        r"|AGE-SECRET-KEY-|hvs\.|dp\.st\.)[\w.=+-]{20,}"
    ),
    "sg.": rf"{EDGE}SG\.[\w-]{{16,}}\.[\w-]{{16,}}",
}
KEY_BLOCK = r"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?P<s>(?:(?!-----(?:BEGIN|END) ).)+)-----END "
# The group `s` is the secret.
_PLACES = {
    ":aa": r"(?<!\d)(?P<s>\d{8,10}:AA[\w-]{30,})",
    "private": KEY_BLOCK,
    # What is left of a key block whose first or last line was cut off.
    "key----- block-----": r"(?:(?<![A-Za-z0-9+/\\])|(?<=\\[nr/]))(?P<s>[A-Za-z0-9+/]{40,}=*)",
    "://": (
        r"""://[^\s/:"']{0,200}:(?!\d+[/?])(?=[^\s"'@]{0,300}@)"""
        r"""(?P<s>[^\s"']{1,300}?)@(?=[^\s@/"'])(?![^\s@/"']{1,300}@)"""
    ),
    "http": r"https?://(?P<s>[\w-]{20,})@",
    "hooks.slack.com webhook": (
        r"(?:hooks\.slack\.com/\w+|/api/webhooks|/IncomingWebhook|(?i:webhook_url)=\W?https://[\w.-]+)"
        r"/(?P<s>[\w/-]{16,})"
    ),
    "code= appid=": r"[?&](?:code|appid)=(?P<s>[\w.%/-]{16,})",
    "authorization cookie": (
        r"""(?i)(?:authorization|cookie(?=[^=\n]{1,80}=))\\?["']?[ \t]?:[ \t]*(?![ \t])(?:\\?["'](?=\w))?"""
        rf"(?:{_SCHEME} +(?! )|(?!{_SCHEME} ))(?P<s>{_HEADER_VALUE})"
    ),
    "bearer": r"(?i)\bbearer[ \t]+(?=[a-z]*[\d._~+/-]\w|\w{20})(?P<s>[\w.~+/=-]{8,})",
    "_headers=": rf"OTLP_\w{{0,10}}HEADERS=(?P<s>{VALUE})",
    # Anywhere in the text, since curl's other arguments may be long and contain anything.
    "curl": (
        r"""\s(?:-[a-zA-Z]{0,5}[uU]|--(?:proxy-)?user|--cert)[ =]?(?P<q>["'])?[^\s:"']{0,200}:(?!//|\d{1,5}\s|\s)"""
        rf"""(?P<s>(?(q)[^"'\n]+|{VALUE}))"""
    ),
    "-u --user": r"""\s(?:-u|--user)[ =]["']?(?P<s>[\w-]{16,}):["']?(?!\S)""",
    "-b": rf"""\s-b +(?=["']?[\w.-]+=)(?P<s>{VALUE})""",
    "pass:": rf"""\s-pass(?:in|out|word)? +["']?pass:(?P<s>{VALUE})""",
    "identified password": (
        r"(?i)\b(?:identified (?:with \w+ )?by|(?<![\"'-])password(?: for \S{1,100} =)?) +(?P<s>'[^'\n]+')"
    ),
    "password> secret> token> key>": r"(?i)<\w{0,30}(?:password|secret|token|apikey)>(?P<s>[^<\n]+)</",
    "value": rf"""(?i){_SECRET_NAME}[,\s]+["']?value["']? ?[:=] ?{_LITERAL}""",
    "define( setdefault( env( environ.get( setproperty(": rf"(?i)\({_SECRET_NAME}, ?{_LITERAL}",
    "auth": rf"[aA]uth=?\([^,()\n]{{1,100}}, ?{_LITERAL}",
    "machine": r"\blogin \S{1,200}\s+password (?P<s>[^\s\"']+)",
    "pgpass": r":(?:\d{2,5}|\*):[\w*-]+:[\w*-]+:(?P<s>[^\s\"']+)",
    "パスワード パスフレーズ トークン シークレット キー 秘密鍵 暗証番号": (
        r"(?:パスワード|パスフレーズ|トークン|シークレット|(?:API|ＡＰＩ|アクセス|シークレット) ?キー|秘密鍵|暗証番号)"
        r"[ \u3000]?(?:[:：=＝]|は(?=.?[A-Za-z]*[\d!#%&*@]))[ \u3000「]?(?P<s>[!#-&(-~]{4,})"
    ),
}
_PATTERNS = {words: f"(?P<s>{shape})" for words, shape in TOKENS.items()} | _PLACES
_BY_WORD = [(word, pattern) for words, pattern in _PATTERNS.items() for word in words.split()]


def find(text: str, folded: str) -> Iterator[Span]:
    for pattern in {pattern for word, pattern in _BY_WORD if word in folded}:
        yield from (found.span("s") for found in compiled(pattern).finditer(text))
