import unicodedata

import pytest

from hookline import guard
from tests.guard.project import Judge

PROTECT = '[guard]\nprotect = ["migrations/**", "uv.lock", "設計/ガイド.md"]'
SECRETS = '[guard]\nsecrets = ["config/prod/**", "*.sqlite"]'


@pytest.fixture
def under(judge):
    return lambda project="", person="": Judge(judge.world, project, person)


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("npm publish", "block"),
        ("cd x && sudo npm --silent publish --tag next", "block"),
        ("bash -c 'npm publish' | tail", "block"),
        ("python3 -m pip install x", "block"),
        ("terraform -chdir=x apply", "ask"),
        ("npm run publish", "pass"),
        ("echo npm publish", "pass"),
        ("uv pip list", "pass"),
        ("npm publish )(", "block"),
    ],
)
def test_command_lists(under, command, verdict):
    assert under('[guard]\nblock = ["npm publish", "pip install"]\nask = ["terraform apply"]')(command) == verdict


@pytest.mark.parametrize("command", ["mvn clean deploy", "docker-compose down", "corepack pnpm@9 publish"])
def test_a_pattern_covers_other_spellings(under, command):
    assert under('[guard]\nblock = ["mvn deploy", "docker compose down", "pnpm publish"]')(command) == "block"


def test_the_users_reason_reaches_the_model(under):
    judge = under('[guard]\nblock = [{ command = "pip install", reason = "uv add を使ってください。" }]')
    assert judge.findings("pip install x")[0].reason.endswith("uv add を使ってください。")


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("git push --force origin scratch", "pass"),
        ("git push origin scratch -f -q", "pass"),
        ("rm -fr ./data/", "pass"),
        ("git stash drop 'stash@{1}'", "pass"),
        ("git push --force origin main", "block"),
        ("git push --force origin scratch main", "block"),
        ("git push --force --no-verify origin scratch", "ask"),
        ("git push --force origin scratch && git reset --hard", "block"),
        ("git push --force origin scratch > hookline.toml", "ask"),
        ("rm -rf data ~", "block"),
        ("rm -rf data $(git clean -fd)", "ask"),
    ],
)
def test_an_allow_lifts_only_what_it_matches(under, command, verdict):
    judge = under('[guard]\nallow = ["git push --force origin scratch", "rm -rf data", "git stash drop"]')
    assert judge(command) == verdict


@pytest.mark.parametrize(
    "project",
    [
        '[guard]\nallow = ["npm publish", "rm *", "cat *"]',
        "[guard]\nenabled = false",
        '[guard]\noff = ["secrets", "hookline", "delete"]\nprotect = ["!uv.lock"]\nsecrets = ["!*.csv"]',
    ],
)
def test_a_project_cannot_loosen_the_users_policy(under, project):
    judge = under(project, '[guard]\nblock = ["npm publish"]\nprotect = ["uv.lock"]\nsecrets = ["*.csv"]')
    assert [judge(command) for command in ("npm publish", "rm uv.lock", "cat data/raw/users.csv")] == ["block"] * 3


def test_switching_the_guard_off_leaves_nothing_to_say(under):
    judge = under('[guard]\nenabled = false\nblock = ["ls"]')
    assert [judge(command) for command in ("ls", "rm -rf ~", "cat .env", "rm -rf '")] == ["pass"] * 4


@pytest.mark.parametrize(
    "command",
    [
        "echo x >> migrations/001.sql",
        "echo x > migrations/new.sql",
        "sed -i s/a/b/ migrations/*.sql",
        "cd migrations && perl -i -pe s/a/b/ 001.sql",
        "echo x | sudo tee -a ./src/../uv.lock",
        "mv uv.lock /tmp/",
        "mv migrations old",
        "cp scratch.txt migrations/",
        "cp -r docs/. migrations",
        "rsync -a docs/ migrations/",
        "rm -rf migrations",
        "git rm -r migrations",
        "git mv uv.lock x",
        "truncate -s 0 uv.lock",
        "dd if=/dev/null of=uv.lock",
        "ln -sf /dev/null uv.lock",
        "curl -o uv.lock https://example.com",
        "tar -xf x.tar -C migrations",
        "unzip x.zip -d migrations",
        "find . -name '*.sql' -exec sed -i s/a/b/ {} +",
        "find . -name '*.sql' -delete",
        "git ls-files '*.lock' | xargs rm",
        'for f in migrations/*; do echo > "$f"; done',
        "python3 -c \"from pathlib import Path; Path('uv.lock').write_text('')\"",
        "node -e \"fs.writeFileSync('uv.lock', '')\"",
        "git apply <<'EOF'\n--- a/uv.lock\n+++ b/uv.lock\nEOF",
        'echo x > "$ROOT/uv.lock"',
        "perl -0777pi -e s/a/b/ uv.lock",
        "awk '{print > \"uv.lock\"}' scratch.txt",
        "git checkout --theirs uv.lock",
        "git diff --output=uv.lock",
        "ruff format migrations",
        "npx eslint --fix migrations/a.js",
        "iconv -f sjis -t utf8 -o uv.lock scratch.txt",
        "nkf -w --overwrite migrations/001.sql",
        "rsync --remove-source-files uv.lock /tmp/",
        "cd migrations && unzip /tmp/a.zip",
        "patch -p0 <<'EOF'\n--- uv.lock\n+++ uv.lock\nEOF",
        "grep -rl committed . | xargs sed -i s/a/b/",
        "find docs -type f -exec cp {} migrations/ ';'",
        "python3 -c \"from pathlib import Path; p: Path = Path('new'); p.replace('uv.lock')\"",
        "python3 -c \"for name, text in {'uv.lock': ''}.items(): open(name, mode='w')\"",
        "python3 -c \"import pathlib\nfor p in pathlib.Path('migrations').iterdir(): p.unlink()\"",
        "node -e \"fs.renameSync('new', 'uv.lock')\"",
        "echo x > " + unicodedata.normalize("NFD", "設計/ガイド.md"),
    ],
)
def test_protect_covers_every_way_to_a_path(under, command):
    assert ("protect", "block") in [found[:2] for found in under(PROTECT).findings(command)]


@pytest.mark.parametrize(
    "command",
    [
        "cat migrations/001.sql uv.lock",
        "cp uv.lock /tmp/",
        "cp -r migrations /tmp/copy",
        "sed s/a/b/ uv.lock > /tmp/x",
        "mkdir -p migrations",
        "git add uv.lock",
        "git restore --staged uv.lock",
        "rm -rf docs dist",
        "find . -name '*.py' -exec sed -i s/a/b/ {} +",
        "echo x > docs/migrations.md",
        "ruff check migrations && ruff format --check migrations",
        "cd migrations && unzip -l /tmp/a.zip",
        "awk '$1 > \"uv.lock\" {print}' scratch.txt",
        "python3 -c \"text = 'a'; text.replace('uv.lock', 'b')\"",
    ],
)
def test_protect_leaves_other_work_alone(under, command):
    assert under(PROTECT).findings(command) == []


def test_protect_covers_the_edit_tools_and_patches(under):
    judge = under(PROTECT)
    assert judge.tool("Edit", file_path="migrations/001.sql") == "block"
    assert judge.tool("Write", file_path=str(judge.world.project / "uv.lock")) == "block"
    assert judge.tool("mcp__files__write_file", path="uv.lock") == "block"
    assert judge.tool("apply_patch", "codex", command="*** Update File: a\n*** Move to: migrations/a\n") == "block"
    assert judge.tool("Edit", file_path="src/app.py") == "pass"
    assert judge.tool("Read", file_path="uv.lock") == "pass"


def test_protect_follows_links_and_holds_in_other_worktrees(project):
    project.init(PROTECT)
    (project.project / "alias").symlink_to("migrations")
    (project.project / "lock").symlink_to("uv.lock")
    judge, other = Judge(project, PROTECT), project.worktree()
    assert judge("echo x > alias/001.sql") == "block"
    assert judge.tool("Write", file_path="lock") == "block"
    assert judge.tool("Write", file_path=str(other / "uv.lock")) == "block"
    assert judge("rm lock") == "pass"


def test_paths_ignore_case_where_the_volume_does(under, monkeypatch):
    assert under(PROTECT)("echo x > UV.lock") == "pass"
    monkeypatch.setattr("hookline.guard.policy.folds_case", lambda _: True)
    monkeypatch.setattr("hookline.guard.families.itself.folds_case", lambda _: True)
    assert under(PROTECT)("echo x > UV.lock") == "block"
    assert under()("echo x > HookLine.toml") == "ask"


def test_the_users_patterns_reach_outside_the_project(under):
    judge = under(person='[guard]\nprotect = ["~/.bashrc"]\nsecrets = ["~/Documents/**"]')
    assert judge("echo x >> ~/.bashrc") == "block"
    assert judge("cat link-to-documents/tax.pdf") == "block"
    assert judge("cat ~/.bashrc") == "pass"


def test_listed_secrets_cannot_be_read_by_any_tool(project):
    project.write("config/prod/db.yml", "password: made-up\n")
    judge = Judge(project, SECRETS)
    reads = ("cat config/prod/db.yml", "head config/*/*", "grep -r password config", "rg password", "strings a.sqlite")
    assert [judge(command) for command in reads] == ["block"] * len(reads)
    assert judge("sqlite3 a.sqlite .dump") == "block"
    assert judge.tool("Read", file_path="config/prod/db.yml") == "block"
    assert judge.tool("Grep", pattern="pass", output_mode="content") == "block"
    assert [judge(command) for command in ("ls config/prod", "grep -r TODO .", "rg -l password")] == ["pass"] * 3


def test_git_grep_reads_tracked_secrets(project):
    project.commit({"config/prod/db.yml": "password: made-up\n"})
    judge = Judge(project, SECRETS)
    assert [judge(f"git grep password {rest}") for rest in ("", "config")] == ["block"] * 2
    assert judge("git ls-files '*.yml' | xargs cat") == "block"
    assert [judge(f"git grep password {rest}") for rest in ("-l", "-- src", "-- ':!config'")] == ["pass"] * 3


def test_default_secrets_through_the_reading_tools(judge):
    assert judge.tool("Read", file_path=".env") == "block"
    assert judge.tool("Read", file_path="link-to-env") == "block"
    assert judge.tool("Grep", pattern="KEY", path=".env") == "block"
    assert judge.tool("Grep", pattern="KEY", glob=".env*", output_mode="content") == "block"
    assert judge.tool("mcp__files__read_multiple_files", paths=["README.md", ".env"]) == "block"
    assert judge.tool("Grep", pattern="KEY", output_mode="content") == "pass"
    assert judge.tool("Read", file_path=".env.example") == "pass"
    assert judge.tool("Edit", file_path=".env") == "pass" and judge.tool("Write", file_path=".env") == "ask"


def test_a_tool_may_name_a_path_by_tilde_or_as_a_uri(judge):
    assert judge.tool("Write", file_path="~/.claude/settings.json") == "ask"
    assert judge.tool("ReadMcpResourceTool", uri=(judge.world.project / "link-to-env").as_uri()) == "block"
    assert judge.tool("read_mcp_resource", "codex", uri=(judge.world.project / "README.md").as_uri()) == "pass"


def test_content_decides_for_names_that_keys_and_certificates_share(project):
    project.write("certs/a.pem", "-----BEGIN CERTIFICATE-----\n")
    project.write("certs/chain.pem", "-----BEGIN " + "PRIVATE KEY-----\n")
    project.write(".npmrc", "//registry.example.com/:_authToken=made-up\n")
    assert [Judge(project)(f"cat {path}") for path in ("certs/a.pem", "certs/chain.pem", ".npmrc")] == [
        "pass",
        "block",
        "block",
    ]


def test_the_files_that_rules_run_are_hooklines_own(under):
    judge = under(
        '[[rule]]\nname = "a"\non = "push"\nrun = "scripts/check.sh {files} && pytest tests/test_app.py"\n'
        '[[rule]]\nname = "b"\non = "stop"\ndir = "packages/*"\nrun = "node lint.js"\n'
        '[[rule]]\nname = "c"\non = "tool"\ncall = "tools/rules.py:freeze"\n'
    )
    for path in ("scripts/check.sh", "packages/web/lint.js", "tools/rules.py", "hookline.toml", ".codex/hooks.json"):
        assert judge.tool("Write", file_path=path) == "ask", path
    assert judge("rm -rf scripts") == "ask"
    assert judge("chmod +x scripts/check.sh") == "pass"
    assert judge.tool("Edit", file_path="tests/test_app.py") == "pass"


def test_settings_that_are_links_are_guarded_at_their_real_place(project):
    real = project.write(project.home / "dotfiles/claude/settings.json", "{}")
    (project.home / ".claude").symlink_to(real.parent)
    assert Judge(project).tool("Edit", file_path=str(real)) == "ask"


def test_a_result_names_the_family_the_loss_and_a_safer_way(judge):
    context = judge.context("claude", "PreSkillShellCommand", tool_input={"command": "rm -rf notes"})
    [result] = guard.answer(context, guard.NoWork())
    assert (result.rule, result.answer.decision) == ("guard", "ask")
    assert result.answer.reason == (
        "hookline guard (delete): `rm -rf notes` would delete work that git cannot restore: notes/idea.md. "
        "Commit it or move it aside first."
    )
