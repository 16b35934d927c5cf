"""Hiding secrets in output, through the installed hook. Every secret here is made up."""

import base64
import json
import os
import random
import shlex
from pathlib import Path
from urllib.parse import quote

import pytest

from hookline import hiding
from hookline.hiding import output
from hookline.redact import shapes
from hookline.redact.tokens import find_tokens
from hookline.redact.values import secrets_in
from tests.guard.project import Judge
from tests.support.session import Session, rule

KEY = "made-up-Zq8vN2kLp0Xw7Rt5"
MARKER = "[hidden by hookline: $STRIPE_KEY]"
TOKEN = "ghp_" + "Ab3dE6gH9" * 4
LINES = [base64.b64encode(random.Random(number).randbytes(48)).decode() for number in range(3)] + ["Tail0fKey9w=="]
PEM = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *LINES, "-----END " + "PRIVATE KEY-----"])


@pytest.fixture
def project(world):
    world.commit({".gitignore": ".env*\n"})
    world.write(".env", f"PORT=8080\nSTRIPE_KEY={KEY}\n")
    return world


@pytest.fixture
def seen(project):
    """What the model reads of a text, in a fresh turn. It runs in this process."""

    def seen(text, config=""):
        context = Judge(project, config).context("claude", "PostToolUse.Bash", session=os.urandom(4).hex())
        return hiding.hidden(context, text)

    return seen


def after(world, printed, **options):
    reply = world.fire("claude", "PostToolUse.Bash", tool_response={"stdout": printed, "stderr": ""}, **options)
    return reply.specific.get("updatedToolOutput", {}).get("stdout")


@pytest.mark.parametrize(
    ("name", "value", "parts"),
    [
        ("DB_PASSWORD", "s3cret-pass", []),
        ("stripe_secret", "correcthorsebatterystaple", []),
        ("ANYTHING", TOKEN, []),
        ("PGPASS", "Kk81madeupPgx", []),
        ("SMTPPASS", "Kk81madeupPgx", []),
        ("SUPABASE_SERVICE_ROLE", "Sr9madeupMadeup123456", []),
        ("ADMIN_PASSWORD", "xkqjvbwmzrtp", []),
        ("PASS", "correct-horse-battery", []),
        ("BASIC_AUTH", "admin:sunshine42", []),
        ("MAPS_KEY", "madeUp9x/8y7z6w5v4u", []),
        ("MAPS_KEY", "key-0a1b2c3d4e5f", []),
        ("DATABASE_URL", "postgres://Zq8vN2kLp0:Zq8vN2kLp0@db/app", ["Zq8vN2kLp0"]),
        ("DATABASE_URL", "postgres://app:made-up-77@db/app", ["made-up-77"]),
        ("CACHE", "redis://:hunt3r@cache", []),
        ("STORAGE", "Name=app;AccountKey=made-up-9c1e77;Suffix=example", ["made-up-9c1e77"]),
        ("TLS_KEY", PEM, LINES),
        ("GCP", json.dumps({"project": "my-project-1", "private_key": PEM}), LINES),
    ],
)
def test_secret_values(name, value, parts):
    assert secrets_in(name, value) == [value, *parts]


@pytest.mark.parametrize(
    "setting",
    [
        *(
            "API_TOKEN=abc123",
            "DB_PASSWORD=postgres",
            "SECRET=development",
            "PASSWORD=password123",
            "TOKEN_TTL=86400000",
        ),
        *("API_KEY=your-api-key-here", "API_KEY=sk-xxxxxxxxxxxxxxxxxxxx", "API_KEY=<paste it>", "TOKEN=${OTHER_TOKEN}"),
        *(
            "SSH_KEY=/home/user/.ssh/id_ed25519",
            "TOKEN_URL=https://login.example/token",
            "SECRET_REGION=ap-northeast-1",
        ),
        *("DATABASE_URL=postgres://postgres:postgres@localhost/app", "DATABASE_URL=sqlite:///data/app.db"),
        *("SESSION_KEY=session_id", "SSH_KEY=id_ed25519", "S3_KEY=uploads/report.csv", "STORAGE_KEY=userSettings"),
        *("S3_KEY=exports/2024-01/売上.csv", "REDIS_KEY=shop:cart:v2", "SESSION_COOKIE=connect.sid"),
        *("DATABASE_URL=postgres://shop_app:shop_app@localhost/shop_app", "BYPASS=Kk81madeupPgx"),
        *("DB_PASSWORD=wordpress", "DB_PASSWORD=postgresql", "BUILD_SERVICE_ROLE=arn:aws:iam::123456789012:role/ci"),
        *("RELEASE=9f8a7b6c5d4e3f2a1b0c", "PWD=/srv/my-project-2", "SSH_AUTH_SOCK=/tmp/ssh-Zq8vN2/agent.41"),
    ],
)
def test_values_that_are_left_alone(setting):
    assert secrets_in(*setting.split("=", 1)) == []


@pytest.mark.parametrize(
    "text",
    [
        f"STRIPE_KEY = {KEY}  # 本番",
        f"\ufeffexport STRIPE_KEY='{KEY}'\r\nPORT=1\r\n",
        f'STRIPE_KEY="{KEY}" # live',
        f"# STRIPE_KEY={KEY}",
        f'BROKEN="never closed\nSTRIPE_KEY={KEY}\nOTHER="x"',
    ],
)
def test_env_files_as_people_write_them(project, seen, text):
    project.write(".env", text)
    assert seen(f"キーは{KEY}です") == f"キーは{MARKER}です"


@pytest.mark.parametrize("form", [str, repr, json.dumps, shlex.quote, lambda value: quote(value, safe="")])
def test_escaped_forms(project, seen, form):
    value = 'p@ss/"w0rd"\'s\\合言葉'
    project.write(".env", "DB_PASSWORD=" + json.dumps(value, ensure_ascii=False))
    assert seen(form(value)).strip("\"'") == "[hidden by hookline: $DB_PASSWORD]"


def test_a_password_in_a_url(project, seen):
    project.write(".env", "DATABASE_URL=postgres://app:made%40up-77@db/app\n")
    whole, part = "[hidden by hookline: $DATABASE_URL]", "[hidden by hookline: part of $DATABASE_URL]"
    assert seen("postgres://app:made%40up-77@db/app, password made@up-77") == f"{whole}, password {part}"


def test_values_that_overlap_leave_nothing(project, seen):
    project.write(".env", "A_TOKEN=made-up-1234\nB_TOKEN=made-up-1234-5678\nC_TOKEN=5678-and-more\n")
    assert seen("made-up-1234-5678-and-more made-up-1234") == (
        "[hidden by hookline: $B_TOKEN] [hidden by hookline: $A_TOKEN]"
    )


@pytest.mark.parametrize("source", [".env", "certs/server.key", None])
def test_a_key_of_many_lines(project, seen, source):
    texts = [PEM, json.dumps(PEM), PEM.replace("\n", "\r\n    "), "\n".join(PEM.split("\n")[:3])]
    if source:
        project.write(source, f'TLS_KEY="{PEM}"\n' if source == ".env" else PEM)
        texts.append("\n".join(f"key.txt:{number}:{line}" for number, line in enumerate(LINES)))
    for text in texts:
        assert [line for line in LINES if line[1:] in seen(text)] == []


def test_the_projects_other_secret_files(project, seen):
    project.write("packages/web/.env.local", "WEB_TOKEN=made-up-web-1\n")
    project.write("config/master.key", "0123456789abcdef0123456789abcdee\n")
    project.write("config/prod/db.yml", "host: db.internal.example\npassword: made-up-db-2\n")
    project.write(".envrc", "export RC_TOKEN=made-up-rc-3\n")
    project.write(".env.example", "WEB_TOKEN=sample-value-4\n")
    text = "made-up-web-1 0123456789abcdef0123456789abcdee made-up-db-2 made-up-rc-3 db.internal.example sample-value-4"
    assert seen(text, '[guard]\nsecrets = ["config/prod/**"]').replace("hidden by hookline: ", "") == (
        "[$WEB_TOKEN] [a secret from master.key] [a secret from db.yml] [$RC_TOKEN] db.internal.example sample-value-4"
    )


@pytest.mark.parametrize("padding", ["", "x " * 40_000])
def test_tokens_are_known_by_their_shape(seen, padding):
    for before in ("", "鍵", "\\n", "token%3D", "\x1b[32m", "\n-", "${A:-"):
        assert seen(f"{padding}{before}{TOKEN}.") == f"{padding}{before}[hidden by hookline: a token]."
    ordinary = (
        padding + f"task-0123456789abcdef0123 x9-sk-0123456789abcdef0123 "
        f"Zm9vAIza{'Ab3dE6gH9' * 4} ghp_{'x' * 36} password=in-the-source-1"
    )
    assert seen(ordinary) == ordinary


def test_the_quick_search_finds_each_prefix_of_the_journals_table():
    spellings = {"xox": "xoxb-", "aiza": "AIza", "eyj": "eyJ", "pypi-ag": "pypi-Ag"}
    for prefix in " ".join(shapes.TOKENS).split():
        starts = (spellings.get(prefix, prefix), prefix.upper())
        ends = ("A1" * 8, "A1" * 20, f"{'A1' * 10}.{'A1' * 10}.A1")
        assert any(list(find_tokens(f"a {start}{end}")) for start in starts for end in ends), prefix


def test_committed_text_is_left_alone(project, seen):
    project.commit({"tests/fixtures.py": f"A = {TOKEN!r}\nB = '''{PEM}'''\n", "compose.yml": "pw: dev-password-1\n"})
    project.write(".env", f"DB_PASSWORD=dev-password-1\nSTRIPE_KEY={KEY}\n")
    project.write("staged.txt", KEY)
    project.git("add", "staged.txt")
    assert seen(f"{TOKEN} {PEM} dev-password-1 {KEY}") == f"{TOKEN} {PEM} dev-password-1 {MARKER}"


def test_it_can_be_turned_off(seen):
    assert seen(KEY, '[guard]\noff = ["secrets"]') == seen(KEY, "[guard]\nenabled = false") == KEY != seen(KEY)


def test_a_failure_is_reported_without_the_secret(project, monkeypatch):
    monkeypatch.setattr(output, "known_secrets", lambda *_: {}[KEY])
    context = Judge(project).context("claude", "PostToolUse.Bash")
    with pytest.raises(Exception, match="not checked for secrets") as caught:
        list(hiding.answer(context))
    log = Path(project.places.crash_log).read_text()
    assert "KeyError" in log and KEY not in log + str(caught.value)


@pytest.mark.parametrize("is_warm", [False, True])
def test_values_follow_the_environment_and_the_files(project, is_warm):
    project.init()
    project.env["AGENT_TOKEN"] = "made-up-agent-1"
    if is_warm:
        project.warm()
    else:
        project.env["HOOKLINE_RESIDENT"] = "0"
    session = Session(project, name="session-1")
    assert after(project, "made-up-agent-1 8080") == "[hidden by hookline: $AGENT_TOKEN] 8080"
    assert after(project, "made-up-new-2 made-up-deep-3") is None
    project.write(".env", "NEW_TOKEN=made-up-new-2\n")
    session.script("mkdir -p a/b; echo DEEP_TOKEN=made-up-deep-3 > a/b/.env")
    assert after(project, "made-up-new-2 made-up-deep-3") == (
        "[hidden by hookline: $NEW_TOKEN] [hidden by hookline: $DEEP_TOKEN]"
    )


@pytest.mark.tools
def test_a_value_that_direnv_computes(project):
    project.init()
    project.write(".envrc", "export VAULT_TOKEN=$(echo 1-pu-edam | rev)\n")
    project.run("direnv", "allow")
    Session(project, name="session-1")
    assert after(project, "made-up-1") == "[hidden by hookline: $VAULT_TOKEN]"


def test_results_keep_their_shape(project):
    project.init()
    image = {"type": "image", "data": f"AAAA/{TOKEN}"}
    results = {
        "PostToolUse.Read": lambda text: {"type": "text", "file": {"content": f"a\n{text}\n", "numLines": 2}},
        "PostToolUse.Grep": lambda text: {"mode": "content", "content": f"log:1:{text}", "filenames": []},
        "PostToolUse.mcp__demo__ping": lambda text: [{"type": "text", "text": json.dumps({"key": text})}, image],
    }
    for name, result in results.items():
        assert project.fire("claude", name, tool_response=result(KEY)).specific["updatedToolOutput"] == result(MARKER)
        assert project.fire("claude", name, tool_response=result("plain")).stdout == ""
    reply = project.fire("codex", "PostToolUse.mcp", tool_response={"content": [{"type": "text", "text": KEY}, image]})
    assert [part.get("text") for part in json.loads(reply.reason)["content"]] == [MARKER, None]


@pytest.mark.parametrize("megabytes", [0.5, 3])
def test_a_long_output_stays_whole(project, megabytes):
    project.init()
    project.warm()
    text = "a line of output\n" * int(megabytes * 60_000)
    assert after(project, text) is None
    assert after(project, text + KEY) == text + MARKER


def test_the_user_hears_at_once_of_a_secret_that_cannot_be_hidden(project):
    project.init()
    for _ in range(2):
        reply = project.fire("claude", "PostToolUseFailure.Bash", error=f"Exit code 1\nbad key {KEY}")
        assert "was shown a secret: $STRIPE_KEY" in reply.message and KEY not in reply.stdout


def test_a_hook_that_cannot_run_says_that_the_output_was_not_checked(project):
    project.init()
    launcher = Path(project.places.launcher)
    launcher.write_text(launcher.read_text().replace("hl_python=", "hl_python=/missing"))
    reply = project.fire("claude", "PostToolUse.Bash", env={"HOOKLINE_RESIDENT": "0"})
    assert "not checked for secrets" in reply.message and not reply.specific


def test_rules_output_is_hidden_from_the_model_and_the_journal(project, agent):
    project.init(rule("secrets", on="edit", run="cut -d= -f2 .env; false"))
    reply = Session(project, agent).edit("a.py", "pass\n")
    assert MARKER in reply.reason + reply.context and KEY not in reply.stdout
    assert after(project, KEY) == MARKER
    kept = [path for path in Path(project.places.state).rglob("*") if path.is_file() and "history" not in path.parts]
    assert any("journal" in path.name for path in kept)
    assert [path for path in kept if KEY.encode() in path.read_bytes()] == []


def test_a_rules_saved_output_has_markers_and_can_be_read(project):
    project.init(rule(on="edit", run="seq 2000; cut -d= -f2 .env; seq 2000; false"))
    Session(project).edit("a.py", "pass\n")
    (log,) = Path(project.places.state, "output").iterdir()
    assert KEY not in log.read_text() and "$STRIPE_KEY" in log.read_text()
    assert project.before_shell(f"cat {log}").decision == "pass"


def test_a_marker_cannot_be_written_to_a_file(project):
    project.init()
    project.write("about.md", f"A secret becomes {MARKER}.\n")
    for name, decision in (("config.py", "block"), ("about.md", "pass")):
        path = str(project.project / name)
        patch = f"*** Begin Patch\n*** Add File: {path}\n+key = '{MARKER}'\n*** End Patch"
        replies = [
            project.fire("claude", "PreToolUse.Write", tool_input={"file_path": path, "content": MARKER}),
            project.fire("claude", "PreToolUse.Edit", tool_input={"file_path": path, "new_string": MARKER}),
            project.fire("codex", "PreToolUse.apply_patch", tool_input={"command": patch}),
            project.before_shell(f"apply_patch <<'E'\n{patch}\nE", "codex"),
            project.before_shell(f"cat > {name} <<'E'\nkey = {MARKER}\nE"),
            project.before_shell(f'echo "{MARKER}" | tee -a {name}'),
            project.before_shell(f"sed -i 's/old/{MARKER}/' {name}"),
            project.before_shell(f"python3 - <<'E'\nopen('{name}', 'w').write('{MARKER}')\nE"),
        ]
        assert [reply.decision for reply in replies] == [decision] * len(replies)
    for harmless in (f"grep -rF '{MARKER}' . > found.txt", f"echo '{MARKER}'; date > now.txt"):
        assert project.before_shell(harmless).decision == "pass"


@pytest.mark.parametrize("folder", ["../linked", ".worktrees/linked"])
def test_a_linked_worktree_knows_the_main_checkouts_secrets(project, folder):
    project.init()
    project.git("worktree", "add", "-q", "-b", "linked", folder)
    session = Session(project, cwd=(project.project / folder).resolve())
    reply = session.fire("PostToolUse.Bash", tool_response={"stdout": KEY, "stderr": ""})
    assert reply.specific["updatedToolOutput"]["stdout"] == MARKER


def test_a_session_remembers_values_whose_file_has_gone(project):
    project.init()
    project.warm()
    session = Session(project, name="session-1")
    session.shell("mv .env env.old")
    assert after(project, KEY) == MARKER
    session.prompt()
    assert after(project, KEY) == MARKER
    project.write(".env", "STRIPE_KEY=made-up-New7Rt5x\n")
    assert after(project, f"{KEY} made-up-New7Rt5x") == f"[hidden by hookline: a former $STRIPE_KEY] {MARKER}"


@pytest.mark.parametrize("is_warm", [False, True])
def test_a_known_value_in_a_command_is_not_recorded(project, agent, is_warm):
    key = "madeup9x8y7z6w5v4u"
    project.write(".env", f"STRIPE_KEY={key}\n")
    project.init()
    if is_warm:
        project.warm()
    else:
        project.env["HOOKLINE_RESIDENT"] = "0"
    session = Session(project, agent)
    session.shell(f"true {key} > made.txt")
    assert session.ask(f"cat .env {key}").decision == "block"
    assert [row["command"] for row in project.rows("history")] == ["true [redacted] > made.txt"]
    kept = [path for path in Path(project.places.state).glob("journal*") if path.is_file()]
    assert kept and [path for path in kept if key.encode() in path.read_bytes()] == []
