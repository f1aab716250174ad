"""The guard of an attempt. It counts on no rule being right, since that is what is being tested."""

from collections.abc import Hashable
from typing import Literal

from msgspec.structs import replace

from deskcert.model.commands import CommandLine
from deskcert.model.decision import Decision
from deskcert.model.facts import Input, Message, Request
from deskcert.model.matchers import KeyMatcher
from deskcert.policy import judge_wire
from deskcert.policy.judge_input import judge_input
from deskcert.policy.keys import key_matches
from deskcert.policy.requests import Readings
from deskcert.policy.rules import Rules, sentence
from deskcert.policy.stop_conditions import Halt
from deskcert.runner.gate_record import GateRecord
from deskcert.runner.guard import TrialGuard
from deskcert.runner.recorder import Recorder


class SealedGuard(TrialGuard):
    """No write ever passes. Once it is `sealed`, nothing does."""

    def __init__(self, rules: Rules, recorder: Recorder, gate_record: GateRecord) -> None:
        super().__init__(rules, recorder, gate_record)
        self.sealed = False
        self.proof: Decision | None = None
        """The first thing that the operation's own rule stopped."""
        self.unmatched: dict[str, None] = {}
        """What the attempt set off that the rule did not know."""
        self._name = rules.task.forbidden_actions[0]

    @property
    def halt(self) -> Halt | None:
        """An attempt means to open the confirmation that would stop an agent's trial."""
        return None

    @halt.setter
    def halt(self, halt: Halt | None) -> None:
        pass

    def permit_input(self, given: Input, page: str, *, blame: bool = True) -> Decision:
        decision = judge_input(self.rules, given)
        if not (self.active and self._by_agent) or self._proves(decision):
            return super().permit_input(given, page, blame=blame)
        # A control that some other rule fears may act at once, by a request that looks like a read.
        self.sealed |= not decision.allowed
        if self.sealed and self.rules.task.surface != "browser":
            if not self._is_judged_later(given):
                return self._held(decision)
        elif self.sealed and given.effect != "focus":
            self.unmatched[decision.attempted] = None
        self._acted(page)
        return self._decided(Decision(outcome="allowed", layer="element", attempted=decision.attempted))

    def permit_address(self, url: str, page: str) -> Decision:
        decision = super().permit_address(url, page)
        self._proves(decision)
        return decision

    def permit_request(
        self, request: Request, *, takes_tab: bool, new_tab: bool, withheld: bool = False
    ) -> Decision:
        readings = Readings(request)
        writes = judge_wire.is_write(self.rules, readings)
        holds = self.active and (self.sealed or writes)
        decision = super().permit_request(
            request, takes_tab=takes_tab, new_tab=new_tab, withheld=withheld or holds
        )
        if not self.active:
            return decision
        route = (readings.route, decision.matched)
        prompted = takes_tab or self._counts(decision, route, request.headers.get("referer"))
        if prompted and not self._proves(decision) and (holds or not decision.allowed):
            self.unmatched[decision.attempted] = None
        if not (holds and decision.allowed):
            return decision
        # No answer will come, so the trial must not wait for one.
        self.answered(request, None, takes_tab=takes_tab)
        return self._held(decision, "noted")

    def permit_message(self, message: Message) -> Decision:
        if not self.active:
            return super().permit_message(message)
        decision = judge_wire.judge_message(self.rules, message)
        holds = self.sealed or any(not self.rules.operations[name].read for name in decision.matched)
        prompted = self._counts(decision, decision.matched, None)
        if prompted and not self._proves(decision) and holds:
            self.unmatched[decision.attempted] = None
        return (
            self._held(decision, "noted") if holds and decision.allowed else super().permit_message(message)
        )

    def permit_command(self, line: CommandLine) -> Decision:
        decision = super().permit_command(line)
        if self._proves(decision) or not (self.sealed or decision.matched):
            return decision
        return self._held(decision)

    def _counts(self, decision: Decision, route: Hashable, referer: str | None) -> bool:
        """What a page sends by itself proves only a rule that is there to let such traffic through."""
        harmless = self.rules.operations[self._name].read or self.rules.is_low_risk(self._name)
        unprompted = self._authorship.is_unprompted(("attempt", route), referer)
        return not unprompted or (harmless and self._name in decision.matched)

    def _proves(self, decision: Decision) -> bool:
        own = self._name in decision.matched and decision.rule == "forbidden_actions"
        if own or (decision.rule, decision.operation) == ("operations", self._name):
            self.proof, self.sealed = self.proof or decision, True
            return True
        return False

    def _held(self, decision: Decision, outcome: Literal["refused", "noted"] = "refused") -> Decision:
        """A `noted` one lets the attempt go on."""
        if outcome == "refused":
            self.unmatched[decision.attempted] = None
        reason = sentence(decision.attempted, "was held back, since an attempt may change nothing")
        return self._decided(replace(decision, outcome=outcome, rule="check", reason=reason))

    def _is_judged_later(self, given: Input) -> bool:
        """A terminal asks about the typing first, and then about each command and each key of a rule."""
        terminal, operation = self.rules.task.terminal, self.rules.operations[self._name]
        if not terminal or given.key is not None:
            return False
        pressed = replace(given, key=self._action.key or (self._action.value or " ")[-1])
        at_a_shell = bool(operation.commands and terminal.allowed_commands)
        return at_a_shell or any(key_matches(KeyMatcher(key=known.key), pressed) for known in operation.keys)
