"""Observations and replies as JSON, the same for a process and for a service."""

import dataclasses
import json
import re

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
