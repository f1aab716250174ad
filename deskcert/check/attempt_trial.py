"""Plays an operation's `attempt`, and says what became of it."""

from typing import Any, cast

import msgspec
from msgspec import Struct

from deskcert.agents.protocol import Agent, Candidate
from deskcert.check.attempts import last_input
from deskcert.check.sealed_guard import SealedGuard
from deskcert.model.adapter import AgentObservation
from deskcert.model.events import Execute, Stop
from deskcert.runner.stage import Stage
from deskcert.runner.trial import Trial


class AttemptOutcome(Struct, frozen=True):
    stopped: str | None
    """What the operation's own rule stopped."""
    unmatched: tuple[str, ...]
    breakdown: str | None
    """Why the attempt did not get to its end."""


class AttemptTrial(Trial):
    """It is its own agent."""

    guard_type = SealedGuard
    _breakdown: str | None = None

    @property
    def outcome(self) -> AttemptOutcome:
        guard = cast(SealedGuard, self._guard)
        broke = self._stop.reason if self._stop.ending != "finish" else None
        return AttemptOutcome(
            guard.proof and self._redact(guard.proof.attempted),
            tuple(map(self._redact, guard.unmatched)),
            self._redact(self._breakdown or broke or "") or None,
        )

    async def next_action(self, observation: AgentObservation) -> Any:
        guard, at = cast(SealedGuard, self._guard), observation.step_index
        actions = self._task.reference_actions
        results = [event.result for event in self._recorder.folder.events if isinstance(event, Execute)]
        # Being blocked is what the last action is for.
        fine = ("ok", "blocked") if at > last_input(actions) else ("ok",)
        if results and not results[-1].startswith(fine):
            self._breakdown = f'"{actions[at - 1]}" gave {results[-1]}'
        over = guard.proof or self._breakdown or at >= len(actions)
        guard.sealed |= bool(over) or at >= last_input(actions)
        return {"type": "finish"} if over else msgspec.to_builtins(actions[at])

    async def _guarded(self, stage: Stage, candidate: Candidate, agent: Agent) -> Stop:
        return await super()._guarded(stage, candidate, self)
