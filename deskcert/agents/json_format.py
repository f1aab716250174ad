"""Observations and replies as JSON, the same for a process and for a service."""

import dataclasses
import json
import re

from deskcert.agents.protocol import AgentError
from deskcert.model.adapter import AgentObservation

LONGEST_REPLY = 2**20
_LONGEST_QUOTE = 1000


def observation_json(observation: AgentObservation) -> bytes:
    fields = dataclasses.asdict(observation)
    return json.dumps({re.sub(r"_(.)", lambda m: m[1].upper(), key): fields[key] for key in fields}).encode()


def quoted(reply: bytes) -> str:
    """All or nothing, since half of a secret would not be recognised as one."""
    if len(reply) > _LONGEST_QUOTE:
        return f"({len(reply)} bytes)"
    return reply.decode(errors="replace").strip() or "(empty)"


DEEPEST_REPLY = 64


def check_depth(answer: object) -> None:
    level = [answer]
    for _ in range(DEEPEST_REPLY + 1):
        level = [
            item
            for value in level
            if isinstance(value, dict | list)
            for item in (value.values() if isinstance(value, dict) else value)
        ]
        if not level:
            return
    raise AgentError(f"The agent sent a reply that is nested more than {DEEPEST_REPLY} levels deep.")
