"""A reply that parses may still be too deep for the code that redacts and records it."""

from deskcert.agents.protocol import AgentError

DEEPEST_REPLY = 64


def check_depth(proposal: object) -> None:
    level = [proposal]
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
