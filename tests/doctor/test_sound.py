"""Whole hooks as people write them. None has a fault, and one small change gives each a particular one."""

import pytest

from tests.doctor.setups import faults, findings, script, write

BRANCH_GUARD = r"""
set -euo pipefail
IFS=$'\n\t'
readonly PROTECTED=(main master)
log() { printf '%s %s\n' "$(date +%FT%T)" "$*" >> "${XDG_STATE_HOME:-$HOME/.local/state}/guard.log"; }
deny() {
  local reason="$1"
  jq -n --arg r "$reason" '{
    hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: $r}
  }'
  exit 0
}
if ! command -v jq >/dev/null 2>&1; then
  echo "guard: jq is required" >&2
  exit 2
fi
payload="$(cat)"
tool=$(jq -r '.tool_name // empty' <<<"$payload")
[[ "$tool" == "Bash" ]] || exit 0
cmd=$(printf '%s' "$payload" | jq -r '.tool_input | .command // ""')
dir=$(jq -r '.cwd' <<<"$payload")
[ -z "$cmd" ] && exit 0
if printf '%s\n' "$cmd" | grep -Eq '(^|[;&|]\s*)git\s+(commit|push)\b'; then
  branch=$(git -C "$dir" symbolic-ref --short HEAD 2>/dev/null || true)
  for name in "${PROTECTED[@]}"; do
    if [[ "$branch" == "$name" ]]; then
      log "denied on $branch"
      deny "$branch へ直接コミットしないでください"
    fi
  done
fi
exit 0
"""
FORMATTER = r"""
set -u
file=$(jq -r '.tool_input.file_path // .tool_response.filePath // empty')
[ -n "$file" ] && [ -f "$file" ] || exit 0
case "$file" in
  */node_modules/*|*/vendor/*) exit 0 ;;
  *.py) command -v ruff >/dev/null && ruff format -q "$file" ;;
  *.go) gofmt -w "$file" || echo "gofmt failed on $file" >&2 ;;
  *.ts|*.tsx|*.json)
    if [ -x "$CLAUDE_PROJECT_DIR/node_modules/.bin/prettier" ]; then
      "$CLAUDE_PROJECT_DIR/node_modules/.bin/prettier" --write "$file" >/dev/null
      echo "Formatted $file"
    fi ;;
esac
exit 0
"""
LINTER = r"""
file=$(jq -r .tool_input.file_path)
[[ $file =~ \.sh$ ]] || exit 0
report=$(shellcheck "$file" 2>&1)
status=$?
if [ $status -ne 0 ]; then
  {
    echo "shellcheck found problems:"
    echo "$report" | head -40
  } >&2
  exit 2
fi
"""
LEDGER_GATE = r"""
input=$(cat)
session=$(echo "$input" | jq -r .session_id)
if [ "$(echo "$input" | jq -r '.stop_hook_active // false')" = "true" ]; then exit 0; fi
ledger="${TMPDIR:-/tmp}/edits-$session"
[ -s "$ledger" ] || exit 0
cd "$(echo "$input" | jq -r .cwd)" || exit 0
if ! output=$(pytest -q 2>&1); then
  cat <<EOF >&2
The tests fail:
$(echo "$output" | tail -20)
EOF
  exit 2
fi
rm -f "$ledger"
"""
CONTEXT = r"""
branch=$(git branch --show-current 2>/dev/null)
echo "## Repository"
echo "Branch: ${branch:-detached}"
git log --oneline -5 2>/dev/null
if [ -n "${CLAUDE_ENV_FILE:-}" ] && ! grep -qs NODE_ENV "$CLAUDE_ENV_FILE"; then
  echo 'export NODE_ENV=development' >> "$CLAUDE_ENV_FILE"
fi
"""
NOTIFIER = r"""
message=$(jq -r '.message // "Claude needs you"')
if [[ "$OSTYPE" == darwin* ]]; then
  osascript -e 'on run argv' -e 'display notification (item 1 of argv)' -e 'end run' "$message"
else
  notify-send "Claude Code" "$message" >/dev/null 2>&1 &
fi
"""
PATH_GUARD = '''
from pathlib import Path
from fnmatch import fnmatch

PROTECTED = [".env", "*.pem", "migrations/*"]


def read_payload() -> dict:
    try:
        return json.loads(sys.stdin.buffer.read().decode("utf-8"))
    except json.JSONDecodeError as error:
        print(f"Error: invalid JSON input: {error}", file=sys.stderr)
        sys.exit(1)


def respond(decision: str, reason: str) -> None:
    """Print the verdict."""
    output = {"hookSpecificOutput": {"hookEventName": "PreToolUse"}}
    output["hookSpecificOutput"]["permissionDecision"] = decision
    output["hookSpecificOutput"]["permissionDecisionReason"] = reason
    json.dump(output, sys.stdout)


def main() -> int:
    payload = read_payload()
    tool_input = payload.get("tool_input") or {}
    target = tool_input.get("file_path") or tool_input.get("notebook_path")
    if not target:
        return 0
    relative = os.path.relpath(target, payload["cwd"])
    for pattern in PROTECTED:
        if fnmatch(relative, pattern) or Path(target).name == pattern:
            respond("deny", f"{relative} は保護されています")
            return 0
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
'''
VALIDATOR = r"""
RULES = [(r"^grep\b", "Use rg instead of grep"), (r"\bsudo\b", "No sudo")]

def validate(command):
    issues = []
    for pattern, message in RULES:
        if re.search(pattern, command):
            issues.append(message)
    return issues

try:
    data = json.load(sys.stdin)
except Exception:
    sys.exit(0)
if data.get("tool_name", "") not in ("Bash", "PowerShell"):
    sys.exit(0)
issues = validate(data.get("tool_input", {}).get("command", ""))
if issues:
    for message in issues:
        print(f"• {message}", file=sys.stderr)
    sys.exit(2)
"""
COUNTING_GATE = """
import tempfile
from pathlib import Path

event = json.load(sys.stdin)
counter = Path(tempfile.gettempdir()) / f"stops-{event['session_id']}"
count = int(counter.read_text()) if counter.exists() else 0
if count >= 3:
    sys.exit(0)
done = subprocess.run(["pytest", "-q"], cwd=event["cwd"], capture_output=True, text=True)
if done.returncode != 0:
    counter.write_text(str(count + 1))
    print(json.dumps({"decision": "block", "reason": done.stdout[-2000:]}))
"""
LOGGER = """
import datetime
from pathlib import Path

data = json.load(sys.stdin)
entry = {"at": datetime.datetime.now().isoformat(), "tool": data.get("tool_name"), "session": data.get("session_id")}
folder = Path.home() / ".claude" / "logs"
folder.mkdir(parents=True, exist_ok=True)
with (folder / "tools.jsonl").open("a", encoding="utf-8") as log:
    log.write(json.dumps(entry) + "\\n")
"""
PATCH_GUARD = r"""
data = json.load(sys.stdin)
given = data["tool_input"]
paths = [given["file_path"]] if "file_path" in given else re.findall(r"File: (.*)", given.get("command", ""))
if any(path.endswith(".lock") for path in paths):
    sys.stderr.write("Lock files are generated.\n")
    sys.exit(2)
"""
NODE_GUARD = r"""
'use strict';
const path = require('node:path');
const PATTERNS = [/rm\s+-[a-z]*r/, /["']sudo/]; // don't run these

function deny(reason) {
  process.stdout.write(JSON.stringify({
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason },
  }));
  process.exit(0);
}

let raw = '';
process.stdin.setEncoding('utf8');
process.stdin.on('data', (chunk) => { raw += chunk; });
process.stdin.on('end', () => {
  let input;
  try {
    input = JSON.parse(raw);
  } catch (error) {
    console.error(`could not parse the input: ${error.message}`);
    process.exit(1);
  }
  const { tool_name: tool, tool_input: given = {} } = input;
  if (tool !== 'Bash') return;
  const command = given.command ?? '';
  for (const pattern of PATTERNS) {
    if (pattern.test(command)) deny(`Blocked: ${command}`);
  }
});
"""
NODE_GATE = """
const { spawnSync } = require('child_process')

async function readInput() {
  const chunks = []
  for await (const chunk of process.stdin) chunks.push(chunk)
  return JSON.parse(Buffer.concat(chunks).toString('utf8'))
}

async function main() {
  const input = await readInput()
  if (input.stop_hook_active) process.exit(0)
  const result = spawnSync('npm', ['test'], { cwd: input.cwd, encoding: 'utf8' })
  if (result.status !== 0) {
    console.log(JSON.stringify({ decision: 'block', reason: 'The tests fail: ' + result.stdout }))
  }
}

main().catch(() => process.exit(0))
"""
BASH, AFTER = "PreToolUse Bash", "PostToolUse Edit|MultiEdit|Write"
# The agent, the event, the language and the hook. Then a change, and the fault that it brings.
HOOKS = [
    ("claude", BASH, "sh", BRANCH_GUARD, 'hookEventName: "PreToolUse", ', "", "output-rejected"),
    ("claude", BASH, "sh", BRANCH_GUARD, '-C "$dir"', '-C "$CLAUDE_PROJECT_DIR"', "wrong-tree"),
    ("codex", BASH, "sh", BRANCH_GUARD, '"deny"', '"ask"', "output-rejected"),
    ("claude", BASH, "sh", BRANCH_GUARD, "| .command", "| .cmd", "unknown-field"),
    ("claude", AFTER, "sh", FORMATTER, 'gofmt -w "$file"', "gofmt -w $file", "unquoted-path"),
    ("claude", AFTER, "sh", LINTER, "exit 2", "exit 1", "exit-1"),
    ("claude", AFTER, "sh", LINTER, "} >&2", "}", "block-without-reason"),
    ("claude", AFTER, "sh", LINTER, "exit 2", "exit 0", "unheard"),
    ("claude", "Stop", "sh", LEDGER_GATE, "<<EOF >&2", "<<EOF", "block-without-reason"),
    ("codex", "Stop", "sh", LEDGER_GATE, "stop_hook_active", "stopHookActive", "unknown-field"),
    ("claude", "SessionStart", "sh", CONTEXT, '&& ! grep -qs NODE_ENV "$CLAUDE_ENV_FILE"', "", "env-file"),
    ("claude", "Notification", "sh", NOTIFIER, ">/dev/null 2>&1 &", "&", "holds-output"),
    ("claude", "PreToolUse Edit|Write|NotebookEdit", "py", PATH_GUARD, '"deny"', '"block"', "output-rejected"),
    ("claude", BASH, "py", VALIDATOR, "exit(2)", "exit(1)", "exit-1"),
    ("claude", BASH, "py", VALIDATOR, "exit(2)", "exit(0)", "unheard"),
    ("codex", BASH, "py", VALIDATOR, ", file=sys.stderr", "", "block-without-reason"),
    ("claude", "Stop", "py", COUNTING_GATE, 'event["cwd"]', 'os.environ["CLAUDE_PROJECT_DIR"]', "wrong-tree"),
    ("codex", "Stop", "py", COUNTING_GATE, "capture_output=True, ", "", "output-mixed"),
    ("claude", "PostToolUse *", "py", LOGGER, '"tool_name"', '"tool_result"', "unknown-field"),
    ("codex", "PreToolUse apply_patch", "py", PATCH_GUARD, '"command"', '"patch"', "unknown-field"),
    ("claude", BASH, "js", NODE_GUARD, "hookEventName: 'PreToolUse',", "", "output-rejected"),
    ("claude", BASH, "js", NODE_GUARD, "given.command", "given.cmd", "unknown-field"),
    (
        "claude",
        BASH,
        "js",
        NODE_GUARD,
        "  const command",
        "  console.log('checking');\n  const command",
        "output-mixed",
    ),
    ("claude", "Stop", "js", NODE_GATE, "if (input.stop_hook_active) process.exit(0)", "", "stop-loop"),
    ("claude", "Stop", "js", NODE_GATE, "input.cwd", "process.env.CLAUDE_PROJECT_DIR", "wrong-tree"),
]


@pytest.mark.parametrize(("agent", "on", "kind", "text", "old", "new", "code"), HOOKS, ids=[row[-1] for row in HOOKS])
def test_a_sound_hook_is_clean_until_it_is_spoilt(tmp_path, agent, on, kind, text, old, new, code):
    project, home = tmp_path / "project", tmp_path / "home"
    write(project, home, script(on, kind, text, agent))
    alarms = [each[:5] for each in findings(project, home) if each.severity != "note"]
    assert not alarms, alarms
    assert old in text
    write(project, home, script(on, kind, text.replace(old, new), agent))
    assert code in faults(project, home)
