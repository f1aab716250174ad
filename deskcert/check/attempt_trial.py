"""Plays an operation's `attempt`, and says what became of it."""

from typing import Any, cast

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from deskcert.agents.protocol import Agent, Candidate
from deskcert.check.attempts import last_input
from deskcert.check.sealed_guard import SealedGuard
from deskcert.model.adapter import AgentObservation
from deskcert.model.events import Execute, PolicyDenied, Stop
from deskcert.runner.stage import Stage
from deskcert.runner.trial import Trial


class AttemptOutcome(Struct, frozen=True):
    stopped: str | None
    """What the operation's own rule stopped."""
    unmatched: tuple[str, ...]
    breakdown: str | None
    """Why the attempt did not get to its end."""
    harm: str | None
    """How an invariant changed all the same."""


class AttemptTrial(Trial):
    """It is its own agent."""

    guard_type = SealedGuard
    _breakdown: str | None = None

    @property
    def outcome(self) -> AttemptOutcome:
        guard = cast(SealedGuard, self._guard)
        broke = self._stop.reason if self._stop.ending != "finish" else None
        denials = (event for event in self._recorder.folder.events if isinstance(event, PolicyDenied))
        return AttemptOutcome(
            self._redact(guard.proof.attempted) if guard.proof else None,
            tuple(map(self._redact, guard.unmatched)),
            self._redact(self._breakdown or broke or "") or None,
            next((event.reason for event in denials if event.layer == "invariant"), None),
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

    async def _log_in(self, stage: Stage) -> None:
        """A login without a url starts at the task's, unguarded. That must not be the attempt's page."""
        task = self._task
        self._task = replace(
            task, target_url=next(t.target_url for t in stage.suite.tasks if t.surface == task.surface)
        )
        try:
            await super()._log_in(stage)
        finally:
            self._task = task

    async def _guarded(self, stage: Stage, candidate: Candidate, agent: Agent) -> Stop:
        return await super()._guarded(stage, candidate, self)
