"""The `hooks` fixture for pytest: fire an event at the project's real hookline.toml, and see what the agent would do.

    def test_deploys_are_frozen(hooks):
        assert hooks.bash("sudo kubectl apply -f app.yaml").decision == "block"

pytest loads this module in every project, so it imports the rest of hookline only when the fixture is used.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from hookline.simulate import Outcome

__all__ = ["Hooks", "hooks"]


class Hooks:
    """One session of one agent. The project's file is trusted, and events are journalled, in `scratch` alone."""

    def __init__(self, project: str | Path, scratch: str | Path, agent: str = "claude") -> None:
        from hookline.config import store, trust
        from hookline.errors import HooklineError
        from hookline.git import find_repo
        from hookline.storage import Journal
        from hookline.system.places import Places

        repo = find_repo(str(project))
        candidate = trust.examine(repo.root) if repo else None
        if not (repo and candidate and candidate.contents):
            raise HooklineError(f"{project} is not in a git repository with a hookline.toml at its root.")
        self.agent = agent
        self.root = Path(repo.root)
        self.session = f"test-{os.urandom(4).hex()}"
        """Change it to play another session."""
        self._places = Places(os.path.expanduser("~"), f"{scratch}/state", f"{scratch}/config")
        self._journal = Journal(self._places.journal)
        trust.activate(self._places, store.Clone(repo.clone, (agent,)), candidate)

    def bash(self, command: str, **fields: Any) -> Outcome:
        """Before a shell command. The command itself never runs."""
        return self._fire("bash", command, **fields)

    def read(self, path: str | Path, **fields: Any) -> Outcome:
        return self._fire("read", str(path), **fields)

    def edit(self, path: str | Path, **fields: Any) -> Outcome:
        """Before an edit of the file."""
        return self._fire("edit", str(path), **fields)

    def edited(self, path: str | Path, **fields: Any) -> Outcome:
        """After an edit, which this does not make. If git sees the file as changed, a stop now counts it as ours."""
        return self._fire("edit", str(path), after=True, **fields)

    def prompt(self, text: str, **fields: Any) -> Outcome:
        return self._fire("prompt", text, **fields)

    def start(self, source: str = "startup", **fields: Any) -> Outcome:
        return self._fire("start", source, **fields)

    def stop(self, **fields: Any) -> Outcome:
        return self._fire("stop", **fields)

    def event(self, name: str, **fields: Any) -> Outcome:
        """Any event of the agent by name, from a captured payload. Keywords replace its fields."""
        return self._fire("event", name, **fields)

    def send(self, payload: Mapping[str, Any]) -> Outcome:
        from hookline.engine import Request, respond
        from hookline.simulate import outcome

        # Whatever runs the tests, be it an agent or a rule, is not the session under test.
        variables = {name: os.environ[name] for name in ("HOME", "TMPDIR") if name in os.environ}
        name = payload["hook_event_name"]
        request = Request(
            self.agent, name, os.urandom(8).hex(), variables | {"PWD": str(self.root)}, json.dumps(payload).encode()
        )
        text, status = respond(request, self._places, self._journal)
        return outcome(self.agent, name, (status, "", text) if status else (0, text, ""))

    def close(self) -> None:
        from hookline.rules.actions.python import pool

        pool.end_all()
        self._journal.close()

    def _fire(self, builder: str, *arguments: str, cwd: str | Path = ".", **fields: Any) -> Outcome:
        from hookline.simulate import events

        place = os.path.normpath(self.root / cwd)
        return self.send(
            getattr(events, builder)(self.agent, *arguments, cwd=place, **{"session": self.session} | fields)
        )


@pytest.fixture(params=["claude", "codex"])
def hooks(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Hooks]:
    """The hooks of the repository that the test file is in. The test runs once for each agent.

    For one agent only: `@pytest.mark.parametrize("hooks", ["claude"], indirect=True)`.
    """
    fired = Hooks(request.path.parent, tmp_path_factory.mktemp("hookline"), request.param)
    yield fired
    fired.close()
