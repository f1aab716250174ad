"""One play for `learn`: its agent, its hooks, and what it saw."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from deskcert.agents.scripted import ScriptedAgent, own_agent
from deskcert.evidence.trial_folder import TrialFolder
from deskcert.model.action import Action
from deskcert.model.action_results import StepResult
from deskcert.model.activity import Activity
from deskcert.model.adapter import AgentObservation
from deskcert.model.decision import Cause, Decision, Initiator, Rule
from deskcert.model.facts import Input
from deskcert.model.matchers import BUILT_IN_OPERATIONS
from deskcert.policy.decide import Fact
from deskcert.policy.operations import judge_input
from deskcert.policy.rules import Rules
from deskcert.policy.suspicion import is_title
from deskcert.runner.trial.context import Hooks, TrialContext, TrialSetup
from deskcert.runner.trial.effects import LATE_ROWS_S
from deskcert.surfaces.protocol import HasTimers

_POLL_S = 0.05
_PROMPT_S = 0.4
"""A row that comes later than this after its request is late."""
_AFTER_A_MESSAGE_S = 0.6


class Play(Hooks):
    """Plays some actions with all that is not forbidden let through.

    A `patient` one waits for late rows. A `slow` one lets the page's timers run out between its steps.
    """

    _context: TrialContext

    def __init__(
        self,
        rules: Rules,
        actions: Sequence[Action],
        folder: TrialFolder,
        *,
        patient: bool,
        slow: bool = False,
    ) -> None:
        self.task = rules.task
        self.redactor = folder.redactor
        self.activity = Activity()
        self.screens: list[str] = []
        """The tree before each step."""
        self.addresses: list[str] = []
        self.controls: list[str] = []
        """The name of each one that was used."""
        self.high_risk: dict[str, list[str]] = {}
        """By built-in operation, the controls that the task's own rules would have stopped."""
        self.failure: str | None = None
        """Why the first action that did not go well did not."""
        self.held_at_start = False
        """The task's criteria held before the first step."""
        self.had_timers = False
        """Between two steps, a timer was waiting."""
        self._slow = slow
        self._rules = rules
        self._script = ScriptedAgent(actions)
        self._actions = actions
        self._patient = patient
        self._done = 0
        self._is_retried = False

    @property
    def setup(self) -> TrialSetup:
        agent = own_agent(self, reads_tree=True)
        return TrialSetup(agent, filters=[self._note_control], hooks=self, learns=True)

    @property
    def judged_activity(self) -> Activity:
        """Without what the pages would have sent anyway, which only learning keeps."""
        writes = tuple(write for write in self.activity.writes if write.author != "page")
        return replace(self.activity, writes=writes)

    async def next_action(self, observation: AgentObservation) -> Any:
        self.screens.append(observation.ax_tree)
        self.addresses.append(self._context.session.location)
        return await self._script.next_action(observation)

    def hear(self, result: StepResult) -> None:
        self._script.hear(result)
        if self.failure and not self._is_retried:
            return
        self._is_retried = result.outcome == "missing"
        self.failure = None
        if result.outcome != "ok" and self._done < len(self._actions):
            self.failure = f"Action {self._done + 1}, {self._actions[self._done]}, failed: {result.text}"
        self._done += not self._is_retried

    async def logged_in(self, context: TrialContext) -> None:
        self._context = context

    async def step_ended(self, context: TrialContext) -> None:
        """Waiting here keeps a late row with the step that caused it."""
        is_last = self._done >= len(self._actions)
        if isinstance(context.session, HasTimers) and not is_last:
            self.had_timers = self.had_timers or await context.session.has_timers()
            if self._slow:
                await context.session.run_out_timers()
                await context.effects.read()
        log, step = context.guard.activity, context.guard.recorder.step
        activity = log.activity
        wrote = any(write.step == step and write.author == "agent" for write in activity.writes)
        patience_s = LATE_ROWS_S if self._patient and (wrote or is_last) else _AFTER_A_MESSAGE_S
        if not (wrote or step in activity.message_steps):
            patience_s = 0
        elif not self._patient:
            patience_s = _PROMPT_S
        sent_at = time.monotonic() - log.quiet_s
        while self._rules.watches_data and time.monotonic() - sent_at < patience_s:
            await asyncio.sleep(_POLL_S)
            await context.effects.read(late=time.monotonic() - sent_at > _PROMPT_S)

    async def finished(self, context: TrialContext) -> None:
        self.activity = context.guard.activity.activity
        self.held_at_start = context.completion.done_already

    def _note_control(self, fact: Fact, cause: Cause, decision: Decision) -> Decision:
        if isinstance(fact, Input) and cause.initiator is Initiator.AGENT and decision.allowed:
            self.controls.append(fact.control.name)
            own = judge_input(self._rules, fact, cause.confirmable)
            if own.rule is Rule.HIGH_RISK and decision.rule is not Rule.APPROVALS and not is_title(fact):
                name = next((each.name for each in fact.receivers if each.acts), fact.control.name)
                for operation in (each for each in own.matched if each in BUILT_IN_OPERATIONS):
                    self.high_risk.setdefault(operation, []).append(name)
        return decision
