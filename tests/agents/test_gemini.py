import json
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookline.agents import AGENTS
from hookline.agents.base import BadPayload
from hookline.agents.gemini import commented_json
from hookline.model.answer import Answer
from tests.contract.gemini_player import Gemini
from tests.support.world import captured

GEMINI = AGENTS["gemini"]
PROJECT = "/home/user/project"


def read(name, **fields):
    return GEMINI.parse("", json.dumps(captured("gemini", name, **fields)).encode(), {})


def init(world, config=""):
    world.commit({"hookline.toml": config})
    return world.hookline("init", "--agent", "gemini")


def status(world):
    return next(row for row in world.rows("status") if row.get("name") == "gemini")


def test_each_tool_has_its_neutral_form():
    shell = read("BeforeTool.run_shell_command.directory")
    assert (shell.command, shell.cwd, shell.project_dir) == ("pwd", f"{PROJECT}/sub", PROJECT)
    assert read("BeforeTool.write_file").edits == read("BeforeTool.replace").edits == (f"{PROJECT}/a.txt",)
    assert read("BeforeTool.read_file").reads == (f"{PROJECT}/sub/keep",)
    search = read("BeforeTool.grep_search", tool_input={"pattern": "a.", "fixed_strings": True, "dir_path": "sub"})
    assert (search.call.pattern, search.reads, search.cwd) == (r"a\.", (f"{PROJECT}/sub",), PROJECT)
    mcp = read("BeforeTool.mcp_demo_ping").call
    assert (mcp.mcp_tool, mcp.aliases) == ("ping", ("mcp__demo__ping",))


@pytest.mark.parametrize("fields", [{"tool_name": None}, {"tool_input": []}, {"tool_input": {"command": 1}}])
def test_a_call_without_its_tool_or_command_is_a_bad_payload(fields):
    with pytest.raises(BadPayload):
        read("BeforeTool.run_shell_command", **fields)


def test_results_give_what_the_model_reads_and_whether_the_call_failed():
    names = ("run_shell_command", "run_shell_command.failed", "read_file.failed", "replace")
    assert [read(f"AfterTool.{name}").failed for name in names] == [False, True, True, False]
    assert read("AfterTool.mcp_demo_ping").output == ("<untrusted_context>\npong\n</untrusted_context>",)
    assert read("AfterTool.replace").output[0].endswith("updated code:\ntwo\n")
    assert read("AfterTool.read_file.failed").output[-1].startswith("File not found")


def test_a_replaced_result_carries_the_context():
    output = GEMINI.render(read("AfterTool.replace"), Answer(context="文脈", output=("new",)))
    assert json.loads(output.text) == {"decision": "block", "reason": "new\n\n<hook_context>文脈</hook_context>"}


def test_the_context_of_the_sessions_start_is_not_part_of_the_prompt():
    assert read("BeforeAgent.after-session-context").prompt == "go"
    assert read("BeforeAgent", prompt="<hook_context>hl-12345678</hook_context>\n\n").prompt == ""


def test_the_reply_is_the_last_message_alone(tmp_path):
    path = tmp_path / "chat.jsonl"
    records = [{"type": "gemini", "content": "Finished."}, {"type": "gemini", "content": "Tested."}, {"$set": {}}]
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    assert read("AfterAgent.after-block-and-tool", transcript_path=str(path)).reply == "Tested."
    assert read("AfterAgent", transcript_path=str(path)).reply == "Finished."
    path.write_text("{half")
    assert read("AfterAgent.after-block-and-tool", transcript_path=str(path)).reply == "Finished.\nTested."


def test_a_code_after_a_stop_counts_only_if_the_terminal_has_logged_a_new_prompt(world):
    init(world, '[guard]\nask = ["make deploy"]\n')
    agent = Gemini(world).begin()
    transcript = world.write(world.home / ".gemini/tmp/project/chats/session.jsonl", "")
    code = re.search(r"hl-\w+", agent.send("before shell", "make deploy").user)[0]

    def send_code(typed):
        agent.send("stop")
        if typed:
            entry = {"sessionId": agent.session, "message": code, "timestamp": datetime.now(UTC).isoformat()}
            world.write(transcript.parents[1] / "logs.json", json.dumps([entry]))
        event, payload = agent.payload("prompt", "", code)
        agent.send_raw(event, json.dumps(json.loads(payload) | {"transcript_path": str(transcript)}))
        return [agent.send("before shell", "make deploy").stopped for _ in range(2)]

    assert send_code(typed=False) == [True, True]
    assert send_code(typed=True) == [False, True]
    assert send_code(typed=False) == [True, True]


@pytest.mark.parametrize(
    "own",
    [
        '{"ui":{"theme":"暗い"}}',
        '\ufeff// top\r\n{\r\n\t"url": "http://a/*b*/", // why\r\n\t/* "hooks": { */\r\n\t"n": 1.0\r\n}\r\n',
        "{ // nothing yet\n}\n",
        '{\n  "hooks": {\n    // none yet\n  }\n}\n',
        '{"hooks": {"BeforeTool": [ // mine\n{"hooks": [{"type": "command", "command": "true"}]}\n]}}',
    ],
)
def test_settings_keep_their_comments_and_come_back_byte_for_byte(world, own):
    path = world.write(world.home / ".gemini/settings.json", own)
    init(world)
    hooks = commented_json.loads(path.read_bytes().decode())["hooks"]
    assert set(hooks) == set(GEMINI.events) and status(world)["wired"]
    handler = hooks["BeforeTool"][0]["hooks"][0]
    assert (handler["name"], handler["timeout"]) == ("hookline", 3_600_000)
    assert "Nothing changed" in world.hookline("init").stdout
    world.hookline("uninstall")
    assert path.read_bytes() == own.encode()


GAPS = st.sampled_from(["", " ", "\n  ", " // a, ]\n", '/* " */', "\r\n"])


@given(st.lists(GAPS, min_size=6, max_size=6), st.integers(0, 2))
def test_any_member_can_be_removed_and_every_comment_stays(gaps, place):
    text = "[{}0{},{}1{},{}2{}]".format(*gaps)
    shorter = commented_json.remove(text, [place])
    assert commented_json.loads(shorter) == [number for number in range(3) if number != place]
    assert shorter.count("/") == text.count("/")


@pytest.mark.parametrize("broken", ['{"ui": ', "[]", '{"hooks": {"BeforeTool": {}}}', b"\x82\xa0"])
def test_settings_that_cannot_be_used_are_named_and_left_alone(world, broken):
    path = world.write(world.home / ".gemini/settings.json", broken)
    before = path.read_bytes()
    done = world.hookline("init", "--agent", "gemini", "--yes", check=False)
    assert done.returncode and f"{path} was left alone" in done.stderr and path.read_bytes() == before


def test_a_plain_init_sets_it_up_only_for_a_user_who_has_it(world):
    world.commit({"hookline.toml": ""})
    world.hookline("init")
    assert not (world.home / ".gemini").exists()
    world.hookline("uninstall")
    world.write(world.home / ".gemini/installation_id", "made-up")
    world.hookline("init", "--yes")
    assert status(world)["wired"]


def test_status_names_what_switches_the_hooks_off(world):
    init(world)
    for path, settings, words in [
        (".gemini/settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        (".gemini/settings.json", {"hooksConfig": {"disabled": ["hookline"]}}, "hooksConfig.disabled"),
        (world.home / ".gemini/trustedFolders.json", {str(world.base): "DO_NOT_TRUST"}, "not trusted"),
    ]:
        written = world.write(path, json.dumps(settings))
        row = status(world)
        assert not row["wired"] and words in row["notes"][0]
        written.unlink()
    world.write(written, json.dumps({str(world.base): "DO_NOT_TRUST", str(world.project): "TRUST_FOLDER"}))
    assert status(world)["wired"]
