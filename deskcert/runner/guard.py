"""A trial's guard: asks the policy about everything that a surface reports, and records the answer."""

from collections.abc import Sequence

from msgspec.structs import replace

from deskcert.evidence.redaction import Redactor
from deskcert.model.commands import CommandLine
from deskcert.model.criteria import RequestMade
from deskcert.model.decision import Decision
from deskcert.model.events import RequestSent
from deskcert.model.facts import Input, Message, Request
from deskcert.model.matchers import RequestMatcher
from deskcert.policy import judge_wire
from deskcert.policy.authorship import Authorship
from deskcert.policy.judge_command import judge_command
from deskcert.policy.judge_input import excused_by, judge_input
from deskcert.policy.origins import origin_of
from deskcert.policy.requests import Readings
from deskcert.policy.rules import Rules
from deskcert.runner.recorder import Recorder

_UNJUDGED = Decision(outcome="allowed", layer="action", attempted="")


class TrialGuard:
    def __init__(self, rules: Rules, recorder: Recorder) -> None:
        self.rules = rules
        self.active = False
        """Off while DeskCert logs in."""
        self.stray_origin: str | None = None
        """Where the first page tried to go by itself."""
        self._recorder = recorder
        self._authorship = Authorship()
        self._excused: frozenset[str] = frozenset()
        self._acting_step = 0
        """What the page sends belongs to the last step that gave it input."""
        self._awaited: list[RequestMade] = []
        self._made: list[RequestMade] = []

    @property
    def selectors(self) -> tuple[str, ...]:
        return self.rules.selectors if self.active else ()

    @property
    def redactor(self) -> Redactor:
        return self._recorder.folder.redactor

    def watch_for(self, criteria: Sequence[object]) -> None:
        """Bodies are not kept, so a request is compared as it passes."""
        self._awaited += [c for c in criteria if isinstance(c, RequestMade) and c not in self._awaited]

    def saw(self, criterion: RequestMade) -> bool:
        return criterion in self._made

    def permit_input(self, given: Input, page: str, *, blame: bool = True) -> Decision:
        if not self.active:
            return _UNJUDGED
        decision = judge_input(self.rules, given, self._excused)
        if not (decision.allowed or blame):
            decision = replace(decision, outcome="refused")
        if decision.allowed and given.effect != "focus":
            self._acted(page)
        if decision.allowed and given.effect == "activate" and decision.operation:
            self._excused = excused_by(decision)
        return self._recorder.decided(decision)

    def permit_address(self, url: str, page: str) -> Decision:
        if not self.active:
            return _UNJUDGED
        self._acted(page)
        return self._recorder.decided(judge_wire.judge_address(self.rules, url))

    def permit_request(self, request: Request, *, takes_tab: bool, new_tab: bool) -> Decision:
        if not self.active:
            return _UNJUDGED
        readings = Readings(request)
        opens_socket = request.headers.get("upgrade", "").lower() == "websocket"
        circumstances = judge_wire.Circumstances(takes_tab=takes_tab, opens_socket=opens_socket)
        decision = judge_wire.judge_request(self.rules, readings, circumstances)
        if decision.allowed:
            self._passed(readings, decision, takes_tab)
            return decision
        if judge_wire.can_be_excused(decision) and self._is_page_s_own(
            readings, decision, takes_tab, new_tab
        ):
            decision = judge_wire.as_unprompted(self.rules, readings, decision, takes_tab=takes_tab)
        return self._recorder.decided(decision, self._acting_step)

    def permit_message(self, message: Message) -> Decision:
        if not self.active:
            return _UNJUDGED
        decision = judge_wire.judge_message(self.rules, message)
        route = ("message", decision.operation)
        if judge_wire.can_be_excused(decision) and self._authorship.is_unprompted(route, None):
            decision = replace(decision, outcome="noted")
        return self._recorder.decided(decision, self._acting_step) if decision.operation else decision

    def permit_command(self, line: CommandLine) -> Decision:
        return self._recorder.decided(judge_command(self.rules, line))

    def note(self, text: str) -> None:
        self._recorder.decided(Decision(outcome="noted", layer="action", attempted="", reason=text))

    def may_visit(self, url: str) -> bool:
        return not self.active or self.rules.may_visit(origin_of(url))

    def page_loaded(self, url: str) -> None:
        self._authorship.page_loaded(url)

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
        return self._authorship.is_unprompted((request.route, decision.operation), referer)

    def _passed(self, request: Readings, decision: Decision, takes_tab: bool) -> None:
        self._made += [c for c in self._awaited if c not in self._made and request.must_match(_matcher(c))]
        write = judge_wire.is_write(self.rules, request)
        if write or takes_tab:
            method, url = request.request.method, request.request.url
            self._recorder.sent(RequestSent(method=method, url=url, write=write, operations=decision.matched))


def _matcher(criterion: RequestMade) -> RequestMatcher:
    return RequestMatcher(**{key: getattr(criterion, key) for key in RequestMatcher.__struct_fields__})
