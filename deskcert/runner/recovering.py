"""Carries out an agent's action through the confirmation gate, and recovers as the playbook says."""

from contextlib import suppress

from msgspec.structs import replace

from deskcert.model.action import Action
from deskcert.model.decision import Decision
from deskcert.model.events import Recover, Stop
from deskcert.policy.approvals import Pending
from deskcert.policy.recovery import respond
from deskcert.runner.gate import Gate
from deskcert.runner.performer import Performer
from deskcert.runner.stage import Stage
from deskcert.surfaces.protocol import BlockedError, StepError

_SEND_NO_INPUT = ("hover", "scroll", "wait", "read", "switch_tab")


class Recovering:
    def __init__(self, stage: Stage, performer: Performer, gate: Gate) -> None:
        self.stop: Stop | None = None
        self._stage = stage
        self._guard = stage.guard
        self._performer = performer
        self._gate = gate
        self._failures: list[str] = []
        """Since the last action that went well."""

    async def perform(self, action: Action) -> str:
        """Raises the last StepError, with `stop` set if the trial cannot go on."""
        retries = 0
        while True:
            effects = self._guard.side_effects
            try:
                told = await self._through_the_gate(action)
            except StepError as error:
                if self._stage.recorder.denials or self._guard.halt or isinstance(error, BlockedError):
                    raise
                if not self._retries(action, error, retries, self._guard.side_effects != effects):
                    raise
                retries += 1
            else:
                self._failures.clear()
                return told

    def _retries(self, action: Action, error: StepError, retries: int, wrote: bool) -> bool:
        failure = error.failure
        if failure == "selector missing":
            retries = int(self._failures[-1:] == [failure])
        elif failure == "other":
            retries = len(self._failures)
        self._failures.append(failure)
        response = respond(self._guard.rules, failure, action, repeats=retries, may_have_acted=wrote)
        if response.words:
            event = Recover(failure=f"{failure}: {error}", response=response.words, retry=response.retry)
            self._stage.recorder.folder.record(event)
        if response.ending:
            self.stop = Stop(ending=response.ending, reason=f"{action}: {error}. DeskCert {response.words}.")
        return response.retry

    async def _through_the_gate(self, action: Action) -> str:
        approvals, approved = self._guard.approvals, ""
        if approvals.asked and action.type in _SEND_NO_INPUT and not self._guard.halt:
            harmless = Decision(outcome="allowed", layer="action", attempted=str(action))
            approvals.pending = Pending(harmless, str(action))
        while True:
            if pending := approvals.pending:
                approvals.pending = None
                answer = await self._gate.decide(pending, action)
                if isinstance(answer, Decision):
                    self._stage.recorder.decided(answer)
                    await self._decline_dialog()
                    raise BlockedError(answer.reason)
                approved, action = f"approved by {answer.approver}", _rest_of(action)
            try:
                return "; ".join(filter(None, [approved, await self._performer.perform(action)]))
            except StepError:
                if not approvals.pending:
                    raise
            finally:
                if approvals.grant and not approvals.grant.step:
                    approvals.grant = None

    async def _decline_dialog(self) -> None:
        if self._stage.session.awaits_dialog:
            with suppress(StepError):
                await self._stage.session.perform(Action(type="dialog", accept=False))


def _rest_of(action: Action) -> Action:
    """Text that went to the focus before the gate stopped its Enter must not be typed twice."""
    if action.type in ("type", "fill") and not action.target and "\n" in (value := action.value or ""):
        return replace(action, value=value[value.index("\n") :])
    return action
