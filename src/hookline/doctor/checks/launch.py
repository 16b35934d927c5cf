"""Whether the hook starts at all: its paths, programs and modules."""

import glob
import os
import re
import shutil
from collections.abc import Iterator

from hookline.doctor.analysis import programs, scripts, values
from hookline.doctor.analysis.steps import At, Flaw, Open, Say
from hookline.doctor.findings import Edit, Finding
from hookline.doctor.hook import Hook
from hookline.system import files

_DISTRIBUTION_FOLDERS = ("{prefix}/lib/python3*/*-packages", "{home}/.local/lib/python3*/site-packages")
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "Makefile", ".nvmrc", ".gitignore")
"""A hook that reads one of these most likely means that of the directory it is in."""
_SYSTEM_FOLDERS = ("/usr/lib/python3*/*-packages", "/usr/local/lib/python3*/*-packages")


def flaws(hook: Hook) -> Iterator[Finding]:
    """What the readers saw in the text."""
    for flaw in hook.sketch.all(Flaw):
        note = flaw.note
        if flaw.code == "echo-spoils-json":
            note = not hook.is_guard
        elif flaw.code == "missing-script" and hook.spec.effect == "call" and flaw.at.file == hook.handler.source.path:
            note = False
        if not (flaw.code == "missing-script" and _holds_more_than_a_program(hook)):
            yield hook.found(flaw.code, flaw.at, flaw.message, note=note, edit=flaw.edit)


def _holds_more_than_a_program(hook: Hook) -> bool:
    return hook.handler.args is not None and bool(re.search(r"^~|\$(?!\{CLAUDE_)|^\w+ ", hook.handler.command))


def exec_form(hook: Hook) -> Iterator[Finding]:
    handler = hook.handler
    if handler.args is None:
        return
    program = handler.command.rpartition("/")[2]
    for word in (
        [handler.command] if {"-c", "-e"} & set(handler.args) or program == "jq" else (handler.command, *handler.args)
    ):
        if re.search(r"^~/|\$\(|\$(?!\{CLAUDE_(?:PROJECT_DIR|PLUGIN_\w+)\})\{?[A-Z]|^(?:\||&&|>>?)$|^\".*/.*\"$", word):
            yield hook.found("not-expanded", None, f'With "args" there is no shell, so {word} is passed unchanged.')
    if re.match(r"\w+ ", handler.command):
        yield hook.found("not-expanded", None, f'With "args", all of "{handler.command}" is taken for one name.')


def relative_paths(hook: Hook) -> Iterator[Finding]:
    claude = hook.agent.name == "claude"
    if hook.event == "Setup" or (
        claude and hook.event == "SessionStart" and not any(map(hook.matches, ("compact", "clear")))
    ):
        return
    when = "After the agent's first `cd`" if claude else "When Codex starts in a subdirectory"
    uses = [
        (step.at, step.path)
        for step in hook.sketch.all(Open)
        if not step.tests or step.path.startswith((".claude/", ".codex/"))
    ]
    uses += [(say.at, say.to) for say in hook.sketch.all(Say) if "/" in say.to]
    for at, path in uses:
        if not values.is_relative(path) or (at.cwd and not values.is_relative(at.cwd)):
            continue
        path = path.removeprefix("./")
        script = next(
            (why for word, why in hook.sketch.relative_scripts.items() if word.removeprefix("./") == path), None
        )
        if script is not None:
            yield hook.found("relative-path", at, f"{when}, {path} is not found{script}.", edit=_anchor(hook, at, path))
        elif os.path.exists(f"{hook.site.root}/{path}") or path.startswith((".claude/", ".codex/")):
            about_here = hook.event in ("SessionStart", "CwdChanged", "FileChanged") or path in _MANIFESTS
            yield hook.found("relative-path", at, f"{when}, {values.words_of(path)} is another file.", note=about_here)


def _anchor(hook: Hook, at: At, path: str) -> Edit | None:
    handler, claude = hook.handler, hook.agent.name == "claude"
    base = hook.site.directory if claude else hook.site.root
    if at.file != handler.source.path or at.cwd or handler.args is not None or not os.path.isfile(f"{base}/{path}"):
        return None
    command = handler.command.encode(errors="replace")
    word = rb"(?<![^\s;&|(])((?:\./)?)" + re.escape(path.encode(errors="replace")) + rb"(?![^\s;&|)])"
    spans = [each.span(1) for each in re.finditer(rb"""'[^']*'|"(?:[^"\\]|\\.)*"|""" + word, command) if each.lastindex]
    # Every use is anchored or none, and never a word that only looks like the path.
    uses = [step for step in hook.sketch.all(Open) if step.path.removeprefix("./") == path and step.at.file == at.file]
    if len(spans) != len(uses) or any(step.at.cwd for step in uses):
        return None
    if handler.source.layer not in ("project", "local") or not (claude or hook.site.repo):
        return None
    root = '"$CLAUDE_PROJECT_DIR"/' if claude else '"$(git rev-parse --show-toplevel)"/'
    return Edit(at.file, "command", tuple((*span, root) for span in spans), handler)


def machine_paths(hook: Hook) -> Iterator[Finding]:
    if hook.handler.source.layer in ("project", "plugin"):
        homes = rf"(?:{re.escape(hook.site.root)}|/Users/[^/\s]+|/home/[^/\s]+)/"
        if found := re.search(rf"(?<![\w}}\"/]){homes}|\"{homes}", hook.handler.label):
            path = found[0].lstrip('"')
            yield hook.found("machine-path", None, f"The file is shared, and {path} exists on one machine at most.")


def missing_programs(hook: Hook) -> Iterator[Finding]:
    search_path = hook.setting.env.get("PATH") or hook.site.env.get("PATH", os.defpath)
    if hook.mentions(r"\bPATH=") or hook.sketch.loads_variables or _holds_more_than_a_program(hook):
        return
    needed = dict(hook.sketch.interpreters)
    for call in hook.calls:
        started = call.wrappers[0].split()[0] if call.wrappers else call.argv[0]
        if "/" not in started and started not in programs.BUILTINS and call.wrappers != ("python",):
            needed.setdefault(started, call.at)
    for program, at in needed.items():
        if not values.known(program) or program in hook.sketch.probed or shutil.which(program, path=search_path):
            continue
        in_handler = at.file == hook.handler.source.path
        starts_it = program in hook.sketch.interpreters or (in_handler and bool(scripts.language_of(program)))
        essential = starts_it or (program == "jq") or (in_handler and program not in programs.OPTIONAL_TOOLS)
        essential |= in_handler and hook.is_guard and bool(hook.sketch.scripts)
        lost = "the guard lets everything through" if hook.is_guard else "the hook fails"
        message = f"{program} is not on this PATH. Where the agent lacks it too, {lost}."
        yield hook.found("missing-program", at, message, note=not essential)


def missing_modules(hook: Hook) -> Iterator[Finding]:
    """Only where the interpreter is a plain one, whose folders can be found without running it."""
    if not hook.sketch.modules or hook.sketch.loads_variables:
        return
    managed = any(call.wrappers for call in hook.calls) or "uv" in hook.sketch.interpreters
    folders: list[str] | None
    if managed:
        declared = "".join(hook.sketch.scripts.values()) + hook.handler.command
        project = os.path.exists(f"{hook.site.root}/pyproject.toml")
        folders = None if project or re.search("dependencies|--with", declared) else []
    else:
        folders = _package_folders(hook)
    for module, at in hook.sketch.modules.items() if folders is not None else ():
        if not any(glob.glob(f"{folder}/{glob.escape(module)}*") for folder in folders or ()):
            yield hook.found("missing-module", at, f"It imports {module}, which its Python does not have.")


def _package_folders(hook: Hook) -> list[str] | None:
    named = (*(call.argv[0] for call in hook.calls), *hook.sketch.interpreters)
    python = next((word for word in named if programs.is_python(word.rpartition("/")[2])), "python3")
    path = hook.setting.on_disk(python) if "/" in python else shutil.which(python, path=hook.site.env.get("PATH"))
    if not path or "/shims/" in path or hook.site.env.get("PYTHONPATH") or hook.mentions("PYTHONPATH"):
        return None
    prefixes = {glob.escape(os.path.dirname(os.path.dirname(each))) for each in (path, os.path.realpath(path))}
    home = glob.escape(hook.site.home)
    folders = [folder.format(prefix=prefix, home=home) for folder in _DISTRIBUTION_FOLDERS for prefix in prefixes]
    return [*folders, *(_SYSTEM_FOLDERS if files.is_within(path, "/usr") else ())]


CHECKS = (flaws, exec_form, relative_paths, machine_paths, missing_programs, missing_modules)
