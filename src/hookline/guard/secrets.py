"""Commands that would print a secret into the conversation. Using one without showing it passes."""

import os
import re
from collections.abc import Iterator

from hookline.guard import disk, listed
from hookline.guard.catalogue import CREDENTIAL_COMMANDS
from hookline.guard.families import PRINTERS, SEARCHERS
from hookline.guard.model import Risk, ask, block
from hookline.guard.scene import Scene
from hookline.guard.secret_files import kind_of
from hookline.shell import Command, Glob, git_call, is_known, is_literal, parse_options, search_of

_ADVICE = "Use it without printing it (`source`, `--env-file`), list only its names (`cut -d= -f1`), or ask the person."
_CREDENTIAL_NAME = r"_(SECRET|(ACCESS|API|SECRET|PRIVATE)_KEY|TOKEN|PASSWORD)$"
_SECRET_NAME = r"(?i)key|secret|token|passw|credential|(database|db|redis)_ur[li]|dsn"
# The programs whose first operand is a script, with the options that give the script instead.
_SCRIPTED = {
    **dict.fromkeys(["sed", "gsed"], "e|expression|script= f|file= i|in-place=?"),
    **dict.fromkeys(["awk", "gawk", "mawk"], "F= v= f|file="),
    **dict.fromkeys(["perl", "ruby"], "e|E|script= i|in-place=?"),
    **dict.fromkeys(["jq", "yq"], "f|file= i|in-place"),
}


def secret_in(path: str, scene: Scene) -> str:
    """What a read of this absolute path would show, for a message, or "" if it is no secret."""
    path = scene.origin(path.rstrip("*") if isinstance(path, Glob) else path, "cp", "mv", "ln", "rsync", "install")
    for each in dict.fromkeys([path, os.path.realpath(path)]) if is_known(path) else [path]:
        if where := listed.secret(each, scene):
            return f"{scene.shown(each)}, which {where} lists under `secrets`"
        if "secrets" in scene.families and (kind := kind_of(each)):
            return f"{kind} from {scene.shown(each)}"
    return ""


def showing(what: str) -> Risk:
    return block(f"show the conversation {what}", _ADVICE)


def check(command: Command, scene: Scene) -> Iterator[Risk]:
    if command.program in ("curl", "nc"):
        if what := next(_sent(command, scene), ""):
            yield ask(f"send or print {what}", _ADVICE)
    elif _is_shown(command) and (what := next(_printed(command, scene, as_feeder=False), "")):
        yield showing(what)


def _is_shown(command: Command) -> bool:
    for each in reversed(command.redirections):
        if each.writes and each.descriptor in ("", "1"):
            return each.target.startswith(("/dev/std", "/dev/tty", "/dev/fd/"))
    return command.output == "shown"


def _printed(command: Command, scene: Scene, as_feeder: bool = True) -> Iterator[str]:
    """The secrets in what a command writes to its standard output."""
    program = command.program
    if _hides_values(command):
        return
    if program in SEARCHERS:
        yield from _searched(command, scene)
    else:
        for word in _files_shown(command):
            yield from _in_word(word, command, scene)
    if program in PRINTERS or (program in ("", "read") and as_feeder):
        if program not in ("echo", "printf") or command.is_under("xargs"):
            inputs = (each.target for each in command.redirections if each.operator == "<")
            yield from filter(None, (secret_in(path, scene) for path in inputs))
        sources = scene.situation.analysis.sources
        passed = " ".join(arg for arg in command.args if program in ("echo", "printf") or arg.startswith("/dev/fd/"))
        feeders = [*command.fed_by, *(each for name in sources if name in passed for each in sources[name])]
        for feeder in feeders if program not in ("echo", "printf") else feeders[len(command.fed_by) :]:
            yield from _printed(feeder, scene)
    if "secrets" in scene.families:
        yield from _credentials(command, scene)


def _paths(word: str, command: Command, scene: Scene) -> list[str]:
    path = command.path(word)
    if is_literal(path):
        return [path]
    from hookline.guard.targets import Targets, Unknown

    try:
        targets = Targets(scene, lambda found: bool(secret_in(found, scene)), not listed.has_list("secrets", scene))
        return [*(targets.of(word, command) or [path]), *_sought(word, scene)]
    except (Unknown, disk.TooMuch):
        return [path]  # the name may still tell, as in `$DIR/.env`


def _sought(word: str, scene: Scene) -> Iterator[str]:
    """The names that a `find` behind this word looks for, since a glance at the disk may not reach them."""
    for feeder in scene.situation.analysis.sources.get(word, ()):
        terms = search_of(feeder).terms if feeder.program == "find" else []
        if not any(term in ("!", "-not", "-prune") for term, _ in terms):
            yield from (feeder.path(value.rstrip("*")) for term, value in terms if term in ("-name", "-iname"))


def _in_word(word: str, command: Command, scene: Scene) -> Iterator[str]:
    return filter(None, (secret_in(path, scene) for path in _paths(word, command, scene)))


def _files_shown(command: Command) -> list[str]:
    program, args = command.program, command.args
    if program in _SCRIPTED:
        args = args[1:] if program == "yq" and args[:1] in (("e",), ("eval",)) else args
        options = parse_options(args, _SCRIPTED[program], exact=True)
        if options.has("in-place") or (program in ("perl", "ruby") and not options.has("n", "p")):
            return []
        return options.operands[0 if options.has("script", "file") else 1 :]
    if call := git_call(command):
        if call.subcommand not in ("show", "cat-file", "diff", "blame", "grep", "log") or _is_summary(call.args):
            return []
        if call.subcommand == "log" and not {"-p", "--patch"} & {*call.args}:
            return []
        operands = parse_options(call.args, "e= S= G= A= B= C=", exact=True).operands
        operands = operands[1:] if call.subcommand == "grep" and "-e" not in call.args else operands
        return [call.path(word.rpartition(":")[2]) for word in operands if not word.startswith((":!", ":^", ":("))]
    if program == "dd":
        return [] if any(re.match("of=(?!/dev/std)", a) for a in args) else [a[3:] for a in args if a.startswith("if=")]
    if program == "cp":
        return list(args[:-1]) if args and args[-1].startswith(("/dev/std", "/dev/tty", "/dev/fd/")) else []
    if program == "openssl":
        is_quiet = {"-pubout", "-out", "x509", "req", "dgst"} & {*args} or ("-noout" in args and "-text" not in args)
        return [] if is_quiet or "-in" not in args else list(args[args.index("-in") + 1 :][:1])
    if program == "dotenv":
        return [".env"] if {"list", "get"} & {*args} else []
    if program == "tar":
        paths = [command.path(word) for word in args[args.index("-") + 1 :]] if "-" in args else []
        return [*paths, *(entry.path for path in paths for entry in disk.entries(path))]
    if program not in PRINTERS or program in ("echo", "printf", "tee", "tr"):
        return []
    options = parse_options(args, {"diff": "x|exclude=", "sort": "o|output="}.get(program, ""), exact=True)
    return [] if options.has("output") else options.operands


def _is_summary(args: tuple[str, ...]) -> bool:
    return bool({"--stat", "--name-only", "--name-status", "--quiet", "-q", "-l", "-c", "--brief"}.intersection(args))


def _hides_values(command: Command) -> bool:
    """Whether it prints only the names in a `NAME=value` file, or nothing of the content."""
    program, text = command.program, " ".join(command.args)
    if program in SEARCHERS:
        return _is_quiet_search(command)
    if program == "cut":
        options = parse_options(command.args, "d|delimiter= f|fields=")
        return (options.value("delimiter"), options.value("fields")) == ("=", "1")
    if program in ("sed", "gsed", "perl"):
        return bool(re.search(r"s(\W)(?:[^/|#]*=\\?\)?)(?:\\?\()?\.[*+](?:\\?\))?\$?\1(?![^/|#]*(&|\\2))", text))
    if program.endswith("awk"):
        return bool(re.search(r"-F ?=|FS ?=", text)) and "$1" in text and not re.search(r"print[^}]*\$[02-9N]", text)
    if program == "jq":
        return bool(re.search(r"\b(keys|length)\b", text))
    return program in ("diff", "cmp") and _is_summary(command.args)


def _searched(command: Command, scene: Scene) -> Iterator[str]:
    from hookline.guard.searching import grep_of

    grep = grep_of(command)
    for word in grep.paths:
        top = command.path(word)
        is_folder = grep.is_recursive and os.path.isdir(top)
        if is_folder:
            nearby = (entry.path for entry in disk.entries(top) if kind_of(entry.path))
            paths = [path for path in (*nearby, *listed.secrets_under(top, scene)) if grep.opens(path, top)]
        else:
            paths = _paths(word, command, scene)
        # Searching many files is everyday work, so it is stopped only if it would really print a secret's line.
        is_aimed = not is_folder and (len(paths) == 1 or bool(kind_of(top.rstrip("*"))))
        for path in paths:
            if (what := secret_in(path, scene)) and (is_aimed or grep.finds_in(path)):
                yield what


def _is_quiet_search(command: Command) -> bool:
    from hookline.guard.searching import grep_of

    grep = grep_of(command)
    outlines = (re.sub(r"\[[^]]*\]|\(\?==\)|\\w", "", pattern) for pattern in grep.patterns)
    only_names = all(re.fullmatch(r"\^[\w*+?()| ]*=?", outline) for outline in outlines)
    return not grep.prints_lines or (grep.options.has("only-matching") and only_names)


def _credentials(command: Command, scene: Scene) -> Iterator[str]:
    program, args = command.program, command.args
    if program in CREDENTIAL_COMMANDS:
        from hookline.guard.infrastructure import has_words

        if has_words(CREDENTIAL_COMMANDS[program], command) and "--help" not in args:
            yield "a credential"
        return
    lists_all = program in ("env", "printenv", "set", "export") and args in ((), ("-p",))
    echoed = re.findall(r"⟦(\w+)⟧", " ".join(args)) if program in ("echo", "printf") else []
    variables = args if program == "printenv" else echoed
    if lists_all or any(re.search(_SECRET_NAME, name) for name in variables):
        yield from _loaded(scene)
    yield from (f"the value of {name}" for name in variables if re.search(_CREDENTIAL_NAME, name))


def _loaded(scene: Scene) -> Iterator[str]:
    """The secrets that the line has put into its variables so far."""
    for earlier in scene.earlier:
        if earlier.program in ("source", ".") and earlier.args:
            yield from _in_word(earlier.args[0], earlier, scene)
        elif earlier.program == "export":
            for feeder in (each for arg in earlier.args for each in scene.situation.analysis.sources.get(arg, ())):
                yield from _printed(feeder, scene)


def _sent(command: Command, scene: Scene) -> Iterator[str]:
    uploads = parse_options(command.args, "T|upload-file=", exact=True).values("upload-file")
    uploads += (found[1] for arg in command.args if (found := re.search("(?:^file://|^@|=@)(.+)", arg)))
    uploads += (each.target for each in command.redirections if each.operator == "<")
    for word in uploads:
        yield from _in_word(word, command, scene)
    if command.program == "nc" or "@-" in command.args:
        for feeder in command.fed_by:
            yield from _printed(feeder, scene)
