"""Turns `--agent SPEC` into the agent under test."""

from deskcert.agents.protocol import Candidate, Surroundings
from deskcert.agents.python_adapter import python_candidate
from deskcert.agents.scripted import SCRIPTED
from deskcert.model.errors import DeskCertError


def choose_agent(spec: str, around: Surroundings) -> Candidate:
    kind, _, rest = spec.partition(":")
    match kind:
        case "scripted" if not rest:
            return SCRIPTED
        case "python" if rest:
            return python_candidate(rest, around)
    raise DeskCertError(f'"{spec}" is no kind of agent. Use scripted or python:FILE[:Class].')
