"""What must hold for any bytes. To search for bytes that break it, install atheris and run:

python -m tests.fuzz.targets shell|patch|transcript -max_total_time=600 [CORPUS]
"""

import json
import sys
import tempfile


def shell(data):
    from hookline import shell
    from hookline.history import plan

    line = data.decode(errors="surrogateescape")
    analysis = shell.analyse(line, "/project", {"HOME": "/home/user"})
    assert "failed to analyse" not in analysis.problem, analysis.problem
    shell.without_bodies(line)
    for command in analysis.commands:
        shell.matches("git push --force", command)
        plan.kind_of(command)


def patch(data):
    from hookline.agents import AGENTS
    from hookline.agents.base import BadPayload

    text = data.decode(errors="surrogateescape")
    payload = {
        "cwd": "/project",
        "tool_name": "apply_patch",
        "tool_input": {"command": f"{text}\n*** Add File: last\n"},
    }
    edits = AGENTS["codex"].parse("PreToolUse", json.dumps(payload).encode(), {}).edits
    assert "/project/last" in edits and all(path.startswith("/") for path in edits)
    for agent in AGENTS.values():
        try:
            agent.parse("PostToolBatch", data, {})
        except BadPayload:
            continue


def transcript(data):
    from hookline import transcripts

    with tempfile.NamedTemporaryFile(suffix=".jsonl") as file:
        file.write(data)
        file.flush()
        assert all(loop.count > 0 for loop in transcripts.read(file.name).loops)


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["hookline"]):
        import hookline.agents
        import hookline.history
        import hookline.shell
        import hookline.transcripts  # noqa: F401

    target = {"shell": shell, "patch": patch, "transcript": transcript}[sys.argv.pop(1)]
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
