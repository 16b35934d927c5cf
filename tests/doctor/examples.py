"""For each code, faulty set-ups, each beside a sound twin."""

import json

from tests.doctor.setups import group, inline, script, settings

TWINS = []
BASH, EDIT, AFTER = "PreToolUse Bash", "PreToolUse Edit|Write", "PostToolUse Edit|Write"
SETTINGS = ".claude/settings.json"
LOAD = "data = json.load(sys.stdin)\n"
JS = "const data = JSON.parse(require('fs').readFileSync(0, 'utf8'));\n"
COMMAND = "cmd=$(jq -r .tool_input.command)\n"
FILE = "f=$(jq -r .tool_input.file_path)\n"
ONCE = '[ "$(jq -r .stop_hook_active)" = true ] && exit 0\n'
GUARD = COMMAND + 'if [[ $cmd == *sudo* ]]; then echo "No sudo" >&2; exit 2; fi\n'
PY_GUARD = (
    LOAD + 'if "sudo" in data["tool_input"]["command"]:\n    print("No sudo", file=sys.stderr)\n    sys.exit(2)\n'
)
DENY = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No"}


def twin(code, faulty, sound):
    TWINS.append((code, faulty, sound))


def mended(code, faulty, old, new):
    """The twin differs in one piece of text."""
    assert any(old in text for text in faulty.values()), old
    twin(code, faulty, {name: text.replace(old, new) for name, text in faulty.items()})


def on_sudo(output):
    return f"{COMMAND}if [[ $cmd == *sudo* ]]; then\n  echo '{json.dumps(output)}'\nfi\n"


def own(**fields):
    return {"hookSpecificOutput": DENY | fields}


# Settings files
mended("invalid-file", {SETTINGS: '{"hooks": {"Stop": [],}}'}, "],}", "]}")
mended("invalid-file", {".codex/config.toml": "[[hooks.Stop]\nhooks = []"}, "Stop]", "Stop]]")
twin("invalid-setting", settings({}, "codex", **{"$schema": "x"}), settings({}, **{"$schema": "x"}))
twin("invalid-setting", settings({}, permissions={"allow": "Bash"}), settings({}, permissions={"allow": ["Bash"]}))
twin("invalid-entry", settings({"Stop": group()["hooks"]}), inline("Stop"))
twin("invalid-entry", settings({"PreToolUse": [group(matcher=["Bash"])]}), inline(BASH))
twin("invalid-entry", inline(BASH, timeout="30"), inline(BASH, timeout=30))
twin("invalid-entry", inline(BASH, agent="codex", timeout=2.5), inline(BASH, timeout=2.5))
mended("duplicate-key", {SETTINGS: '{"hooks": {"Stop": [], "Stop":[]}}'}, '"Stop":[', '"Setup":[')
twin("unknown-event", inline("preToolUse"), inline("PreToolUse"))
twin("unknown-event", inline("Notification", agent="codex"), inline("Notification"))
twin("misplaced-hooks", {"~/.claude.json": inline("Stop")[SETTINGS]}, {"~/.claude.json": '{"projects": {}}'})
twin("misplaced-hooks", {".claude/hooks.json": inline("Stop")[SETTINGS]}, inline("Stop"))
twin("misplaced-hooks", {SETTINGS: json.dumps({"Stop": [group()]})}, inline("Stop"))
mended("hooks-off", inline("Stop") | {".claude/settings.local.json": '{"disableAllHooks":true}'}, ":true", ":false")
mended(
    "hooks-off", inline("Stop", agent="codex") | {"~/.codex/config.toml": "[features]\nhooks=false"}, "=false", "=true"
)
STATE = '[hooks.state."<project>/.codex/hooks.json:stop:0:0"]\ntrusted_hash = "sha256:00"\n'
twin("codex-untrusted", inline("Stop", agent="codex") | {"~/.codex/config.toml": STATE}, inline("Stop", agent="codex"))

# Matchers and options
for wrong, right in {
    "bash": "Bash",
    "Bash(git push:*)": "Bash",
    "Edit(*.py)|Write(*.py)": "Edit|MultiEdit|Write",
    "*.py": "Edit, Write",
    "Edit Write": "^(Edit|Write)$",
    "Edit|write": "Notebook.*",
    "mcp__db": "mcp__db__.*",
    r".*\.ts$": "Task",
    "(?i)bash": "mcp__db__query",
}.items():
    twin("matcher-never", inline(f"PreToolUse {wrong}"), inline(f"PreToolUse {right}"))
twin("matcher-never", inline("PreToolUse exec_command", agent="codex"), inline(EDIT, agent="codex"))
twin("matcher-never", inline("PreToolUse Read|Grep", agent="codex"), inline("PreToolUse Bash|shell", agent="codex"))
twin("matcher-never", inline("PreToolUse Bash,Edit", agent="codex"), inline("PreToolUse Bash,Edit"))
twin("matcher-never", inline("SessionStart start"), inline("SessionStart startup|resume"))
twin("matcher-never", inline("Notification permission"), inline("Notification permission_prompt"))
twin("matcher-never", inline("FileChanged *.env"), inline("FileChanged .env|.envrc"))
twin("matcher-too-wide", inline('PreToolUse tool == "Edit" || tool == "Write"'), inline("PreToolUse .*"))
twin("matcher-ignored", inline("UserPromptSubmit deploy"), inline("UserPromptSubmit *"))
twin("if-never", inline("Stop", **{"if": "Bash(git *)"}), inline(BASH, **{"if": "Bash(git *)"}))
twin("if-never", inline(BASH, **{"if": "Bash(git *)|Bash(gh *)"}), inline(BASH, **{"if": "Bash(gh:*)"}))
twin("if-never", inline(AFTER, **{"if": "Edit(*.py)"}), inline("PostToolUse Edit", **{"if": "Edit(*.py)"}))
RULE = {"if": "Bash(sudo *)"}
twin("if-as-guard", inline(BASH, "echo No >&2; exit 2", **RULE), script(BASH, "sh", GUARD, **RULE))
twin("option-ignored", inline("SessionStart", once=True), inline("SessionStart", description="Greets"))
twin("option-ignored", inline(BASH, agent="codex", **RULE), inline(BASH, **RULE))
twin("option-ignored", inline("Stop", onFailure="block"), inline(BASH, onFailure="block"))
twin("option-ignored", inline(BASH, timout=5), inline(BASH, timeout=5))
HTTP = {"type": "http", "url": "http://localhost:8080/hook"}
twin("handler-never-runs", inline("SessionStart", **HTTP), inline("Stop", **HTTP))
ASK = {"type": "prompt", "prompt": "Is it done?"}
twin("handler-never-runs", inline("Stop", agent="codex", **ASK), inline("Stop", **ASK))
TOKEN = HTTP | {"headers": {"Authorization": "Bearer $TOKEN"}}
twin("http-handler", inline("Stop", **TOKEN), inline("Stop", **TOKEN, allowedEnvVars=["TOKEN"]))
twin("timeout-in-ms", inline(BASH, timeout=5000), inline("Stop", timeout=1800))
twin("timeout-too-short", inline("SessionEnd", "sleep 3"), inline("SessionEnd", "sleep 3", timeout=10))
twin("timeout-too-short", inline("SessionEnd", "git push"), inline("SessionEnd", "git push >/dev/null 2>&1 &"))
twin("timeout-too-short", inline("SessionEnd", agent="codex", timeout=30), inline("SessionEnd", timeout=30))
twin("duplicate-handler", settings({"Stop": [group()] * 2}, "codex"), settings({"Stop": [group()] * 2}))

# Starting the hook
SH, PY = script(BASH, "sh", GUARD), script(BASH, "py", PY_GUARD)
PATH = "hooks/hook.sh"
twin("relative-path", PY | inline(BASH, "python3 hooks/hook.py"), PY)
twin("relative-path", SH | inline(BASH, f"./{PATH}"), SH | inline(BASH, f'cd "$CLAUDE_PROJECT_DIR" && ./{PATH}'))
twin("relative-path", {PATH: SH[PATH]} | inline(BASH, PATH, "codex"), script(BASH, "sh", GUARD, "codex"))
mended(
    "relative-path",
    script(BASH, "sh", "source hooks/lib.sh") | {"hooks/lib.sh": GUARD},
    "source hooks",
    'source "$(dirname "$0")"',
)
RULES = script(BASH, "py", 'rules = open("hooks/rules.txt").read()') | {"hooks/rules.txt": ""}
mended("relative-path", RULES, '"hooks/rules.txt"', 'os.path.join(os.path.dirname(__file__), "rules.txt")')
twin(
    "unquoted-path",
    SH | inline(BASH, f"$CLAUDE_PROJECT_DIR/{PATH}"),
    SH | inline(BASH, f'"${{CLAUDE_PROJECT_DIR}}/{PATH}"'),
)
mended("unquoted-path", script(AFTER, "sh", f"{FILE}black $f"), "$f", '"$f"')
HOMELY = {"~/hook.sh": SH[PATH]}
twin("not-expanded", HOMELY | inline(BASH, '"~/hook.sh"'), HOMELY | inline(BASH, "~/hook.sh"))
twin(
    "not-expanded",
    SH | inline(BASH, "bash", args=[f"$CLAUDE_PROJECT_DIR/{PATH}"]),
    SH | inline(BASH, "bash", args=[f"${{CLAUDE_PROJECT_DIR}}/{PATH}"]),
)
twin("windows-path", inline(BASH, r"C:\tools\guard.exe"), SH)
twin("machine-path", SH | inline(BASH, f"'<project>/{PATH}'"), SH)
twin("missing-script", {SETTINGS: PY[SETTINGS]}, PY)
twin("missing-script", inline("Stop", "~/x.sh"), inline("Stop", "if [ -x ~/x.sh ]; then ~/x.sh; fi"))
twin("missing-program", inline(BASH, "acme-guard"), inline("Notification", "osascript -e beep"))
mended("missing-program", SH | {PATH: "#!/opt/none/bash\n"}, "/opt/none", "/bin")
mended("missing-module", script(BASH, "py", "import acme_rules\n"), "acme_rules", "shlex")
mended("missing-module", script(BASH, "js", "const x = require('minimatch');"), "minimatch", "node:path")
twin(
    "not-executable",
    {SETTINGS: SH[SETTINGS], f"{PATH}-": SH[PATH]},
    {f"{PATH}-": SH[PATH]} | inline(BASH, f'bash "$CLAUDE_PROJECT_DIR/{PATH}"'),
)
mended("crlf", SH | {PATH: SH[PATH].replace("\n", "\r\n")}, "\r\n", "\n")
mended("bad-shebang", SH | {PATH: "\ufeff" + SH[PATH]}, "\ufeff", "")
mended("wrong-interpreter", PY | inline(BASH, 'bash "$CLAUDE_PROJECT_DIR/hooks/hook.py"'), "bash", "python3")
twin("bash-syntax", inline(BASH, GUARD, shell="bash"), inline(BASH, GUARD, "codex"))
twin("bash-syntax", SH | inline(BASH, f'sh "$CLAUDE_PROJECT_DIR/{PATH}"'), SH)
twin("bash-syntax", inline("Stop", "true &>/dev/null"), inline("Stop", "bash -c 'true &>/dev/null'"))
twin("syntax-error", script(BASH, "sh", GUARD.replace("; fi", "")), SH)
twin("syntax-error", script(BASH, "py", "<<<<<<< HEAD\n" + PY_GUARD), PY)
mended("undefined-name", script(BASH, "py", "shlex.split('a')\n"), "shlex.", "re.")

# Input
twin("unknown-variable", inline(AFTER, 'black "$CLAUDE_FILE_PATHS"'), inline(AFTER, f'{FILE}black "$f"'))
twin("unknown-variable", inline(AFTER, 'black "$FILE"'), inline("Stop", 'curl -s "$WEBHOOK_URL" >/dev/null'))
twin(
    "unknown-variable", script(AFTER, "sh", 'black "$1"'), script(AFTER, "sh", FILE + 'fmt() { black "$1"; }; fmt "$f"')
)
mended(
    "unknown-variable", script(BASH, "py", 'x = os.environ.get("CLAUDE_TOOL_INPUT", "")'), "TOOL_INPUT", "HOOK_DEBUG"
)
mended("unknown-variable", script(BASH, "js", "const x = process.env.TOOL_INPUT;"), "TOOL_INPUT", "HOME")
twin(
    "unknown-variable",
    {PATH: SH[PATH]} | inline(BASH, f'"$CLAUDE_PROJECT_DIR/{PATH}"', "codex"),
    script(BASH, "sh", GUARD, "codex"),
)
EXPORT = "echo 'export A=1' > \"$CLAUDE_ENV_FILE\""
twin("unknown-variable", inline(BASH, EXPORT), inline("SessionStart", EXPORT))
mended("unknown-field", inline("PostToolUse", "jq -r .tool_output >> ~/log"), "tool_output", "tool_name")
mended(
    "unknown-field", inline("PostToolUse Bash", "jq -r '.tool_response.exit_code // 0' >> ~/log"), "exit_code", "stdout"
)
mended("unknown-field", inline(AFTER, "jq -r '.tool_input.path' >> ~/log"), "'.tool", "'.tool_input.file_path // .tool")
mended("unknown-field", script("UserPromptSubmit", "py", LOAD + 'x = data.get("user_prompt", "")'), "user_", "")
mended("unknown-field", script(BASH, "js", JS + "const { toolInput } = data;"), "toolInput", "tool_input")
twin("unknown-field", inline(AFTER, f'{FILE}black "$f"', "codex"), inline(AFTER, f'{FILE}black "$f"'))
mended("never-true", script(BASH, "py", LOAD + 'if data["tool_name"] != "bash":\n    sys.exit(0)'), '"bash"', '"Bash"')
mended(
    "never-true",
    script(EDIT, "sh", FILE + 'case "$f" in migrations/*) echo No >&2; exit 2;; esac'),
    "in mig",
    "in */mig",
)
mended(
    "never-true",
    script("Stop", "py", LOAD + 'if data.get("stop_hook_active") == "true":\n    sys.exit(0)'),
    ' == "true"',
    "",
)
mended("never-true", script(BASH, "sh", 't=$(jq .tool_name)\n[ "$t" = Bash ] || exit 0'), "jq ", "jq -r ")
twin(
    "stdin-twice",
    script(BASH, "sh", "t=$(jq -r .tool_name)\n" + GUARD),
    script(BASH, "sh", 'in=$(cat)\nt=$(jq -r .tool_name <<<"$in")\nc=$(echo "$in" | jq -r .cwd)'),
)
twin("stdin-twice", script(BASH, "py", "raw = sys.stdin.read()\n" + PY_GUARD), PY)
twin(
    "stdin-twice",
    inline(BASH, "python3 - <<'EOF'\nimport json, sys\njson.load(sys.stdin)\nEOF"),
    inline(BASH, "python3 -c 'import json, sys; json.load(sys.stdin)'"),
)
twin("stdio-device", inline(BASH, "x=$(cat /dev/stdin)"), inline(BASH, "x=$(cat /dev/stdin)", "codex"))
twin("stdio-device", script(BASH, "sh", GUARD.replace(">&2", ">/dev/stderr")), SH)
mended("stdio-device", script(BASH, "js", JS.replace("(0", "('/dev/stdin'")), "'/dev/stdin'", "0")
twin("no-terminal", script(BASH, "sh", 'read -r -p "Sure? " answer </dev/tty'), SH)
ECHOED = 'in=$(cat); if echo "$in" | jq -r .tool_input.command | grep -q sudo; then echo No >&2; exit 2; fi'
twin("echo-spoils-json", inline(BASH, ECHOED), inline(BASH, ECHOED.replace('echo "', 'printf %s "')))
mended("encoding", script(BASH, "py", PY_GUARD.replace('"sudo"', '"本番"')), "sys.stdin", "sys.stdin.buffer")
twin(
    "transcript-lags",
    inline("Stop", 'tail -1 "$(jq -r .transcript_path)" >> ~/log'),
    inline("Stop", 'cp "$(jq -r .transcript_path)" ~/backup'),
)

# Replies
for faulty in (SH, PY):
    twin(
        "exit-1",
        {name: text.replace("exit 2", "exit 1").replace("exit(2", "exit(1") for name, text in faulty.items()},
        faulty,
    )
mended(
    "exit-1",
    script(
        BASH,
        "sh",
        'deny() { echo "Blocked: $1" >&2; exit 1; }\n' + COMMAND + 'grep -q sudo <<<"$cmd" && deny sudo\nexit 0',
    ),
    "exit 1",
    "exit 2",
)
mended(
    "exit-1",
    script(
        BASH, "js", JS + "if (/sudo/.test(data.tool_input.command)) {\n  console.error('No');\n  process.exit(1);\n}"
    ),
    "exit(1",
    "exit(2",
)
mended(
    "exit-1",
    script(
        BASH,
        "py",
        LOAD
        + 'def main():\n    if "sudo" in data["tool_input"]["command"]:\n        print("No", file=sys.stderr)\n'
        + "        return 1\n    return 0\nsys.exit(main())",
    ),
    "return 1",
    "return 2",
)
twin("exit-1", inline("Stop", "npm test"), inline("Stop", ONCE + "npm test >&2 || exit 2"))
twin("cannot-block", script(BASH, "sh", GUARD, **{"async": True}), SH)
twin(
    "cannot-block",
    SH | inline(BASH, f'"$CLAUDE_PROJECT_DIR/{PATH}" || true'),
    SH | inline(BASH, f'"$CLAUDE_PROJECT_DIR/{PATH}" || exit 2'),
)
twin("cannot-block", SH | inline(BASH, f'"$CLAUDE_PROJECT_DIR/{PATH}" 2>&1 | tail -5'), SH)
twin("cannot-block", script("PermissionRequest Bash", "sh", GUARD), SH)
twin(
    "cannot-block",
    script("PostToolUse Bash", "sh", GUARD.replace("No", "Blocked:")),
    script("PostToolUse Bash", "sh", GUARD),
)
twin("cannot-block", script(BASH, "sh", GUARD.replace("No", "Blocked:").replace("exit 2", "exit 0")), SH)
twin("cannot-block", script(BASH, "sh", on_sudo({"continue": False})), script(BASH, "sh", on_sudo(own())))
TRIED = "try:\n" + "".join(f"    {line}\n" for line in PY_GUARD.splitlines()) + "except:\n    pass\n"
mended("cannot-block", script(BASH, "py", TRIED), "except:", "except Exception:")
twin("always-blocks", inline(BASH, "echo No >&2; exit 2"), inline("PreToolUse WebFetch", "echo No >&2; exit 2"))
PARSER = script(BASH, "py", 'import argparse\np = argparse.ArgumentParser()\np.add_argument("--mode")\np.parse_args()')
mended("always-blocks", PARSER | inline(BASH, '"$CLAUDE_PROJECT_DIR/hooks/hook.py" --level 2'), "--level", "--mode")
twin("block-without-reason", script(BASH, "sh", GUARD.replace(" >&2", ""), "codex"), script(BASH, "sh", GUARD, "codex"))
twin("block-without-reason", script(BASH, "py", PY_GUARD.replace(", file=sys.stderr", "")), PY)
mended("block-without-reason", inline("Stop", ONCE + "npm test || exit 2"), "test ||", "test >&2 ||")
for wrong in (own(hookEventName="Stop"), own(permissionDecision="block"), own(updatedInput=None), {"decision": "deny"}):
    twin("output-rejected", script(BASH, "sh", on_sudo(wrong)), script(BASH, "sh", on_sudo(own())))
for theirs in (own(permissionDecision="ask"), own(rule=1)):
    twin("output-rejected", script(BASH, "sh", on_sudo(theirs), "codex"), script(BASH, "sh", on_sudo(theirs)))
BUILT = "jq -n --arg c \"$(git branch)\" '{hookSpecificOutput: {additionalContext: $c}}'"
mended("output-rejected", inline("SessionStart", BUILT), "{add", '{hookEventName: \\"SessionStart\\", add')
mended(
    "output-rejected",
    script("Stop", "py", 'print({"systemMessage": "Done", "decision": "approve"})'),
    '{"systemMessage": "Done", "decision": "approve"}',
    'json.dumps({"systemMessage": "Done"})',
)
twin("output-rejected", inline("Stop", "echo Done", "codex"), inline("Stop", "echo '{}'", "codex"))
twin("output-ignored", script(BASH, "sh", on_sudo({"permissionDecision": "deny"})), script(BASH, "sh", on_sudo(own())))
mended(
    "output-ignored",
    script(AFTER, "js", "console.log(JSON.stringify({ additionalContext: 'Hi' }));"),
    "additionalContext",
    "systemMessage",
)
mended("output-mixed", script(BASH, "sh", "echo Checking\n" + on_sudo(own())), "echo Checking", "")
BLOCK = 'echo \'{"decision": "block", "reason": "Tests fail"}\''
mended("output-mixed", script("Stop", "sh", f"{ONCE}if ! npm test; then {BLOCK}; fi"), "test;", "test >&2;")
PASTED = ONCE + 'out=$(npm test 2>&1) || echo "{\\"decision\\": \\"block\\", \\"reason\\": \\"$out\\"}"'
twin(
    "unescaped-json",
    script("Stop", "sh", PASTED),
    script("Stop", "sh", ONCE + 'out=$(npm test 2>&1) || jq -n --arg r "$out" \'{decision: "block", reason: $r}\''),
)
twin("unheard", inline(AFTER, "echo 'Run the tests'"), inline("UserPromptSubmit", "echo 'Run the tests'"))
mended(
    "unheard",
    script(AFTER, "sh", FILE + 'if ! mypy "$f" >&2; then echo "Types are failing" >&2; exit 0; fi'),
    "exit 0",
    "exit 2",
)
twin("unheard", inline("PreCompact", "echo 'Keep the plan'"), inline("SessionStart compact", "echo 'Keep the plan'"))
RULES_MD = inline("SessionStart", 'cat "$CLAUDE_PROJECT_DIR/RULES.md"')
twin("context-too-long", RULES_MD | {"RULES.md": "x" * 10_001}, RULES_MD | {"RULES.md": "あ" * 10_000})
ALLOW = f"echo '{json.dumps(own(permissionDecision='allow'))}'"
twin(
    "default-allow",
    script(BASH, "sh", GUARD + ALLOW),
    script(BASH, "sh", f'{COMMAND}[ "$cmd" = "git status" ] || exit 0\n{ALLOW}'),
)
twin(
    "default-allow",
    script(BASH, "py", PY_GUARD + 'print(json.dumps({"decision": "approve"}))'),
    script("PreToolUse Read|Grep", "sh", ALLOW),
)


def rewrite(**given):
    return f"echo '{json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', 'updatedInput': given}})}'"


twin("bad-rewrite", inline(BASH, rewrite(timeout=5)), inline(BASH, rewrite(command="ls")))
REWRITERS = [group(rewrite(command="ls"), "Bash"), group(rewrite(command="pwd"), "Bash")]
twin("rewrite-conflict", settings({"PreToolUse": REWRITERS}), settings({"PreToolUse": REWRITERS[:1]}))
twin("hides-result", script("PostToolUse Bash", "sh", GUARD, "codex"), script("PostToolUse Bash", "sh", GUARD))
TESTED = "grep -q sudo && { echo No >&2; exit 2; }"
twin("hook-fails", inline(BASH, TESTED, onFailure="block"), inline(BASH, f"{TESTED}; exit 0", onFailure="block"))
mended("does-nothing", script(BASH, "py", "def main():\n    pass\n#main()"), "#main", "main")

# Stops, sessions and trees
GATE = "npm test >&2 || exit 2"
twin("stop-loop", script("Stop", "sh", GATE), script("Stop", "sh", ONCE + GATE))
COUNTED = 'f="/tmp/stops-$(jq -r .session_id)"\nn=$(cat "$f" 2>/dev/null || echo 0)\n[ "$n" -ge 3 ] && exit 0\n'
COUNTED += 'echo $((n + 1)) > "$f"\n'
twin("stop-loop", script("Stop", "sh", BLOCK, "codex"), script("Stop", "sh", COUNTED + BLOCK, "codex"))
twin("stop-loop", script("Stop", "sh", "active=$(jq -r .stop_hook_active)\n" + GATE), script("Stop", "sh", ONCE + GATE))
twin("stop-loop", inline("Stop", agent="codex", onFailure="block"), inline(BASH, agent="codex", onFailure="block"))
DIRTY = 'if [ -n "$(git status --porcelain)" ]; then echo "Commit first" >&2; exit 2; fi'
twin("stop-blames-session", script("Stop", "sh", ONCE + DIRTY), inline("Stop", "git status --short >> ~/log"))
twin(
    "stop-blames-session",
    script("Stop", "sh", ONCE + DIRTY.replace("git status --porcelain", "find . -mmin -5")),
    script("Stop", "sh", ONCE + GATE),
)
BRANCH = 'in=$(cat)\n[ "$(git -C "$CLAUDE_PROJECT_DIR" branch --show-current)" != main ] || { echo No >&2; exit 2; }'
mended("wrong-tree", script(BASH, "sh", BRANCH), '-C "$CLAUDE_PROJECT_DIR"', '-C "$(jq -r .cwd <<<"$in")"')
mended("wrong-tree", script("Stop", "sh", f'{ONCE}cd "$CLAUDE_PROJECT_DIR"\n{GATE}'), 'cd "$CLAUDE_PROJECT_DIR"', "")
twin(
    "shared-state",
    script("Stop", "sh", COUNTED.replace("-$(jq -r .session_id)", "") + BLOCK),
    script("Stop", "sh", COUNTED + BLOCK),
)
twin(
    "worktree-hook",
    inline("WorktreeCreate", "cat >> ~/log"),
    inline("WorktreeCreate", 'd=~/trees/$(jq -r .name); git worktree add "$d" >&2 && echo "$d"'),
)
twin(
    "env-file",
    inline("SessionStart", EXPORT.replace(">", ">>")),
    inline("SessionStart startup", EXPORT.replace(">", ">>")),
)
twin("env-file", inline("SessionStart", "export NODE_ENV=test"), inline("SessionStart", EXPORT))
READER = [group('echo "$A" >> ~/log')]
twin(
    "env-file", settings({"SessionStart": [group(EXPORT)], "Stop": READER}), settings({"Stop": READER}, env={"A": "1"})
)
CHILD = "claude -p Summarise >> ~/log"
twin("recursion", inline("Stop", CHILD), inline("Stop", f'[ -n "$NESTED" ] || NESTED=1 {CHILD}'))

# Habits
PROTECT = FILE + 'case "$f" in *.env) echo No >&2; exit 2;; esac'
twin("guard-gap", script("PreToolUse Edit", "sh", PROTECT), script(EDIT, "sh", PROTECT))
mended(
    "guard-gap",
    script(EDIT, "sh", GUARD.replace(".tool_input.command", "'.tool_input.content'")),
    "content'",
    "content // .tool_input.new_string'",
)
twin("text-guard", script(BASH, "sh", GUARD.replace("*sudo*", '*"rm -rf"*')), SH)
twin("slow-hook", inline("PreToolUse", "npx -y some-guard"), inline(AFTER, f'{FILE}npx prettier --write "$f"'))
twin("slow-hook", inline(AFTER, GATE), inline("Stop", ONCE + GATE))
mended("fix-fights-agent", inline(AFTER, f'{FILE}ruff check --fix "$f"'), "check --fix", "format")
twin("holds-output", inline("SessionStart", "sleep 60 &"), inline("SessionStart", "nohup sleep 60 >/dev/null 2>&1 &"))
twin(
    "leaks-secrets",
    inline("PreToolUse", 'cat >> "$CLAUDE_PROJECT_DIR/hooks.log"'),
    inline("PreToolUse", "jq -r .tool_name >> ~/hooks.log"),
)
twin("leaks-secrets", inline("SessionStart", "env > ~/log"), inline("SessionStart", "date > ~/log"))
mended(
    "injection",
    script(AFTER, "py", LOAD + 'p = data["tool_input"]["file_path"]\nsubprocess.run(f"black {p}", shell=True)'),
    'f"black {p}", shell=True',
    '["black", p]',
)
twin(
    "unreviewed-code",
    inline("SessionStart", "curl -s https://example.com/x | sh"),
    inline("SessionStart", "curl -s https://example.com/x"),
)

MARK = [group('touch "/tmp/tested-$(jq -r .session_id)"', "Bash")]
NEEDS_MARK = [group('[ -f "/tmp/tested-$(jq -r .session_id)" ] || { echo "Test first" >&2; exit 2; }', "Bash")]
PER_SESSION = settings({"PostToolUse": MARK, "PreToolUse": NEEDS_MARK})
twin("shared-state", {SETTINGS: PER_SESSION[SETTINGS].replace("-$(jq -r .session_id)", "")}, PER_SESSION)
mended("exit-1", script("Stop", "sh", ONCE + "pytest >&2\nrc=$?\nexit $rc"), "exit $rc", "[ $rc = 0 ] || exit 2")
mended("output-ignored", script(BASH, "sh", on_sudo({"action": "block", "reason": "No"})), "action", "decision")
NOTES = 'cat "$CLAUDE_PROJECT_DIR/notes.md"'
twin("unheard", inline("PostCompact", NOTES), inline("SessionStart compact", NOTES))
TOLD = """echo '{"systemMessage": "Tests fail. Fix them before continuing."}'"""
mended("unheard", inline(AFTER, TOLD), " Fix them before continuing.", "")
twin(
    "env-file",
    inline("CwdChanged", 'direnv export bash > "$CLAUDE_ENV_FILE"'),
    inline("SessionStart", "export LC_ALL=C; echo Hi"),
)

PIPED = script("Stop", "sh", ONCE + "if ! npm test 2>&1 | tail -20 >&2; then exit 2; fi")
mended("status-lost", PIPED, "if !", "set -o pipefail; if !")
mended("status-lost", script("Stop", "sh", ONCE + "pytest | tail >&2\n[ $? = 0 ] || exit 2"), "$?", "${PIPESTATUS[0]}")
mended(
    "hook-fails", script(BASH, "sh", 'set -e\nhit=$(jq -r .tool_input.command | grep -c "su")'), '"su")', '"su" || :)'
)
CHOICE = LOAD + 'sys.exit(1 if "sudo" in data["tool_input"]["command"] else 0)'
twin("exit-1", script(BASH, "py", CHOICE), script(BASH, "py", PY_GUARD))
twin("exit-1", script(BASH, "py", LOAD + 'assert "sudo" not in data["tool_input"]["command"], "No sudo"'), PY)
THROWN = JS + "if (data.tool_input.command.includes('sudo')) { throw new Error('No'); }"
mended("exit-1", script(BASH, "js", THROWN), "throw new Error('No');", "console.error('No'); process.exit(2);")
DECIDED = f"{COMMAND}d=allow\n[[ $cmd == *sudo* ]] && d=deny\n" + ALLOW.replace("allow", "'$d'")
mended("default-allow", script(BASH, "sh", DECIDED), "d=allow", "d=ask")
SHOWN = FILE + 'out=$(ruff check "$f") || { echo "$out" >&2; exit 0; }'
mended("unheard", script(AFTER, "sh", SHOWN), "exit 0", "exit 2")
mended("invalid-file", inline(BASH, timeout=float("nan")), "NaN", "5")
WRAPPED = script(BASH, "py", LOAD + 'print(json.dumps({"hookSpecific": data["tool_input"]["command"]}))')
mended("output-ignored", WRAPPED, "hookSpecific", "hookSpecificOutput")

# A status or a reply that one branch chooses and a later line gives
SUDO = '"sudo" in data["tool_input"]["command"]'
REFUSE = 'print("Blocked", file=sys.stderr)'
MAIN = f"{LOAD}def main():\n    if {SUDO}:\n        {REFUSE}\n        return REJECT\n    return 0\n"
ENUM = "import enum\nclass Exit(enum.IntEnum):\n    REJECT = 1\n" + MAIN.replace("REJECT", "Exit.REJECT.value")
for saved in (
    ENUM + "raise SystemExit(main())",
    f"REJECT = 1\n{MAIN}status = main()\nsys.exit(status)",
    f"{LOAD}status = 0\nif {SUDO}:\n    {REFUSE}\n    status = 1\nsys.exit(status)",
    f"{LOAD}REJECT = 1\ndef main():\n    bad = {SUDO}\n    return REJECT if bad else 0\nsys.exit(main())",
):
    mended("exit-1", script(BASH, "py", saved), "= 1", "= 2")
SAVED = COMMAND + "rc=0\nif [[ $cmd == *sudo* ]]; then echo Blocked >&2; rc=1; fi\nexit $rc"
mended("exit-1", script(BASH, "sh", SAVED), "rc=1", "rc=2")
PAIR = f"""{LOAD}def judge():
    if {SUDO}:
        return "deny", "No sudo"
    return "allow", "Fine"
def reply(**fields):
    print(json.dumps({{"hookSpecificOutput": dict(hookEventName="PreToolUse", **fields)}}))
decision, why = judge()
reply(permissionDecision=decision, permissionDecisionReason=why)
"""
mended("default-allow", script(BASH, "py", PAIR), '"allow"', '"ask"')
for chosen in (
    f"def judge():\n    if {SUDO}:\n        return REPLY\n    return {{}}\nprint(json.dumps(judge()))",
    f"out = {{}}\nif {SUDO}:\n    out = REPLY\njson.dump(out, sys.stdout)",
):
    twin("output-ignored", *(script(BASH, "py", LOAD + chosen.replace("REPLY", str(each))) for each in (DENY, own())))
UNNAMED = {"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "No"}}
BUILT = f"{LOAD}out = {{}}\nif {SUDO}:\n    out = {UNNAMED}\nif out:\n    pass\n    print(json.dumps(out))"
mended(
    "output-rejected", script(BASH, "py", BUILT), "pass", 'out["hookSpecificOutput"]["hookEventName"] = "PreToolUse"'
)

# One script for several events
SERVES = LOAD + f'event = data["hook_event_name"]\ndef deny():\n    print(json.dumps({own()}))\n'
for dispatch in (
    'if event == "WHICH" and data["tool_input"]:\n    deny()\nelse:\n    print("Hello")',
    'if not event == "WHICH":\n    print("Hello")\nelse:\n    deny()',
    'match event:\n    case "WHICH":\n        deny()\n    case _:\n        print("Hello")',
):
    twin(
        "output-rejected",
        *(
            script("SessionStart", "py", SERVES + dispatch.replace("WHICH", on))
            for on in ("SessionStart", "PreToolUse")
        ),
    )

RAW = inline(BASH, "if grep -q 'rm -rf'; then echo No >&2; exit 2; fi")
mended("raw-search", RAW, "if grep", "if jq -r .tool_input.command | grep")
mended("unknown-field", inline("PostToolUse Bash", "jq -r .tool_response.stderr >> ~/log"), "stderr", "stdout")
mended("unknown-variable", script(BASH, "sh", GUARD.replace("$cmd", "$cmnd")), "cmnd", "cmd")
