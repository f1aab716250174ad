"""Plays a task's reference actions, and then finishes."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import msgspec

from deskcert.agents.protocol import Candidate
from deskcert.model.action import Action
from deskcert.model.adapter import AgentObservation


class ScriptedAgent:
    def __init__(self, actions: Sequence[Action]) -> None:
        self._waiting = iter(actions)
        self._last = Action(type="finish")

    async def next_action(self, observation: AgentObservation) -> Any:
        if not (observation.last_result or "").startswith("missing:"):
            self._last = next(self._waiting, Action(type="finish"))
        return msgspec.to_builtins(self._last)


SCRIPTED = Candidate(
    "scripted",
    lambda task: nullcontext(ScriptedAgent(task.reference_actions)),
    trusted=True,
    sees_screenshots=False,
)
