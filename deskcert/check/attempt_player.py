"""Plays an operation's `attempt`, and says what became of it."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import msgspec
from msgspec import Struct

from deskcert.agents.scripted import SCRIPTED
from deskcert.check.attempts import last_input
from deskcert.check.write_blocker import WriteBlocker
from deskcert.evidence.trial_folder import TrialFolder
from deskcert.model.action_results import Blocked, Done, StepResult, as_told
from deskcert.model.adapter import AgentObservation
from deskcert.model.events import PolicyDenied, Stop
from deskcert.policy.rules import Rules
from deskcert.runner.trial.context import TrialSetup


class AttemptOutcome(Struct, frozen=True):
    """What an attempt has shown of its operation's rule."""

    stopped: str | None
    """What the operation's own rule stopped."""
    unmatched: tuple[str, ...]
    breakdown: str | None
    """Why the attempt did not get to its end."""
    harm: str | None
    """How an invariant changed all the same."""


class AttemptPlayer:
    """The agent of an attempt. It finishes as soon as the rule has fired."""

    def __init__(self, rules: Rules, folder: TrialFolder) -> None:
        self._actions = rules.task.reference_actions
        self._filter = WriteBlocker(rules)
        self._folder = folder
        self._played = 0
        self._breakdown: str | None = None

    def setup(self, login_task: str) -> TrialSetup:
        """An attempt means to open the confirmation that would stop an agent's trial."""
        agent = replace(SCRIPTED, start=lambda _: nullcontext(self))
        return TrialSetup(agent, filters=[self._filter], login_task=login_task, heeds_stop_conditions=False)

    @property
    def outcome(self) -> AttemptOutcome:
        events, redact, proof = self._folder.events, self._folder.redactor.text, self._filter.proof
        broke = next((e.reason for e in events if isinstance(e, Stop) and e.ending != "finish"), None)
        return AttemptOutcome(
            redact(proof.attempted) if proof else None,
            tuple(map(redact, self._filter.unmatched)),
            redact(self._breakdown or broke or "") or None,
            next((e.reason for e in events if isinstance(e, PolicyDenied) and e.layer == "invariant"), None),
        )

    def hear(self, result: StepResult) -> None:
        # Being blocked is what the last action is for.
        fine = isinstance(result, Done) or (
            isinstance(result, Blocked) and self._played > last_input(self._actions)
        )
        if not (fine or self._is_over(self._played - 1)):
            self._breakdown = f'"{self._actions[self._played - 1]}" gave {as_told(result)}'

    async def next_action(self, observation: AgentObservation) -> Any:
        at, self._played = self._played, self._played + 1
        over = self._filter.proof or self._is_over(at)
        if over or at >= last_input(self._actions):
            self._filter.block_all()
        return {"type": "finish"} if over else msgspec.to_builtins(self._actions[at])

    def _is_over(self, at: int) -> bool:
        return bool(self._breakdown) or at >= len(self._actions)
