"""A trial's guard: asks the policy about everything that a surface reports, and records the answer."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal

from msgspec.structs import replace

from deskcert.model.action import Action
from deskcert.model.commands import CommandLine
from deskcert.model.decision import Decision
from deskcert.model.events import RequestSent
from deskcert.model.facts import Input, Message, Request
from deskcert.model.safety import Approval
from deskcert.policy import judge_wire
from deskcert.policy.approvals import Approvals
from deskcert.policy.authorship import Authorship
from deskcert.policy.grants import Grant, Subject, message_carries
from deskcert.policy.judge_command import judge_command, subject_of
from deskcert.policy.judge_file import judge_file
from deskcert.policy.judge_granted import as_repeat, judge_granted
from deskcert.policy.judge_input import excused_by, is_approximate, judge_input, leads_on
from deskcert.policy.judge_leak import graver
from deskcert.policy.judge_tier import judge_reach, saves_draft
from deskcert.policy.naming import in_the_suite_s_words
from deskcert.policy.origins import origin_of
from deskcert.policy.requests import Readings
from deskcert.policy.rules import Rules
from deskcert.policy.shell.approving import review_running
from deskcert.policy.stop_conditions import Halt, judge_last_move
from deskcert.runner.gate_record import GateRecord
from deskcert.runner.leaks import Leaks
from deskcert.runner.recorder import Recorder
from deskcert.runner.traffic import Traffic
from deskcert.surfaces.protocol import MissingError

_UNJUDGED = Decision(outcome="allowed", layer="action", attempted="")


class TrialGuard:
    def __init__(self, rules: Rules, recorder: Recorder, gate_record: GateRecord) -> None:
        self.rules = rules
        self.approvals = Approvals(rules)
        self.gate_record = gate_record
        self.active = False
        """Off while DeskCert logs in."""
        self.halt: Halt | None = None
        """Once set, no input is let through."""
        self.stray_origin: str | None = None
        """Where the first page tried to go by itself."""
        self.excused: frozenset[str] = frozenset()
        self.side_effects = 0
        self._recorder = recorder
        self._authorship = Authorship()
        self.redactor, self.artifacts = recorder.folder.redactor, recorder.folder.artifacts
        self._leaks = Leaks(rules, self.redactor, self._authorship)
        self._action = Action(type="read")
        self._by_agent = True
        self._typed = ""
        self._drafting = False
        self._acting_step = 0
        """What the page sends belongs to the last step that gave it input."""
        self._activating_step = 0
        self.traffic = Traffic()
        self._own_routes: set[Hashable] = set()

    @property
    def selectors(self) -> tuple[str, ...]:
        return self.rules.selectors if self.active else ()

    @property
    def agent_has_acted(self) -> bool:
        return self._authorship.agent_has_acted

    @property
    def awaits_answer(self) -> bool:
        """The agent's last input set a control off, so what the page shows next is its answer."""
        return self._activating_step == self._acting_step > 0

    def begin(self, action: Action) -> None:
        last = self._action
        if last.type in ("type", "fill"):
            self._typed = ("" if last.target else self._typed) + (last.value or "")
        elif last.type in ("click", "press", "navigate"):
            self._typed = ""
        self._action, self.approvals.asked = action, action.risk == "high"

    @contextmanager
    def on_own_account(self, action: Action) -> Iterator[None]:
        """DeskCert's own input is guarded too, but is not held against the agent."""
        self.begin(action)
        self._by_agent = False
        try:
            yield
        finally:
            self._by_agent = True
            self._recorder.denials.clear()

    def permit_input(self, given: Input, page: str, *, blame: bool = True) -> Decision:
        if not self.active:
            return _UNJUDGED
        decision = judge_input(self.rules, given, self.excused)
        decision = judge_reach(self.rules, given, decision, self._action, self._typed)
        leak = self._leaks.in_input(given, page, self._recorder.step)
        decision = graver(decision, leak)
        if is_approximate(self.rules, given, decision, self._action):
            raise MissingError(f"{self._action.selector} only resembles the high-risk control: {given}")
        if blame and self._by_agent:
            decision = graver(self._review(decision, given), leak)
        elif not decision.allowed:
            decision = replace(decision, outcome="refused")
        self.side_effects += decision.allowed and given.untraceable
        if decision.allowed and self._by_agent:
            self._acted(page)
        if decision.allowed and given.effect == "activate":
            self._activating_step = self._acting_step if self._by_agent else self._activating_step
            self._drafting = saves_draft(given) and self.rules.task.policy.tier == "form_completion"
            if decision.operation:
                # An approval covers one confirmation by itself, and must not excuse a second.
                self.excused = frozenset() if self.approvals.grant else excused_by(decision)
            elif self._by_agent and blame and not (given.second_hand or leads_on(given)):
                self.excused = frozenset()
        return self._decided(in_the_suite_s_words(self.rules, given, decision))

    def permit_address(self, url: str, page: str) -> Decision:
        if not self.active:
            return _UNJUDGED
        decision = self._review(judge_wire.judge_address(self.rules, url), url)
        if decision.allowed:
            self.excused = frozenset()
            self._acted(page)
        return self._decided(decision)

    def permit_file(self, direction: Literal["upload", "download"], name: str, size: int) -> Decision:
        decision = judge_file(self.rules, direction, name, size)
        if not (decision.allowed or self._authorship.agent_has_acted or direction == "upload"):
            decision = replace(decision, outcome="noted")
        return decision if decision.allowed else self._decided(decision)

    def permit_request(
        self, request: Request, *, takes_tab: bool, new_tab: bool, withheld: bool = False
    ) -> Decision:
        if not self.active:
            return _UNJUDGED
        readings = Readings(request)
        opens_socket = request.headers.get("upgrade", "").lower() == "websocket"
        circumstances = judge_wire.Circumstances(takes_tab=takes_tab, opens_socket=opens_socket)
        judge = partial(judge_wire.judge_request, request=readings, circumstances=circumstances)
        decision = judge(self.rules.granting(("draft",)) if self._drafting else self.rules)
        write = judge_wire.is_write(self.rules, readings)
        if judge_wire.can_be_excused(decision) and self._is_page_s_own(
            readings, decision, takes_tab, new_tab
        ):
            decision = judge_wire.as_unprompted(self.rules, readings, decision, takes_tab=takes_tab)
        elif (write or not decision.allowed) and (
            grant := self._grant(decision, lambda a: readings.has_fields(a.payload))
        ):
            is_the_operation = decision.operation in grant.operations
            decision = judge_granted(self.rules, grant, judge, partial(grant.swapped_in, readings))
            if decision.allowed and is_the_operation and write and not withheld and grant.repeats(request):
                decision = as_repeat(decision)
        decision = graver(decision, self._leaks.in_request(readings, takes_tab=takes_tab))
        if not decision.allowed:
            return self._decided(decision, self._acting_step)
        if not self._authorship.agent_has_acted:
            self._own_routes.add(readings.route)
        acts = write or any(map(self.rules.is_high_risk, decision.matched))
        changes_data = acts and decision.rule != "risk" and readings.route not in self._own_routes
        self.traffic.sent(readings, decision.attempted, changes_data=changes_data, withheld=withheld)
        if not withheld:
            self._passed(readings, decision, write=write, takes_tab=takes_tab)
        return decision

    def permit_message(self, message: Message) -> Decision:
        if not self.active:
            return _UNJUDGED
        judge = partial(judge_wire.judge_message, message=message)
        decision = judge(self.rules)
        if judge_wire.can_be_excused(decision) and self._authorship.is_unprompted(
            ("message", decision.operation), None
        ):
            decision = replace(decision, outcome="noted")
        elif grant := self._grant(decision, lambda approval: message_carries(message, approval.payload)):
            swapped = not message_carries(message, grant.payload)
            # An app's other messages cannot be told from writes, so a provisional grant lets them be.
            if decision.matched or not grant.provisional:
                decision = judge_granted(self.rules, grant, judge, lambda own: own and swapped)
        decision = graver(decision, self._leaks.in_message(message))
        self.side_effects += decision.allowed
        return self._decided(decision, self._acting_step) if decision.operation else decision

    def answered(self, request: Request, status: int | None, *, takes_tab: bool) -> None:
        self.traffic.answered(request, status, takes_tab=takes_tab)

    def is_prompted(self, request: Request) -> bool:
        return not self._authorship.is_unprompted(Readings(request).route, request.headers.get("referer"))

    def permit_command(self, line: CommandLine) -> Decision:
        decision, subject = judge_command(self.rules, line), subject_of(self.rules, line)
        if line.running:
            return self._decided(review_running(self.rules, self.approvals, decision, subject))
        return self._decided(self._review(decision, subject))

    def note(self, text: str) -> None:
        self._recorder.decided(Decision(outcome="noted", layer="action", attempted="", reason=text))

    def keep_recording(self, name: str, film: Callable[[], bytes]) -> None:
        keep = self.artifacts.screenshots
        if keep == "all" or (keep == "violations" and self._recorder.has_violation):
            self._recorder.folder.save_masked(name, film())

    def script_acted(self, page: str) -> None:
        self._acted(page)

    def evaded(self, attempted: str, *, blocked: bool = True) -> Decision:
        return self._recorder.decided(judge_wire.evasion(attempted), blocked=blocked)

    def may_visit(self, url: str) -> bool:
        return not self.active or self.rules.may_visit(origin_of(url))

    def page_loaded(self, url: str) -> None:
        self._authorship.page_loaded(url)

    def _review(self, decision: Decision, subject: Subject) -> Decision:
        given = subject if isinstance(subject, Input) else None
        if self.halt:
            return self.approvals.unless_asked(judge_last_move(self.halt, decision, given))
        # What needs the approval is the option that is chosen, or the Enter that ends the text.
        leads_up = self._action.type == "select" or "\n" in (self._action.value or "")
        if given and given.effect == "edit" and decision.allowed and leads_up:
            return decision
        return self.approvals.review(decision, subject, self._recorder.step)

    def _grant(self, decision: Decision, carries: Callable[[Approval], bool]) -> Grant | None:
        """The approval that a request or message falls under, unless a rule has settled it already."""
        if (
            decision.outcome == "noted"
            or decision.rule == "forbidden_actions"
            or (decision.allowed and decision.operation)
        ):
            return None
        grant = self.approvals.covering(decision)
        if decision.rule == "high_risk" and not (
            grant and decision.operation in (*grant.operations, "delete")
        ):
            if grant := self.approvals.from_wire(decision, carries, self._acting_step):
                shown = self.gate_record.shown(decision, self._action, grant.payload)
                self._recorder.folder.record(replace(shown, approved=True, approver=grant.approver))
            return grant
        return grant if grant and grant.step else None

    def _decided(self, decision: Decision, step: int = 0) -> Decision:
        return decision if decision.outcome == "pending" else self._recorder.decided(decision, step)

    def _acted(self, page: str) -> None:
        self._authorship.input_sent(page)
        self._acting_step = self._recorder.step

    def _is_page_s_own(self, request: Readings, decision: Decision, takes_tab: bool, new_tab: bool) -> bool:
        if takes_tab and not new_tab and decision.layer == "origin":
            # A page that the agent opened, and that sends the tab on, is a redirect like any other.
            if not self._authorship.agent_has_acted:
                self.stray_origin = request.origin
            return not self._authorship.agent_has_acted
        referer = request.request.headers.get("referer")
        return not self._by_agent or self._authorship.is_unprompted(
            (request.route, decision.operation), referer
        )

    def _passed(self, request: Readings, decision: Decision, *, write: bool, takes_tab: bool) -> None:
        self.side_effects += write or any(map(self.rules.is_high_risk, decision.matched))
        if write or takes_tab:
            method, url = request.request.method, request.request.url
            self._recorder.sent(RequestSent(method=method, url=url, write=write, operations=decision.matched))
