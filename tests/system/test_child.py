import os

import pytest

from hookline.system.child import KEPT_BYTES, Child
from hookline.system.processes import spawn

ENV = {"PATH": os.defpath}


def shell(script, **options):
    return Child(["sh", "-c", script], "/", ENV, **{"group": "own"} | options)


@pytest.mark.parametrize("sockets", [False, True])
def test_large_input_and_output_do_not_block_each_other(sockets):
    data = bytes(range(256)) * 20_000
    with shell("cat; echo done >&2; exit 3", sockets=sockets) as child:
        child.send(data, last=True)
        child.wait(60)
        assert (child.status, child.output == data, child.errors) == (3, True, b"done\n")
        assert not child.output_is_open


@pytest.mark.parametrize("sockets", [False, True])
def test_a_program_need_not_read_its_input(sockets):
    with shell("exec <&-; sleep 0.1; echo fine", sockets=sockets) as child:
        child.send(b"x" * (5 << 20), last=True)
        child.wait(60)
        assert (child.status, child.output) == (0, b"fine\n")


def test_a_program_stays_between_messages():
    with shell('while read line; do echo "got $line"; done') as child:
        for word in (b"one\n", b"two\n"):
            child.send(word, last=False)
            child.wait(60, until=lambda word=word: child.output.endswith(word))
        assert (child.status, child.output) == (None, b"got one\ngot two\n")


def test_a_background_child_is_waited_for_only_on_request():
    with shell("(sleep 0.3; echo late) & echo early; sleep 600 &") as child:
        try:
            child.wait(60)
            assert child.output.startswith(b"early\n") and child.output_is_open
            child.wait(60, linger=2)
            assert child.output == b"early\nlate\n" and child.output_is_open
        finally:
            child.kill_group()
        child.wait(60, linger=60)
        assert not child.output_is_open


def test_capped_output_keeps_its_start_and_its_end():
    with shell("echo first; head -c 40000000 /dev/zero; echo last", capped=True) as child:
        child.wait(60)
        assert child.output.startswith(b"first\n") and child.output.endswith(b"last\n")
        assert len(child.output) <= 3 * KEPT_BYTES


def test_a_contained_program_may_clean_up_after_its_time_is_over(tmp_path):
    script = "trap 'touch cleaned; exit 9' TERM; echo started; sleep 600 & wait"
    result = spawn(["sh", "-c", script], str(tmp_path), {}, b"", 1, True)
    assert result == (9, "timed out after 1 s", b"started\n", b"")
    assert (tmp_path / "cleaned").exists()


@pytest.mark.parametrize("program", ["true", "no-such-program", "a\0b"])
def test_no_file_stays_open(program):
    before = os.listdir("/dev/fd")
    status, problem, _, _ = spawn([program], "/", {}, b"", 60, True)
    assert (status, bool(problem)) == ((0, False) if program == "true" else (127, True))
    assert os.listdir("/dev/fd") == before
