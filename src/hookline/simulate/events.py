"""Payloads as the agents really send them. `PayloadBuilder` in agents/inspecting.py describes the keywords."""

from typing import Any

from hookline.agents.inspecting import Payload
from hookline.agents.inspectors import simulator_of


def event(agent: str, name: str, **fields: Any) -> Payload:
    return simulator_of(agent).payloads.event(name, **fields)


def bash(agent: str, command: str, **fields: Any) -> Payload:
    return simulator_of(agent).payloads.bash(command, **fields)


def edit(agent: str, path: str, **fields: Any) -> Payload:
    return simulator_of(agent).payloads.edit(path, **fields)


def read(agent: str, path: str, **fields: Any) -> Payload:
    return simulator_of(agent).payloads.read(path, **fields)


def prompt(agent: str, text: str, **fields: Any) -> Payload:
    return simulator_of(agent).payloads.prompt(text, **fields)


def stop(agent: str, **fields: Any) -> Payload:
    return simulator_of(agent).payloads.stop(**fields)


def start(agent: str, source: str = "startup", **fields: Any) -> Payload:
    return simulator_of(agent).payloads.start(source, **fields)


def captures(agent: str) -> list[str]:
    return simulator_of(agent).payloads.captures()
