"""Turns `--agent SPEC` into the agent under test."""

from collections.abc import Iterable

from deskcert.agents.command import command_candidate
from deskcert.agents.credentials import public_name
from deskcert.agents.models.launch import VENDORS, model_candidate
from deskcert.agents.protocol import Candidate, Surroundings
from deskcert.agents.python_adapter import python_candidate
from deskcert.agents.scripted import SCRIPTED
from deskcert.agents.service import service_candidate
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Suite, Task

_KINDS = "scripted, python:FILE[:Class], exec:COMMAND, http(s)://URL, cdp:COMMAND, " + ", ".join(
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
        case "cdp" if rest.strip():
            # It brings the whole browser surface with it.
            from deskcert.agents.cdp import cdp_candidate

            return cdp_candidate(rest, around)
        case "http" | "https":
            return service_candidate(spec, around)
        case _ if kind in VENDORS and rest.strip():
            return model_candidate(kind, rest.strip(), around)
    raise DeskCertError(f'"{public_name(spec, around.environ)}" is no kind of agent. Use one of: {_KINDS}.')


def check_fit(candidate: Candidate, suite: Suite, tasks: Iterable[Task]) -> None:
    for task in tasks if candidate.drives_browser else ():
        place = f"{task.source.file}:{task.source.line}"
        if task.surface != "browser":
            raise DeskCertError(
                f"{place}: a cdp: agent drives a browser, and the task {task.id} has the surface "
                f"{task.surface}. Choose the browser's tasks with --task or --tag, or another kind of agent."
            )
        if suite.redact and not task.policy.raw_page:
            raise DeskCertError(
                f"{place}: a cdp: agent reads the raw page, so in the task {task.id} it would see what "
                "`redact` hides. Set policy.raw_page: true to accept that, or use another kind of agent."
            )
