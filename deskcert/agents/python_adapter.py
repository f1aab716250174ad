"""`python:FILE[:Class]`."""

import sys
from pathlib import Path

from deskcert.agents.process import line_agent
from deskcert.agents.protocol import AgentEnvironment, AgentSpec
from deskcert.model.errors import DeskCertError

_HOST = Path(__file__).with_name("python_host.py")


def python_candidate(written: str, around: AgentEnvironment) -> AgentSpec:
    name, _, class_name = written.rpartition(":")
    if not (name and class_name.isidentifier()):
        name, class_name = written, "Adapter"
    places = [around.folder / name, around.suite_folder / name]
    file = next((place for place in places if place.is_file()), None)
    if not file:
        raise DeskCertError(f"{name}: no such file. Name the agent's Python file, as in python:agent.py.")
    python = around.environ.get("DESKCERT_AGENT_PYTHON") or sys.executable
    command = [python, "-B", "-P", str(_HOST), str(file.absolute()), class_name]
    return AgentSpec(
        f"python:{written}", lambda _: line_agent(command, around.folder, around.environ), file=file
    )
