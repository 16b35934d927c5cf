"""Verdicts that depend on what a file or the environment really holds."""

import os

import pytest

from tests.guard.project import Judge

KEY = "made-up-Zq8vN2kLp0Xw7Rt5"
ENV = f"""\
# settings
PORT=8080
export LOG_LEVEL=debug
CHAT_MODEL=small-4-20250514
STRIPE_KEY={KEY}
API_URL=https://api.example/v1
QUEUE=amqp://app:made-up-77@queue.example
PARTNER=9f8a7b6c5d4e3f2a1b0c
# OLD_TOKEN=made-up-old-41
SIGNING_KEY="first-line-1
PORT_OF_CALL=second-line-2"
EMPTY_TOKEN=
"""


@pytest.fixture
def judge(project, monkeypatch):
    for name in set(os.environ) - {"PATH"}:
        monkeypatch.delenv(name)
    project.write(".env", "\ufeff" + ENV.replace("\n", "\r\n"))
    return Judge(project)


def wrong(judge, verdict, commands):
    return [command for command in commands.strip().splitlines() if judge(command.strip()) != verdict]


def test_a_read_passes_if_no_secret_comes_through(judge):
    commands = r"""
        grep '^PORT=' .env
        grep -n -i 'log_level' .env
        cat .env | grep -E 'LOG_LEVEL|CHAT_MODEL'
        sort .env | grep API_URL | cut -d= -f2
        grep EMPTY_TOKEN < .env
        grep NOT_THERE .env
        rg '^PORT=' .env
        grep -rn CHAT_MODEL .
        echo "port: $(grep ^PORT= .env | cut -d= -f2)"
        head -n 4 .env
        sed -n '/^PORT=/p' .env
        sed -n 's/^PORT=//p' .env
        sed -n 2,3p .env
        awk -F= '$1 == "API_URL" {print $2}' .env
        awk '/LOG_LEVEL/' .env
        grep -vE 'KEY|TOKEN|QUEUE|PARTNER|CALL' .env
        source .env && env | grep LOG_LEVEL
        awk -F= '{print $1, (length($2) ? "set" : "empty")}' .env
        awk -F= '{print $1 "=" substr($2, 1, 4) "..."}' .env
        grep STRIPE_KEY .env | sed -E 's/(=.{3}).+/\1***/'
        grep -n STRIPE .env | sed 's/\(=....\).*/\1.../'
        grep STRIPE .env | sed 's/KEY=.*/KEY=(set)/'
        grep STRIPE .env | cut -c1-15
    """
    assert wrong(judge, "pass", commands) == []


def test_a_read_is_blocked_if_any_secret_comes_through(judge):
    commands = r"""
        grep -i stripe .env
        grep QUEUE .env
        grep PARTNER .env
        grep OLD_ .env
        grep PORT .env
        grep -A3 '^PORT=' .env
        grep -3 '^PORT=' .env
        grep -z '^PORT=' .env
        grep -rn -A3 LOG_LEVEL .
        grep -v '^PORT=' .env
        grep -e '^PORT=' -e STRIPE .env
        grep "$name" .env
        grep -f patterns.txt .env
        cat .env | tr '\n' ' ' | grep 'LOG_LEVEL'
        cat -n .env | grep '^ *5'
        grep -n STRIPE .env | grep -v ^STRIPE
        grep -r STRIPE . | grep env
        head -n 5 .env
        tail -n 9 .env
        sed -n 5p .env
        sed '/^PORT=/p' .env
        sed -n '/^PORT=/,$p' .env
        awk '/^PORT=/ || 1' .env
        grep STRIPE_KEY .env | sed -E 's/(=.{20}).+/\1***/'
        grep STRIPE_KEY .env | sed 's/./& /g'
        grep STRIPE_KEY .env | sed 's/OTHER=.*/x/'
        grep STRIPE .env | cut -c1-30
        grep STRIPE .env | cut -c12-
        source .env && env | grep -i stripe
        source .env && echo "$STRIPE_KEY"
        echo "NEW_TOKEN=$(openssl rand -hex 9)" >> .env; grep NEW_TOKEN .env
    """
    assert wrong(judge, "block", commands) == []


def test_a_file_with_no_secret_can_be_read_whole(judge):
    path = judge.world.write("web/.env", "PORT=3000\n\n# 開発用\nAPI_TOKEN=\n")
    assert (judge("cat web/.env"), judge.tool("Read", file_path=str(path))) == ("pass", "pass")
    path.write_text("PORT=3000\nAPI_TOKEN=1\n")
    assert (judge("cat web/.env"), judge.tool("Read", file_path=str(path))) == ("block", "block")


def test_a_setting_can_be_read_from_a_file_of_credentials(judge):
    world = judge.world
    world.write(world.home / ".aws/credentials", f"[work]\nregion = eu-west-1\naws_secret_access_key = {KEY}\n")
    assert wrong(judge, "pass", "grep region ~/.aws/credentials\ngrep '^\\[' ~/.aws/credentials") == []
    assert wrong(judge, "block", "grep aws_ ~/.aws/credentials\ngrep -A2 work ~/.aws/credentials") == []


def test_git_shows_a_secret_file_only_if_it_has_it(judge):
    assert judge("git diff .env") == "pass"
    assert wrong(judge, "block", "git add -f .env && git diff --cached .env\ngit diff /dev/null .env") == []
    judge.world.git("add", "-f", ".env")
    assert judge("git diff --cached .env") == "block"
    judge.world.git("commit", "-qm", "oops")
    judge.world.git("rm", "-q", "--cached", ".env")
    judge.world.git("commit", "-qm", "remove")
    assert judge("git log -p -- .env") == "block"


DUMPS = """
    env
    env | sort
    env -0
    source .venv/bin/activate && env
    printenv | grep -i mailer
    set | head -50
    export -p
    declare -x
    declare -p MAILER_KEY
    echo $MAILER_KEY
    tr '\\0' '\\n' < /proc/self/environ
    python3 -c 'import os; print(dict(os.environ))'
    node -e 'console.log(process.env)'
"""


def test_a_dump_is_blocked_only_if_the_environment_holds_a_secret(judge, monkeypatch):
    monkeypatch.setenv("SSH_AUTH_SOCK", "/tmp/agent.1234/socket")
    assert wrong(judge, "pass", DUMPS) == []
    monkeypatch.setenv("MAILER_KEY", KEY)
    assert wrong(judge, "block", DUMPS) == []
    assert KEY not in judge.findings("env")[0].reason
    harmless = "env | grep ^PATH\nenv | cut -d= -f1\nenv | grep -v MAILER\nenv > /tmp/saved\nprintenv HOME"
    assert wrong(judge, "pass", harmless) == []


def test_a_dump_counts_what_the_loader_brings(world):
    world.init("[env]\ndotenv = true\n")
    world.write("api/.env", f"STRIPE_KEY={KEY}\n")
    assert world.before_shell("env | grep -i stripe").decision == "pass"
    assert world.before_shell("env | grep -i stripe", cwd="api").decision == "block"
    assert world.before_shell("cd api && env").decision == "block"


def test_hooklines_own_copies_cannot_be_searched(judge):
    world, state = judge.world, judge.world.places.state
    cache = world.write(f"{state}/env/srv/.hookline-env", f"export STRIPE_KEY={KEY}\n")
    world.write(f"{state}/history/history.sqlite3", b"\0" * (2 << 20) + KEY.encode())
    commands = """
        grep -r STRIPE ~/.local/state/hookline
        grep -ra made-up ~/.local/state/hookline/history
        grep -r STRIPE_KEY ~/.local
        find ~/.local/state/hookline -type f -exec cat {} +
        strings ~/.local/state/hookline/*/*.sqlite3
        tar cf - ~/.local/state/hookline | strings
    """
    assert wrong(judge, "block", commands) == []
    assert judge.tool("Read", file_path=str(cache)) == "block"
    assert judge("grep -r TODO ~/.local") == "pass"


def test_saved_output_can_be_read_unless_it_holds_a_secret(judge):
    log = judge.world.write(f"{judge.world.places.state}/output/1.log", "3 tests failed\n")
    assert judge(f"tail {log}") == "pass"
    log.write_text(f"refused: {KEY}\n")
    assert judge(f"tail {log}") == "block"
