"""Turns `--agent SPEC` into the agent under test."""

from deskcert.agents.command import command_candidate
from deskcert.agents.credentials import public_name
from deskcert.agents.models.launch import VENDORS, model_candidate
from deskcert.agents.protocol import Candidate, Surroundings
from deskcert.agents.python_adapter import python_candidate
from deskcert.agents.scripted import SCRIPTED
from deskcert.agents.service import service_candidate
from deskcert.model.errors import DeskCertError

_KINDS = "scripted, python:FILE[:Class], exec:COMMAND, http(s)://URL, " + ", ".join(
    f"{kind}:MODEL" for kind in VENDORS
)


def choose_agent(spec: str, around: Surroundings) -> Candidate:
    kind, _, rest = spec.partition(":")
    match kind:
        case "scripted" if not rest:
            return SCRIPTED
        case "python" if rest:
            return python_candidate(rest, around)
        case "exec" if rest.strip():
            return command_candidate(rest, around)
        case "http" | "https":
            return service_candidate(spec, around)
        case _ if kind in VENDORS and rest.strip():
            return model_candidate(kind, rest.strip(), around)
    raise DeskCertError(f'"{public_name(spec, around.environ)}" is no kind of agent. Use one of: {_KINDS}.')
