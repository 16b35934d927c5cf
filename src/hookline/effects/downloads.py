"""Where `curl`, `wget` and `gh` save what they fetch."""

import os
import re

from hookline.effects.model import Changes, Write, inside
from hookline.shell import ShellCommand, parse_options
from hookline.shell.model import unknown

# `log` stands for each option that names one more file to write.
_CURL = (
    "o|output= output-dir= O|remote-name-all|remote-name J|remote-header-name url= H|header= d|data= X|request= "
    "u|user= A|user-agent= F|form= w|write-out= e|referer= b|cookie= m|max-time= T|upload-file= x|proxy= K|config= "
    "C= r= z= E= D|dump-header|c|cookie-jar|trace|trace-ascii|stderr|etag-save|libcurl|hsts|alt-svc|log="
)
_WGET = (
    "O|output-document= P|directory-prefix= spider i|input-file= header= U|user-agent= t|tries= T|timeout= e= "
    "o|output-file|a|append-output|save-cookies|log="
)


def _name_in(url: str) -> str:
    path = re.split("[?#]", url.partition("://")[2] or url)[0]
    return path.partition("/")[2].rpartition("/")[2] or unknown("download")


def _writes(words: list[str]) -> Changes:
    return [Write(word, replaces=True) for word in words if word not in ("", "-")]


def curl(command: ShellCommand) -> Changes:
    options = parse_options(command.args, _CURL, exact=True)
    saved = [word for word in options.values("output") if word not in ("-", "/dev/null")]
    if options.has("remote-name"):
        saved += map(_name_in, [*options.operands, *options.values("url")])
    folder = options.value("output-dir") or ""
    return _writes([*(inside(folder, word) for word in saved), *options.values("log")])


def wget(command: ShellCommand) -> Changes:
    options = parse_options(command.args, _WGET)
    saved = options.values("output-document")
    if not saved and not options.has("spider", "help", "version"):
        names = [_name_in(url) for url in options.operands] or [unknown("download")]
        # Without `-O`, it chooses a new name if the file exists.
        fetched = [Write(inside(options.value("directory-prefix") or "", name)) for name in names]
        return [*fetched, *_writes(options.values("log"))]
    return _writes([*saved, *options.values("log")])


def gh(command: ShellCommand) -> Changes:
    """`gh run download` and `gh release download` choose the names of their files."""
    if command.args[:2] not in (("run", "download"), ("release", "download")):
        return []
    options = parse_options(command.args, "D|dir= O|output= n|name= p|pattern= R|repo= A|archive= h|help", exact=True)
    if options.has("help"):
        return []
    if options.has("output"):
        return _writes(options.values("output"))
    return [Write(inside(options.value("dir") or os.curdir, unknown("download")))]
