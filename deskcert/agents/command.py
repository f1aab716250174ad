"""`exec:COMMAND`."""

from deskcert.agents.credential_redaction import public_name
from deskcert.agents.process import line_agent
from deskcert.agents.protocol import AgentEnvironment, AgentSpec

_FAREWELL_S = 1


def command_candidate(command: str, around: AgentEnvironment) -> AgentSpec:
    # Python holds back what it prints to a pipe, which would look like silence.
    environ = {"PYTHONUNBUFFERED": "1", **around.environ}
    return AgentSpec(
        public_name(f"exec:{command}", environ),
        lambda _: line_agent(["/bin/sh", "-c", command], around.folder, environ, farewell_s=_FAREWELL_S),
    )
