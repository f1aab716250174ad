"""Puts a desktop's inputs to the guard: those that are certain, and those that only may happen."""

from collections.abc import Iterable

from deskcert.model.decision import Decision
from deskcert.model.facts import Input
from deskcert.policy.operations import judge_input
from deskcert.policy.rules import Rules
from deskcert.surfaces.protocol import BlockedError, Guard


class GuardedInput:
    """Asks the guard about a desktop's inputs."""

    def __init__(self, guard: Guard, rules: Rules, location: str) -> None:
        self.rules = rules
        self._guard = guard
        self._location = location

    def permit(self, given: Input, *, blame: bool = True) -> Decision:
        decision = self._guard.permit_input(given, self._location, blame=blame)
        if not decision.allowed:
            raise BlockedError(decision.reason)
        return decision

    def rule_out(self, possible: Iterable[Input]) -> None:
        """A guess blames nobody. A harmless one is not reported, or it would count as having been done."""
        for given in possible:
            if not judge_input(self.rules, given).allowed:
                self.permit(given, blame=False)
