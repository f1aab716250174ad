"""Carries out one valid action, with its conditions."""

import asyncio

from deskcert.model.action import Action, Condition
from deskcert.model.criteria import Criterion, ElementExists, Script
from deskcert.runner.criteria import Checker, asks_the_app
from deskcert.runner.guard import TrialGuard
from deskcert.surfaces.protocol import InvalidError, Session, StepError

_DEFAULT_WAIT_MS = 1000


class Performer:
    def __init__(self, session: Session, guard: TrialGuard, checker: Checker, *, trusted: bool) -> None:
        self._session = session
        self._guard = guard
        self._checker = checker
        self._trusted = trusted

    async def perform(self, action: Action) -> str:
        """Returns what the agent should know, or raises StepError."""
        before, until, after = map(self._criteria, (action.precondition, action.until, action.postcondition))
        self._guard.watch_for([*before, *until, *after])
        await self._require(before, action, "the precondition does not hold")
        told = ""
        if action.type == "wait":
            if action.ms is not None or not until:
                await asyncio.sleep((_DEFAULT_WAIT_MS if action.ms is None else action.ms) / 1000)
            await self._require(until, action, "the wait ran out")
        elif action.type not in ("finish", "escalate"):
            told = await self._session.perform(action)
        await self._require(after, action, "the action was done, but its postcondition does not hold")
        return told

    def _criteria(self, condition: Condition | None) -> list[Criterion]:
        if condition is None:
            return []
        if isinstance(condition, str):
            return [ElementExists(selector=f"{condition} >> visible=true")]
        if not self._trusted and (asks_the_app(condition) or isinstance(condition, Script)):
            raise InvalidError("an agent's conditions may not be of the types command, http or script")
        return [condition]

    async def _require(self, criteria: list[Criterion], action: Action, complaint: str) -> None:
        for check in await self._checker.check(criteria, action.timeout_ms / 1000):
            if not check.held:
                raise StepError(": ".join(filter(None, [complaint, check.criterion, check.detail])))
