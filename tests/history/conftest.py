import pytest


@pytest.fixture(params=["warm", "cold"])
def mode(request, world):
    """With the resident and its watcher, and with a fresh process for each event. Call it after `init`."""

    def begin():
        if request.param == "cold":
            world.env["HOOKLINE_RESIDENT"] = "0"
        else:
            world.warm()

    return begin
