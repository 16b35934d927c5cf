"""An edit tool that writes a whole file is judged like a shell command that does."""


def test_writing_over_an_ignored_env_file_asks_and_a_new_one_passes(world, agent):
    world.commit({".gitignore": ".env\n"})
    world.init()
    path = world.project / ".env"
    if agent == "claude":
        name, arguments = "PreToolUse.Write", {"file_path": str(path), "content": "PORT=1"}
    else:
        name, arguments = "PreToolUse.apply_patch", {"command": "*** Begin Patch\n*** Add File: .env\n+PORT=1\n"}
    assert world.fire(agent, name, tool_input=arguments).decision == "pass"
    world.fire(agent, "Stop")
    world.write(path, "STRIPE_KEY=made-up\n")
    assert "overwrite" in world.fire(agent, name, tool_input=arguments, tool_use_id="second").reason
