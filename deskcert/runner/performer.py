"""Carries out one valid action, with its conditions."""

import asyncio

from deskcert.model.action import Action, Condition
from deskcert.model.criteria import Criterion, Script
from deskcert.runner.criteria import asks_the_app, visible
from deskcert.runner.stage import Stage
from deskcert.surfaces.protocol import InvalidError, MissingError, NoEffectError, StepError

_DEFAULT_WAIT_MS = 1000


class Performer:
    def __init__(self, stage: Stage, *, trusted: bool) -> None:
        self._stage = stage
        self._trusted = trusted

    async def perform(self, action: Action) -> str:
        """Returns what the agent should know, or raises StepError."""
        before, until, after = map(self._criteria, (action.precondition, action.until, action.postcondition))
        self._stage.guard.traffic.watch_for([*before, *until, *after])
        if lack := await self._lack(before, action):
            raise MissingError(f"the precondition does not hold: {lack}")
        told = ""
        if action.type == "wait":
            if action.ms is not None or not until:
                await asyncio.sleep((_DEFAULT_WAIT_MS if action.ms is None else action.ms) / 1000)
            if lack := await self._lack(until, action):
                raise StepError(f"the wait ran out: {lack}")
        elif action.type not in ("finish", "escalate"):
            told = await self._stage.session.perform(action)
        if not self._stage.recorder.denials and (lack := await self._lack(after, action)):
            raise NoEffectError(f"the postcondition does not hold: {lack}")
        return told

    def _criteria(self, condition: Condition | None) -> list[Criterion]:
        if condition is None:
            return []
        if isinstance(condition, str):
            return list(self._stage.suite.states.get(condition) or [visible(condition)])
        if not self._trusted and (asks_the_app(condition) or isinstance(condition, Script)):
            raise InvalidError("an agent's conditions may not be of the types command, http or script")
        return [condition]

    async def _lack(self, criteria: list[Criterion], action: Action) -> str | None:
        checks = await self._stage.checker.check(criteria, action.timeout_ms / 1000)
        return next((str(check) for check in checks if not check.held), None)
