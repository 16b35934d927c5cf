"""Whatever a settings file or a script holds, the doctor answers."""

import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hookline.doctor.codes import CODES
from tests.doctor.setups import SETTINGS, findings, script, write
from tests.doctor.test_sound import HOOKS

quick = settings(max_examples=150, suppress_health_check=list(HealthCheck))
values = st.recursive(
    st.sampled_from([None, True, 0, -1, 1.5, 5000, "", "command", "http", "Bash", "(", "a b", "\0", "\ud800", "確認"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["hooks", "Stop", "a"]), inner, max_size=2)
    ),
    max_leaves=4,
)
keys = st.sampled_from(
    ["type", "command", "args", "url", "timeout", "if", "headers", "allowedEnvVars", "shell", "once"]
)
handlers = st.dictionaries(keys, values, max_size=3).map(
    lambda given: {"type": "command", "command": "a", "url": "b"} | given
)
groups = st.fixed_dictionaries({"hooks": st.lists(handlers | values, max_size=2)}, optional={"matcher": values})
events = st.dictionaries(st.sampled_from(["PreToolUse", "Stop", "a"]), st.lists(groups, max_size=2) | values)


@quick
@given(st.fixed_dictionaries({"hooks": events}, optional={"env": values, "enabledPlugins": values}))
def test_any_settings(tmp_path, data):
    write(tmp_path, tmp_path / "home", dict.fromkeys(SETTINGS.values(), json.dumps(data)))
    assert all(each.code in CODES and each.line >= 1 for each in findings(tmp_path, tmp_path / "home"))


@quick
@given(st.sampled_from(HOOKS), st.integers(0, 1200), st.integers(0, 40))
def test_any_script_with_a_piece_missing(tmp_path, row, start, length):
    agent, on, kind, text, *_ = row
    start %= len(text)
    write(tmp_path, tmp_path / "home", script(on, kind, text[:start] + text[start + length :], agent))
    assert all(each.code in CODES and each.line >= 1 for each in findings(tmp_path, tmp_path / "home"))


def test_a_script_that_calls_itself_is_read_once(tmp_path):
    write(tmp_path, tmp_path / "home", script("Stop", "sh", '"$0" a\n"$0" b\n"$0" c\n/none/x'))
    assert [each.code for each in findings(tmp_path, tmp_path / "home")] == ["missing-script"]
