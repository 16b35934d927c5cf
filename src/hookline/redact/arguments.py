"""Secrets that are known by the program that they are given to. For most programs, `-p` is no password."""

from collections.abc import Iterator

from hookline.redact.syntax import VALUE, WHOLE_VALUE, Span, compiled

_REST_OF_COMMAND = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\n;&|]|(?<=\\)\n|[;&|](?=\w))*"""
# What stands before the first, and before the second, argument that is not an option.
_FIRST = r"\A(?: +-[\w-]+)* +(?! |-[\w-]|\w+=)"
_SECOND = rf"{_FIRST}[^\s-]\S* +(?![ -])"

# Programs, and what stands just before the secret in the rest of the command.
_PROGRAMS = {
    "mysql|mariadb|7z|unrar|rar a|rar x": r"\s-p",
    "mysqladmin|nmcli": r"\spassword +",
    "docker login|podman login|buildah login|skopeo login|oras login|registry login|az login|oc login|cf login"
    "|twine|poetry publish|cqlsh|cypher-shell|useradd|usermod|-keychain": r"\s-p[ =]?",
    "mongo |mongosh|mongodump|mongorestore|mongoimport|mongoexport": r"\s-p(?! ?\d+:\d) ?",  # not Docker's ports
    "sshpass": r"(?:\A|sshpass)(?: +-v)? +-p ?",
    "redis-cli": r"\s(?:-a|(?i:auth|requirepass)) +",
    "zip |unzip |sqlcmd|bcp |mosquitto_|ipmitool": r"\s-P ?",
    "ldap|security add-": r"\s-w +",
    "openssl|nuget push": r"\s-[kK] +",
    "doctl |flyctl |vercel |codecov ": r"\s-t +",
    "xfreerdp": r"\s/p:",
    "ssh-keygen": r"\s-[NP] +",
    "http |https |lftp|smbclient": r"""\s-[auU] ["']?[\w.@-]{1,200}[:,%]""",
    "sqlplus|expdp|impdp": r"\s\w+/(?=\S*@)",
    "htpasswd": rf"\A -(?=[a-zA-Z]*b)[^>]*?(?<!\\) (?={WHOLE_VALUE} *(?:$|>))",
    "vault login|cargo login|wandb login|snyk auth|ngrok authtoken|nuget setapikey": _FIRST,
    "cloudflared service install|convertto-securestring": _FIRST,
    "wpa_passphrase|rabbitmqctl add_user|rabbitmqctl change_password|user-secrets set": _SECOND,
    "mc alias set": r"://\S{1,300} \S+ +",
    "poetry config|composer config": r"\s(?:pypi-token|git(?:hub|lab)-\w|http-basic(?:\.\S+ \S+(?= ))?)\S* +",
    "bundle config": r"\s[\w-]+\.[\w.-]+ [\w.@-]+:",
    "secret set|secrets set|put-parameter": r"\s(?:-b ?|--(?:body|value)[ =]|\w+=)",
    "vault kv put|vault kv patch|vault write": r"\s\w+=(?!@)",
    "create secret": r"\s--from-literal[ =][\"']?[\w.-]+=",
}
_BY_WORD = [(word, names, before) for names, before in _PROGRAMS.items() for word in names.split("|")]

_READER_HINTS = ("-stdin", "with-token", "sudo", "passwd", "secret", "env add")
_READERS = (
    r"--password-stdin|--with-token|sudo -\w{0,3}(?-i:S)|passwd\b|secrets? (?:set|put|create|versions add)|env add"
)
_PIPED = (
    rf"\b(?:echo|printf)(?: -[ne]+| [\"']?%s(?:\\n)?[\"']?)? +(?!-[ne]+ ){WHOLE_VALUE} *\|"
    r"(?=(?P<next>[^\n;&|]{0,300}))"
)


def find(text: str, folded: str) -> Iterator[Span]:
    for names, before in {(names, before) for word, names, before in _BY_WORD if word in folded}:
        yield from _arguments(text, names, before)
    if any(hint in folded for hint in _READER_HINTS):
        yield from _standard_input(text)


def _standard_input(text: str) -> Iterator[Span]:
    """What a here-string or a pipe gives to a program that reads a secret."""
    if "<<<" in text:
        yield from _arguments(text, _READERS, "<<< *")
    for found in compiled(_PIPED).finditer(text):
        if compiled(_READERS).search(found["next"]):
            yield found.span("s")


def _arguments(text: str, programs: str, before: str) -> Iterator[Span]:
    done = 0
    for command in compiled(rf"\b((?i:{programs})){_REST_OF_COMMAND}").finditer(text):
        start = command.start() + len(command[1].rstrip())
        for lead in compiled(before).finditer(text[start : command.end()]):
            value_start = start + lead.end()
            # Search the whole text, since a quoted value may contain what looks like the end of the command.
            if value_start >= done and (value := compiled(VALUE).match(text, value_start)):
                done = value.end()
                yield value.span()
