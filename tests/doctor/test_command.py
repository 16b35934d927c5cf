"""hookline doctor, as a process in a real repository."""

import json
import os
import sys

import pytest

from hookline.agents.codex.sources import trust_hash, trust_key
from hookline.agents.hookjson.agents import json_simulator
from hookline.agents.hookjson.simulator import layers
from hookline.agents.site import Site
from tests.doctor.setups import faults, group, inline, script, settings, write

BASH = "PreToolUse Bash"
GUARD = 'if grep -q "rm -"; then echo "No rm" >&2; exit 2; fi\n'


def put(world, files):
    write(world.project, world.home, files)


def doctor(world, *args, **options):
    done = world.hookline("doctor", "--json", *args, check=False, **options)
    assert "Traceback" not in done.stderr
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    found = [row for row in rows if row.get("severity") in ("error", "warning")]
    assert done.returncode == bool(found), done.stderr
    return found


def codes(found):
    return {row["code"] for row in found}


def test_it_lists_the_hooks_then_the_faults_and_runs_nothing(world):
    put(
        world,
        script(BASH, "sh", f'touch "{world.base}/ran"\n' + GUARD.replace("exit 2", "exit 1").replace("No", "Blocked:")),
    )
    put(world, {"~/.codex/hooks.json": inline("Stop", "echo '{}' # \x1b[2J", "codex")[".codex/hooks.json"]})
    done = world.hookline("doctor", check=False)
    assert done.returncode == 1
    assert done.stdout.index("Claude Code, project") < done.stdout.index("Codex, user") < done.stdout.index("[exit-1]")
    assert "hooks/hook.sh:3: error [exit-1]" in done.stdout
    assert "\x1b" not in done.stdout
    assert not (world.base / "ran").exists()


def test_with_no_hooks_it_says_so(world):
    assert "No agent loads any hook" in world.hookline("doctor").stdout


def test_a_code_can_be_ignored_everywhere_or_on_one_line(world):
    put(world, script(BASH, "sh", "# hookline: ignore unknown-variable\necho $TOOL_INPUT >~/a\necho $TOOL_NAME >~/b"))
    assert [(row["code"], row["line"]) for row in doctor(world)] == [("unknown-variable", 4)]
    assert doctor(world, "--ignore", "unknown-variable") == []
    assert 'Did you mean "unknown-variable"' in world.hookline("doctor", "--ignore", "unknown-var", check=False).stderr


@pytest.mark.parametrize("spoil", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_fix_mends_what_is_safe_and_leaves_the_rest_byte_for_byte(world, spoil):
    def hooks(event, matcher, first, second, timeout):
        groups = [group(first, matcher, timeout=timeout, statusMessage="確認中"), group(second, "Edit|Write")]
        return spoil(settings({event: [group()], "PreToolUse": groups})[".claude/settings.json"])

    files = {"a.sh-": f"#!/bin/sh\n{GUARD}".replace("\n", "\r\n"), "b.sh": "#!/bin/sh\n"}
    put(
        world,
        files | {".claude/settings.json": hooks("stop", "bash", ": 確認; $CLAUDE_PROJECT_DIR/a.sh", "./b.sh", 5000)},
    )
    shown = world.hookline("doctor", "--fix").stdout
    mended = hooks("Stop", "Bash", ': 確認; "$CLAUDE_PROJECT_DIR"/a.sh', '"$CLAUDE_PROJECT_DIR"/b.sh', 5)
    assert (world.project / ".claude/settings.json").read_bytes().decode() == mended
    assert '+    "Stop": [' in shown and "mode 644 is now 755" in shown
    assert world.hookline("try", "bash", "rm -r x", "--expect", "block")


def test_fix_mends_toml_too(world):
    text = "# ours\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = './a.sh'\ntimeout = 30000 # s\n"
    put(world, {".codex/config.toml": text, "a.sh": "#!/bin/sh\n"})
    assert {(row["code"], row["line"]) for row in doctor(world)} == {("relative-path", 5), ("timeout-in-ms", 6)}
    assert doctor(world, "--fix") == []
    assert (world.project / ".codex/config.toml").read_text().endswith('/a.sh"\ntimeout = 30 # s\n')


def test_hooks_that_a_start_directory_does_not_load(world):
    put(world, inline("Stop") | inline("Stop", agent="codex") | {"api/a": ""})
    assert faults(world.project, world.home) == set()
    assert [(row["code"], row["agent"]) for row in doctor(world, "api")] == [("not-loaded", "claude")]


def test_what_other_clones_would_lack(world):
    put(world, script(BASH, "sh", GUARD))
    world.git("add", ".")
    assert faults(world.project, world.home) == set()
    world.git("update-index", "--chmod=-x", "hooks/hook.sh")
    assert faults(world.project, world.home) == {"not-in-git"}
    world.git("rm", "-qf", "--cached", "hooks/hook.sh")
    world.write(".gitignore", "hooks/\n")
    assert faults(world.project, world.home) == {"not-in-git"}


def test_a_plugins_own_repository_is_checked(world):
    hooks = inline("Stop", "${CLAUDE_PLUGIN_ROOT}/a.sh")[".claude/settings.json"]
    put(world, {".claude-plugin/plugin.json": '{"name": "a"}', "hooks/hooks.json": hooks, "a.sh": "#!/bin/sh\n"})
    assert faults(world.project, world.home) == {"unquoted-path"}


def test_a_trusted_codex_hook_is_clean(world):
    put(world, inline("Stop", agent="codex"))
    [handler] = layers.active(json_simulator("codex").sources(Site.at(str(world.project), world.env)))
    state = f'[hooks.state."{trust_key(handler)}"]\ntrusted_hash = "{trust_hash(handler)}"\n'
    put(world, {"~/.codex/config.toml": state})
    assert world.rows("doctor") == []


@pytest.mark.parametrize("args", [(), ("--shared",), ("--user",)], ids=str)
def test_what_init_writes_is_clean(world, args):
    world.init("", *args)
    assert doctor(world) == []


def test_faults_of_hooklines_own_installation(world):
    world.init()
    world.write("hookline.toml", "[guard]\nblock = ['a']\n")
    assert codes(doctor(world)) == {"hookline-untrusted"}
    world.write("hookline.toml", "[guard\n")
    os.remove(world.places.launcher)
    os.remove(world.project / ".claude/settings.local.json")
    assert codes(doctor(world)) == {"hookline-config", "hookline-launcher", "hookline-unwired"}


def test_run_needs_consent(world):
    put(world, inline("Stop", f'touch "{world.base}/ran"'))
    done = world.hookline("doctor", "--run", check=False)
    assert "touch" in done.stdout and "--yes" in done.stderr and done.returncode
    assert not (world.base / "ran").exists()


def test_run_leaves_the_project_and_home_alone_and_times_each_event(world):
    put(world, script(BASH, "sh", "touch ~/mark mark\n" + GUARD))
    put(
        world,
        {
            "~/.claude/hooks/a.sh": "#!/bin/sh\n",
            "~/.claude/settings.json": inline("Stop", "~/.claude/hooks/a.sh")[".claude/settings.json"],
        },
    )
    rows = world.rows("doctor", "--run", "--yes")
    assert {row["event"] for row in rows if row["ms"] > 0} == {"PreToolUse", "Stop"}
    assert not [*world.base.rglob("mark"), *world.tmp.iterdir()]
    assert world.git("worktree", "list").count("\n") == 0


def test_run_finds_where_an_outcome_changes(world):
    put(world, {"guard": f"#!/bin/sh\n{GUARD}", "~/tools/checker": f"#!/bin/sh\n{GUARD}"})
    env = {"PATH": f"{world.home}/tools:{world.env['PATH']}"}
    reader = f"'{sys.executable}' -c 'import json, sys; json.load(sys.stdin)'"
    scenes = {
        "./guard": "in a subdirectory",
        "$CLAUDE_PROJECT_DIR/guard": "in a path with a space",
        "checker": "with a bare PATH",
        reader: "in a cp932 locale",
        'test -d "$(git rev-parse --show-toplevel)/.git"': "in a worktree",
    }
    put(world, settings({"PreToolUse": [group(command, "Bash") for command in scenes]}))
    found = [row for row in doctor(world, "--run", "--yes", env=env) if row["code"] == "outcome-changes"]
    lines = sorted({row["line"] for row in found})
    for line, scene in zip(lines, scenes.values(), strict=True):
        assert any(scene in row["message"] for row in found if row["line"] == line)


def test_run_finds_what_the_text_hides(world):
    """Each hook is behind an eval, into which only a run can see."""
    hidden = {
        "Stop": 'test -z "$(git status --porcelain)" || { echo Commit >&2; exit 2; }',
        "UserPromptSubmit": "sleep 5",
        "PreToolUse": """echo '{"decision": "approve"}'""",
    }
    limits = {"UserPromptSubmit": {"timeout": 0.3}}
    hooks = {on: [group(f'eval "${on}"', **limits.get(on, {}))] for on in hidden}
    put(world, settings(hooks, env=hidden))
    assert doctor(world) == []
    assert codes(doctor(world, "--run", "--yes")) == {
        "stop-blames-session",
        "stop-loop",
        "hook-timeout",
        "default-allow",
    }


def contents(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def test_run_leads_every_road_to_the_copy(world):
    plugin = f"{world.home}/.claude/plugins/cache/m/p/1"
    commands = [
        'cd "$CLAUDE_PROJECT_DIR" && rm -rf node_modules/*',
        f'date >> "{world.home}/log"',
        "date >> " + f"{world.project}/log".replace(" ", "\\ "),
        'date >> "$LOG"',
        '"$CLAUDE_PROJECT_DIR"/full.sh',
        '"$CLAUDE_PROJECT_DIR"/.venv/bin/pip',
        f'"{world.home}/.claude/hooks/beside.sh"',
    ]
    writer = '#!/bin/sh\ndate >> "<project>/log"\n'
    put(world, settings({"SessionStart": list(map(group, commands))}, env={"LOG": f"{world.project}/log"}))
    put(
        world,
        {
            ".gitignore": "node_modules\n.venv\n",
            "node_modules/a/index.js": "1",
            "full.sh": writer,
            ".venv/bin/pip": writer,
            "~/.claude/hooks/beside.sh": '#!/bin/sh\ndate >> "$(dirname "$0")/log"\n',
            "~/.claude/settings.json": '{"enabledPlugins": {"p@m": true}}',
            "~/.claude/plugins/installed_plugins.json": json.dumps({"plugins": {"p@m": [{"installPath": plugin}]}}),
            "~/.claude/plugins/cache/m/p/1/hooks/hooks.json": json.dumps(
                {"hooks": {"SessionStart": [group('date >> "$CLAUDE_PLUGIN_ROOT/log"')]}}
            ),
        },
    )
    before = contents(world.project, world.home)
    assert codes(doctor(world, "--run", "--yes")) <= {"machine-path"}
    assert contents(world.project, world.home) == before


def test_run_brings_along_what_a_hook_needs(world):
    commands = ['"$CLAUDE_PROJECT_DIR"/.claude/hooks/a.sh', "sh ~/.claude/scripts/main.sh", "~/opt/tool"]
    put(world, settings({"SessionStart": list(map(group, commands))}))
    put(
        world,
        {
            "shared/a.sh": "#!/bin/sh\n",
            "~/.claude/scripts/main.sh": 'eval ". ~/.claude/scripts/lib.sh"\n',
            "~/.claude/scripts/lib.sh": "",
            "~/opt/tool": "#!/bin/sh\nexit 0\n\0",
        },
    )
    (world.project / ".claude/hooks").symlink_to("../shared")
    assert doctor(world, "--run", "--yes") == []


@pytest.mark.parametrize(
    ("command", "mended"),
    [
        ('run="sh $CLAUDE_PROJECT_DIR/a.sh"; $run', None),
        ("notes=$CLAUDE_PROJECT_DIR/*.md; cat $notes", None),
        ("echo a.sh; sh a.sh", None),
        ("[ -f a.sh ] && sh ./a.sh 確認", '[ -f "$CLAUDE_PROJECT_DIR"/a.sh ] && sh "$CLAUDE_PROJECT_DIR"/a.sh 確認'),
    ],
)
def test_fix_mends_a_command_wholly_or_not_at_all(world, command, mended):
    put(world, inline("UserPromptSubmit", command) | {"a.sh": "true\n"})
    found = doctor(world)
    assert {row["fixable"] for row in found} == {bool(mended)}
    doctor(world, "--fix")
    name = ".claude/settings.json"
    assert (world.project / name).read_text() == inline("UserPromptSubmit", mended or command)[name]


def test_fix_does_not_cut_a_test_run_short_or_change_a_read_only_file(world):
    put(world, inline("Stop", "make test", timeout=3000) | inline("Stop", agent="codex", timeout=5000))
    (world.project / ".codex/hooks.json").chmod(0o444)
    before = contents(world.project)
    assert [row["fixable"] for row in doctor(world, "--fix") if row["code"] == "timeout-in-ms"] == [False, False]
    assert contents(world.project) == before
