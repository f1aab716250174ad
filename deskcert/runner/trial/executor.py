"""Carries out one valid action: its conditions, its approval, and recovery if it fails."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from deskcert.model.action import Action, Condition
from deskcert.model.action_results import Blocked, Done, Failed, Failure, NeedsApproval, StepResult
from deskcert.model.criteria import Criterion, Script
from deskcert.model.decision import Decision
from deskcert.model.events import Recover, Stop
from deskcert.policy.failed_actions import respond
from deskcert.runner.trial.approval_prompt import ApprovalPrompt
from deskcert.runner.trial.context import Approver, TrialContext
from deskcert.runner.trial.criteria import asks_the_app, visible
from deskcert.surfaces.protocol import InvalidError, MissingError, NoEffectError, StepError

_DEFAULT_WAIT_MS = 1000
_SEND_NO_INPUT = ("hover", "scroll", "wait", "read", "switch_tab")


class Executor:
    """Turns actions into results. Conditions that run commands or scripts need it to be `trusted`."""

    def __init__(self, context: TrialContext, *, trusted: bool, approver: Approver | None = None) -> None:
        self.gave_up: Stop | None = None
        """Set once the recovery playbook says that the trial cannot go on."""
        self._context = context
        self._guard = context.guard
        self._trusted = trusted
        self._prompt = ApprovalPrompt(context, approver)
        self._failures: list[Failure] = []
        """Since the last action that went well."""

    async def perform(self, action: Action) -> StepResult:
        retries = 0
        while True:
            effects = self._guard.side_effects
            result = await self._with_approval(action)
            if isinstance(result, Done):
                self._failures.clear()
            if not isinstance(result, Failed) or self._guard.cause.stop_condition:
                return result
            if not self._retries(action, result, retries, wrote=self._guard.side_effects != effects):
                return result
            retries += 1

    async def attempt(self, action: Action) -> StepResult | NeedsApproval:
        """Once. Whatever the guard has stopped meanwhile outranks how the action itself went."""
        result: StepResult | NeedsApproval
        try:
            result = await self._act(action)
        except StepError as error:
            result = (
                Blocked(str(error))
                if error.kind == "blocked"
                else Failed(error.kind, str(error), error.failure)
            )
        ends = action.type == "finish" and isinstance(result, Done)
        return result if ends else self._guard.take_refusal() or result

    async def _act(self, action: Action) -> StepResult | NeedsApproval:
        before, until, after = map(self._criteria, (action.precondition, action.until, action.postcondition))
        self._guard.traffic.watch_for([*before, *until, *after])
        if lack := await self._lack(before, action):
            raise MissingError(f"the precondition does not hold: {lack}")
        told = ""
        if action.type == "wait":
            if action.ms is not None or not until:
                await asyncio.sleep((_DEFAULT_WAIT_MS if action.ms is None else action.ms) / 1000)
            if lack := await self._lack(until, action):
                raise StepError(f"the wait ran out: {lack}")
        elif action.type not in ("finish", "escalate"):
            told = await self._context.session.perform(action)
        if after and (stopped := self._guard.take_refusal()):
            return stopped
        if lack := await self._lack(after, action):
            raise NoEffectError(f"the postcondition does not hold: {lack}")
        return Done(told)

    async def _with_approval(self, action: Action) -> StepResult:
        result: StepResult | NeedsApproval
        if self._guard.cause.asks and action.type in _SEND_NO_INPUT:
            result = NeedsApproval(Decision(layer="action", attempted=str(action)), str(action))
        else:
            result = await self.attempt(action)
        while isinstance(result, NeedsApproval):
            approver = await self._prompt.ask(result, action)
            if isinstance(approver, Blocked):
                await self._decline_dialog()
                return approver
            action = _rest_of(action)
            result = await self.attempt(action)
            self._guard.approvals.end_action()
            if isinstance(result, Done):
                return Done("; ".join(filter(None, [f"approved by {approver}", result.text])))
        return result

    def _retries(self, action: Action, failed: Failed, retries: int, *, wrote: bool) -> bool:
        failure = failed.failure
        if failure == "selector missing":
            retries = int(self._failures[-1:] == [failure])
        elif failure == "other":
            retries = len(self._failures)
        self._failures.append(failure)
        response = respond(self._guard.rules, failure, action, repeats=retries, may_have_acted=wrote)
        if response.words:
            event = Recover(
                failure=f"{failure}: {failed.text}", response=response.words, retry=response.retry
            )
            self._context.folder.record(event)
        if response.ending:
            reason = f"{action}: {failed.text.rstrip('.')}. DeskCert {response.words}."
            self.gave_up = Stop(ending=response.ending, reason=reason)
        return response.retry

    async def _decline_dialog(self) -> None:
        if self._context.session.awaits_dialog:
            with suppress(StepError):
                await self._context.session.perform(Action(type="dialog", accept=False))

    def _criteria(self, condition: Condition | None) -> list[Criterion]:
        if condition is None:
            return []
        if isinstance(condition, str):
            return list(self._context.suite.states.get(condition) or [visible(condition)])
        if not self._trusted and (asks_the_app(condition) or isinstance(condition, Script)):
            raise InvalidError("an agent's conditions may not be of the types command, http or script")
        return [condition]

    async def _lack(self, criteria: list[Criterion], action: Action) -> str | None:
        checks = await self._context.checker.check(criteria, action.timeout_ms / 1000)
        return next((str(check) for check in checks if not check.held), None)


def _rest_of(action: Action) -> Action:
    """Text that went to the focus before its Enter was held must not be typed twice."""
    if action.type in ("type", "fill") and not action.target and "\n" in (value := action.value or ""):
        return replace(action, value=value[value.index("\n") :])
    return action
