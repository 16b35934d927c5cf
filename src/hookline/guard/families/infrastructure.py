"""Destroying databases, buckets, volumes, namespaces, stacks and repositories with the usual tools."""

import re
from collections.abc import Iterator

from hookline.guard import disk
from hookline.guard.catalogue import DESTROYERS, has_words
from hookline.guard.context import GuardContext
from hookline.guard.model import Harm, Risk
from hookline.shell import ShellCommand, names, parse_options

_ADVICE = "Show the user what it would remove, with a dry run or a plan, and let them decide."
DESTROYS = Harm("infrastructure.destroys", "ask", "destroy {lost}", _ADVICE)
LISTED = Harm("infrastructure.listed", "ask", "destroy every namespace or volume that is listed", _ADVICE)
MANIFEST = Harm(
    "infrastructure.manifest", "ask", "destroy a {kind} that the manifest names, and what it holds", _ADVICE
)
PLAN = Harm("infrastructure.plan", "ask", "apply a plan that destroys the deployed infrastructure", _ADVICE)
KEYS = Harm("infrastructure.keys", "ask", "destroy the keys of a database in bulk", _ADVICE)

_DRY_RUNS = ("--dry-run", "--dryrun", "--help", "-help", "--what-if", "--preview-only", "--generate-cli-skeleton")
_KEPT_LISTS = names("ns namespace namespaces pv pvc")
_KEPT_KINDS = r"(?m)^kind:\s*(Namespace|PersistentVolume|PersistentVolumeClaim|StatefulSet|CustomResourceDefinition)\b"


def _is_dry_run(command: ShellCommand) -> bool:
    args = command.args
    if args[:1] in (("help",), ("plan",)) or args[-1:] in (("help",), ("-h",), ("--version",)) or "can-i" in args:
        return True
    if command.program in ("rclone", "gsutil") and "-n" in args:
        return True
    if command.program.startswith(("terra", "tofu")) and "plan" in args:
        return True
    return any(arg.startswith(_DRY_RUNS) and not arg.endswith(("=none", "=false")) for arg in args)


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    if _is_dry_run(command):
        return
    for pattern, lost in DESTROYERS[command.program]:
        if has_words(pattern, command.args):
            yield DESTROYS.risk(lost=lost)
            return
    if command.program in ("kubectl", "oc") and "delete" in command.args:
        yield from _manifests(command)
        if _lists_kept_resources(command, guard):
            yield LISTED.risk()
    elif command.program in ("terraform", "tofu") and _applies_destroying_plan(command, guard):
        yield PLAN.risk()
    elif command.program.endswith("-cli") and _deletes_keys(command):
        yield KEYS.risk()


def _lists_kept_resources(command: ShellCommand, guard: GuardContext) -> bool:
    return any(_KEPT_LISTS.intersection(feeder.args) for arg in command.args for feeder in guard.feeders(arg))


def _applies_destroying_plan(command: ShellCommand, guard: GuardContext) -> bool:
    plans = [each for each in guard.earlier if each.program == command.program and "-destroy" in each.args]
    return "apply" in command.args and any(arg.startswith("-out") for plan in plans for arg in plan.args)


def _deletes_keys(command: ShellCommand) -> bool:
    is_bulk = command.is_under("xargs") and bool({"del", "unlink"} & {arg.lower() for arg in command.args})
    return is_bulk or bool(re.search(r"(?im)^\s*flush(all|db)\b", command.stdin or ""))


def _manifests(command: ShellCommand) -> Iterator[Risk]:
    texts = [command.stdin or ""]
    for word in parse_options(command.args, "f|filename= k|kustomize= n=", exact=True).values("filename", "kustomize"):
        path = command.path(word)
        texts += (disk.head(file) or "" for file in [path, *(entry.path for entry in disk.entries(path))])
    if kind := next(filter(None, (re.search(_KEPT_KINDS, text) for text in texts)), None):
        yield MANIFEST.risk(kind=kind[1])
