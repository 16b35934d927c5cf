import json
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.session import Session, rule

HEAD = "import ctypes, json, os, sys, time\nfrom hookline import ask, block, say, tell\n\ndef check(event):\n"


def use(world, body, cwd=None, **keys):
    """Line 5 of the file is the first of the body."""
    files = {"tools/rules.py": HEAD + textwrap.indent(textwrap.dedent(body).strip(), "    ") + "\n"}
    world.commit(files | {"hookline.toml": rule(**{"on": "tool", "call": "tools/rules.py:check"} | keys)}, cwd=cwd)
    world.hookline("init", "--agent", "claude", "--agent", "codex", cwd=cwd)


@pytest.mark.parametrize("env", [{}, {"HOOKLINE_RESIDENT": "0"}], ids=["warm", "cold"])
def test_the_event_is_the_same_under_both_agents(world, agent, env):
    use(
        world,
        """
        print("a print does no harm")
        os.system("echo nor does a child")
        return say(json.dumps([
            event.agent, event.session, event.tool, str(event.root), str(event.cwd), os.getcwd(),
            [[c.program, *c.args, c.cwd.name] for c in event.commands], event.runs("kubectl apply"), event.runs("ls"),
            [p.name for p in event.edited], [p.name for p in event.changes], event.raw["hook_event_name"],
            event.env.get("WHO"), os.environ.get("WHO"),
        ]))
        """,
    )
    session = Session(world, agent, name="s", cwd="tools")
    world.fire("codex", "PreModelRequest", env={"WHO": "whoever started the resident"})
    world.warm()
    session.edit("new.txt", "1")
    reply = session.ask("sudo bash -c 'kubectl apply -f x > out'", env=env | {"WHO": "日本\n語"})
    place = str(world.project / "tools")
    commands = [["kubectl", "apply", "-f", "x", "tools"]]
    seen = [
        agent,
        "s",
        "Bash",
        str(world.project),
        place,
        place,
        commands,
        True,
        False,
        ["out"],
        ["new.txt"],
        "PreToolUse",
    ]
    assert json.loads(reply.context) == [*seen, "日本\n語", None]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("pass\n1 / 0", "tools/rules.py:6: ZeroDivisionError"),
        ("pass\njson.loads('{')", "tools/rules.py:6: JSONDecodeError"),
        ("pass\nsys.exit(2)", "tools/rules.py:6: it called sys.exit(2)"),
        ("pass\ntime.sleep(600)", "tools/rules.py:6: it timed out after 2 s"),
        ("pass\nctypes.string_at(0)", "tools/rules.py:6: Python crashed"),
        ("os._exit(2)", "tools/rules.py:4: Python exited with status 2"),
        ("return True", "tools/rules.py:4: it returned True"),
        ("return block(None)", "tools/rules.py:4: it returned"),
        ("input()", "tools/rules.py:5: EOFError"),
    ],
)
def test_a_fault_asks_before_a_command_and_names_the_line(world, body, words):
    use(world, body, timeout=2, command="ls")
    pid = world.warm()
    reply = world.before_shell("ls")
    assert (reply.status, reply.decision) == (0, "ask") and words in reply.reason
    assert world.before_shell("git reset --hard").decision == "block" and world.resident_pid() == pid


def test_elsewhere_a_fault_tells_the_person_and_the_agent_goes_on(world, agent):
    use(world, "raise ValueError('壊れた')", on=["prompt", "stop"])
    session = Session(world, agent)
    for reply in (session.prompt(), session.stop()):
        assert list(reply.json) == ["systemMessage"] and "tools/rules.py:5: ValueError: 壊れた" in reply.message


@pytest.mark.parametrize(
    ("on", "answer", "name"),
    [("start", "block", "SessionStart.startup"), ("stop", "say", "Stop"), ("prompt", "ask", "UserPromptSubmit")],
)
def test_an_answer_that_the_event_cannot_carry_is_a_fault(world, on, answer, name):
    use(world, f"return {answer}('x')", on=on)
    reply = world.fire("claude", name)
    assert f'tools/rules.py:4: on = "{on}" cannot {answer}' in reply.message and (reply.decision, reply.context) == (
        "pass",
        "",
    )


def test_an_explicit_block_drops_a_prompt_and_answers_join(world, agent):
    use(world, "return block('no') | tell('why') if 'key' in event.prompt else None", on="prompt")
    session = Session(world, agent)
    assert session.prompt("my key").json == {"decision": "block", "reason": "no", "systemMessage": "why"}


def test_an_edit_counts_from_the_first_call_after_trust(world):
    world.write("tools/helper.py", "WORD = 'one'\n")
    use(world, "import helper\nreturn say(helper.WORD)")
    world.warm()
    assert world.before_shell("ls").context == "one"
    world.write("tools/helper.py", "WORD = 'two'\n")
    assert (reply := world.before_shell("ls")).context == "one" and "hookline trust" in reply.message
    world.hookline("trust")
    assert world.before_shell("ls").context == "two"


def test_trust_refuses_a_file_that_cannot_be_called(world):
    world.write("hookline.toml", rule(on="tool", call="rules.py:no_deploy"))
    for source, words in (("def no_deploys(e): ...", 'Did you mean "no_deploys"?'), ("\ndef (", "rules.py:2")):
        world.write("rules.py", source)
        assert words in world.hookline("trust", check=False).stderr


def test_two_projects_never_see_each_others_modules(world):
    world.git("init", "-q", other := world.base / "other")
    for place in (world.project, other):
        world.write(place / "tools/helper.py", f"WORD = {place.name!r}\n")
        use(world, "import helper\nreturn say(helper.WORD)", cwd=place)
    world.warm()
    assert [world.before_shell("ls", cwd=place).context for place in (world.project, other) * 2] == [
        "my 案件",
        "other",
    ] * 2


def test_the_store_is_the_sessions_own_and_survives_the_resident(world):
    use(world, "event.store['回数'] = event.store.get('回数', 0) + 1\nreturn say(json.dumps(dict(event.store)))")
    world.warm()
    world.before_shell("ls")
    world.close()
    assert json.loads(world.before_shell("ls").context) == {"回数": 2}
    assert json.loads(world.before_shell("ls", session="other").context) == {"回数": 1}


def test_a_slow_rule_delays_no_other_session_and_is_not_taken_for_a_hung_resident(world):
    use(
        world,
        "if event.session == 'slow':\n    open('../began', 'a').write('x')\n    time.sleep(6)\nreturn say('done')",
    )
    world.warm()
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(world.before_shell, "ls", session="slow")
        while not (world.base / "began").exists():
            time.sleep(0.02)
        assert world.before_shell("ls").context == "done" and not slow.done()
        assert slow.result().context == "done" and (world.base / "began").read_text() == "x"


def test_a_users_rule_and_its_test_pass_mypy_and_pytest(world):
    source = """
        from hookline import Answer, Event, block

        def no_deploys(event: Event) -> Answer | None:
            if event.runs("kubectl apply") and event.env.get("FORCE") is None and event.root.exists():
                return block("Deploys are frozen until Monday.")
            return None
    """
    test = """
        from hookline.testing import Hooks

        def test_frozen(hooks: Hooks) -> None:
            assert hooks.bash("sudo kubectl apply -f x").reason == "Deploys are frozen until Monday."
            assert hooks.bash("kubectl get pods").decision == "pass"
    """
    world.write("rules.py", textwrap.dedent(source))
    world.write("test_rules.py", textwrap.dedent(test))
    world.write("hookline.toml", rule(on="tool", call="rules.py:no_deploys"))
    assert "2 passed" in world.run(sys.executable, "-m", "pytest", "-q", env={"HOOKLINE_RULE": "tests"}).stdout
    assert not (world.home / ".local").exists(), "the person's journal and trust"
    world.write("wrong.py", "from hookline import block\nblock(1)\n")
    done = world.run(
        sys.executable, "-m", "mypy", "--strict", "rules.py", "test_rules.py", "wrong.py", check=False, timeout=300
    )
    assert [line.split(":")[0] for line in done.stdout.splitlines() if ": error" in line] == ["wrong.py"]


def test_relative_imports_work_in_any_folder(world):
    rules = (
        "from hookline import say\nfrom . import ONE\nfrom ..util import TWO\ncheck = lambda event: say(ONE + TWO)\n"
    )
    world.commit({".hooks/a/rules.py": rules, ".hooks/a/__init__.py": "ONE = '1'", ".hooks/util.py": "TWO = '2'"})
    world.init(rule(on="tool", call=".hooks/a/rules.py:check"))
    assert world.before_shell("ls").context == "12"


def test_what_a_function_writes_after_an_edit_is_the_sessions_own(world):
    use(world, "open('index.txt', 'w').write(event.files[0].name)", on="edit")
    session = Session(world)
    session.edit("a.md", "1")
    assert session.owners() == {"a.md": "mine", "index.txt": "mine"}


@pytest.mark.parametrize("env", ["None", "event.env"])
def test_an_agent_that_a_function_starts_sets_off_no_rules_but_is_guarded(world, env):
    use(
        world,
        f"""
        import subprocess
        if event.command != "outer":
            return block("the rule ran inside itself")
        hook = (event.root / "hook").read_text()
        inner = lambda command: subprocess.run(
            hook, shell=True, env={env}, text=True, capture_output=True,
            input=json.dumps(event.raw | {{"tool_input": {{"command": command}}, "tool_use_id": command}}),
        ).stdout
        return say(json.dumps([inner("ls"), "deny" in inner("git reset --hard")]))
        """,
    )
    world.write("hook", world.installed_command("claude", "PreToolUse"))
    world.warm()
    assert json.loads(world.before_shell("outer").context) == ["", True]
