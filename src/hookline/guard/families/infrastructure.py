"""Destroying databases, buckets, volumes, namespaces, stacks and repositories with the usual tools."""

import re
from collections.abc import Iterator

from hookline.guard import disk
from hookline.guard.catalogue import DESTROYERS
from hookline.guard.context import GuardContext
from hookline.guard.model import Risk, ask
from hookline.shell import ShellCommand, names, parse_options

ADVICE = "Show the person what it would remove, with a dry run or a plan, and let them decide."
_REHEARSALS = ("--dry-run", "--dryrun", "--help", "-help", "--what-if", "--preview-only", "--generate-cli-skeleton")
_MOST_WORDS = 200
_KEPT_LISTS = names("ns namespace namespaces pv pvc")
_KEPT_KINDS = r"(?m)^kind:\s*(Namespace|PersistentVolume|PersistentVolumeClaim|StatefulSet|CustomResourceDefinition)\b"


def has_words(pattern: str, command: ShellCommand) -> bool:
    """Whether the arguments match an entry of the catalogue."""
    words = " ".join(arg for arg in command.args[:_MOST_WORDS] if arg and " " not in arg and len(arg) < 300)
    return bool(re.search(rf"(?<!\S)(?:{pattern.replace(' ... ', '(?: [^ ]+)* ')})(?!\S)", words))


def _is_rehearsal(command: ShellCommand) -> bool:
    args = command.args
    if args[:1] in (("help",), ("plan",)) or args[-1:] in (("help",), ("-h",), ("--version",)) or "can-i" in args:
        return True
    if command.program in ("rclone", "gsutil") and "-n" in args:
        return True
    if command.program.startswith(("terra", "tofu")) and "plan" in args:
        return True
    return any(arg.startswith(_REHEARSALS) and not arg.endswith(("=none", "=false")) for arg in args)


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    if _is_rehearsal(command):
        return
    for pattern, lost in DESTROYERS[command.program]:
        if has_words(pattern, command):
            yield ask(f"destroy {lost}", ADVICE)
            return
    if command.program in ("kubectl", "oc") and "delete" in command.args:
        yield from _manifests(command)
        listings = [feeder.args for arg in command.args for feeder in guard.feeders(arg)]
        if any(_KEPT_LISTS.intersection(args) for args in listings):
            yield ask("destroy every namespace or volume that is listed", ADVICE)
    elif command.program in ("terraform", "tofu") and "apply" in command.args:
        plans = [each for each in guard.earlier if each.program == command.program and "-destroy" in each.args]
        if any(arg.startswith("-out") for plan in plans for arg in plan.args):
            yield ask("apply a plan that destroys the deployed infrastructure", ADVICE)
    elif command.program.endswith("-cli") and _deletes_keys(command):
        yield ask("destroy the keys of a database in bulk", ADVICE)


def _deletes_keys(command: ShellCommand) -> bool:
    is_bulk = command.is_under("xargs") and bool({"del", "unlink"} & {arg.lower() for arg in command.args})
    return is_bulk or bool(re.search(r"(?im)^\s*flush(all|db)\b", command.stdin or ""))


def _manifests(command: ShellCommand) -> Iterator[Risk]:
    texts = [command.stdin or ""]
    for word in parse_options(command.args, "f|filename= k|kustomize= n=", exact=True).values("filename", "kustomize"):
        path = command.path(word)
        texts += (disk.head(file) or "" for file in [path, *(entry.path for entry in disk.entries(path))])
    if kind := next(filter(None, (re.search(_KEPT_KINDS, text) for text in texts)), None):
        yield ask(f"destroy a {kind[1]} that the manifest names, and what it holds", ADVICE)
