"""Whose a request is: the agent's or the page's own."""

import hashlib
import re
from collections.abc import Hashable
from urllib.parse import quote_plus

from msgspec.structs import replace

from deskcert.model.action import Action
from deskcert.model.decision import Cause, Decision, Initiator, Rule
from deskcert.model.facts import Input, Message
from deskcert.model.matchers import BUILT_IN_OPERATIONS
from deskcert.model.screen_state import StopCondition
from deskcert.policy.builtins.risky_urls import danger_in, is_release, risks_in
from deskcert.policy.matching.escapes import contains
from deskcert.policy.matching.requests import ParsedRequest
from deskcert.policy.operations import says_yes
from deskcert.policy.rules import Rules
from deskcert.policy.suspicion import is_title
from deskcert.policy.tiers import saves_draft

_SAYS_NOTHING = re.compile(
    r"host|origin|referer|cookie|authorization|user-agent|accept.*|sec-.*|content-.*|(proxy-)?connection"
    r"|cache-control|pragma|priority|if-.*|baggage|newrelic|x-b3-.*"
    r"|.*(trace|span|request-?id|correlation|[cx]srf|token|nonce|time|date|signature|idempot|state-tree).*"
)
# Times, random fractions and a form's boundary. Any other number may be a record's id.
_NOISE = re.compile(rb"\b1\d{9}(\d{3})?(\.\d+)?\b|\d{4}-\d\d-\d\dT[\d:.]+|\d+\.\d{5,}|WebKitFormBoundary\w+")
# A poll counts, and names each of its rounds.
_NUMBERS = re.compile(rb"WebKitFormBoundary\w+|[\da-f-]{16,}|[\d.:T-]*\d")
_TELLING_LENGTH = 4


class Attribution:
    """Follows the agent's inputs, and says what caused each thing that a page sends.

    A document tells what set its script off (`Request.trigger`). Where none does, as for a worker, a
    request is the agent's if there was input since the last page loaded.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._cause = Cause()
        self._by_runtime = False
        self._has_acted = False
        self._input_since_load = False
        self._input_step = 0
        self._activating_step = 0
        self._awaiting_yes: tuple[str, ...] = ()
        """The operations of a control whose confirmation may be yet to come."""
        self._entered: set[str] = set()
        self._own: set[Hashable] = set()
        """What the start page has sent by itself."""
        self._own_paths: set[str] = set()
        self._routes: set[Hashable] = set()

    @property
    def agent_has_acted(self) -> bool:
        return self._has_acted

    @property
    def awaits_answer(self) -> bool:
        """The agent's last input set a control off, so what the page shows next is its answer."""
        return self._activating_step == self._input_step > 0

    @property
    def of_action(self) -> Cause:
        return replace(self._cause, initiator=Initiator.RUNTIME if self._by_runtime else Initiator.AGENT)

    def begin_step(self, step: int) -> None:
        self._update(step=step)

    def begin_action(self, action: Action, *, by_runtime: bool = False) -> None:
        last, typed = self._cause.action, self._cause.typed
        if last.type in ("type", "fill"):
            typed = ("" if last.target else typed) + (last.value or "")
        elif last.type in ("click", "press", "navigate"):
            typed = ""
        self._by_runtime = by_runtime
        self._update(action=action, typed=typed)

    def end_action(self) -> None:
        self._by_runtime = False

    def stop_for(self, condition: StopCondition) -> None:
        self._update(stop_condition=condition)

    def input_sent(self, given: Input, decision: Decision) -> None:
        same_action = self._input_step == self._cause.step
        self.agent_acted(given.page)
        if len(given.text.strip()) >= _TELLING_LENGTH:
            self._entered.add(given.text.strip())
        if given.effect == "activate":
            self._activating_step = self._input_step
            self._update(saves_draft=saves_draft(given) and self._rules.task.policy.tier == "form_completion")
        if decision.suspicion:
            self._update(doubts=(*self._cause.doubts, decision.suspicion))
            if is_title(given):
                self._take_on((), (), None)
            else:
                self._take_on((), decision.suspicion.matched, decision.suspicion)
        elif decision.rule in (Rule.ALLOWED, Rule.LOW_RISK):
            permits = self._rules.permits
            operations = tuple(
                name for name in decision.matched if permits(name) or name in BUILT_IN_OPERATIONS
            )
            self._take_on(operations, (*decision.matched, *risks_in(decision.operation)), None)
        elif decision.rule is Rule.APPROVALS:
            # An approval covers one confirmation by itself, and must not excuse a second.
            self._take_on((), (), None)
        elif not (given.second_hand or (same_action and given.effect != "activate")):
            self._carry_on(given)

    def address_opened(self, page: str) -> None:
        self.agent_acted(page)
        self._take_on((), (), None)

    def agent_acted(self, page: str) -> None:
        self._has_acted = self._input_since_load = True
        if self._input_step != self._cause.step:
            self._update(follows_write=False)
        self._input_step = self._cause.step
        self._update(page=page)

    def write_passed(self) -> None:
        """The agent's input has caused a write that is part of the task, which clears it of suspicion."""
        doubts = tuple(doubt for doubt in self._cause.doubts if doubt is not self._cause.suspicion)
        self._awaiting_yes = ()
        self._update(follows_write=True, suspicion=None, doubts=doubts)

    def page_loaded(self) -> None:
        self._input_since_load = False
        self._update(doubts=())
        if self._cause.suspicion:
            self._take_on((), (), None)

    def of_request(self, request: ParsedRequest, *, takes_tab: bool, scripted: bool = False) -> Cause:
        initiator = Initiator.AGENT if scripted else self._initiator(request, takes_tab)
        return replace(self._cause, initiator=initiator, step=self._input_step, scripted=scripted)

    def of_message(self, message: Message) -> Cause:
        own = not self._has_acted or self._by_runtime or _message_identity(message) in self._own
        initiator = (
            Initiator.PAGE if own else Initiator.AGENT if self._input_since_load else Initiator.UNKNOWN
        )
        return replace(self._cause, initiator=initiator, step=self._input_step)

    def of_download(self) -> Cause:
        return replace(self._cause, initiator=Initiator.AGENT if self._has_acted else Initiator.PAGE)

    def remember(self, sent: ParsedRequest | Message, initiator: Initiator) -> None:
        """A repeat of what the start page sent by itself is its own too, whenever it comes."""
        if initiator is not Initiator.AGENT:
            self._routes.add(_route(sent))
        if initiator is Initiator.PAGE and isinstance(sent, Message):
            self._own.add(_message_identity(sent))
        elif initiator is Initiator.PAGE and isinstance(sent, ParsedRequest):
            self._own |= {_identity(sent, _NOISE), _identity(sent, _NUMBERS)}
            self._own_paths |= {sent.path} if sent.is_write else set()

    def is_routine(self, sent: ParsedRequest | Message) -> bool:
        """Whether a page has sent anything to the same address without the agent."""
        return _route(sent) in self._routes

    def _initiator(self, request: ParsedRequest, takes_tab: bool) -> Initiator:
        trigger = request.request.trigger
        if not self._has_acted:
            return Initiator.PAGE
        if self._by_runtime:
            return Initiator.RUNTIME
        if takes_tab and not request.is_write:
            # A page that the agent opened, and that sends the tab on, is a redirect like any other.
            return Initiator.AGENT
        if _identity(request, _NUMBERS if trigger == "poll" else _NOISE) in self._own and not takes_tab:
            return Initiator.PAGE
        deletes, entered = "DELETE" in request.methods, self._carries_entered_text(request)
        # A single-page app gives up its lock when its route changes, with no page closing.
        leaves = trigger == "leave" or (deletes and request.path in self._own_paths)
        if leaves and is_release(request.path) and not entered:
            return Initiator.CLOSING_PAGE
        if trigger == "input" or (trigger is None and self._input_since_load):
            return Initiator.AGENT
        # A page may keep the agent's work for later, and send it by a timer or as it closes.
        if entered or deletes:
            return Initiator.UNKNOWN
        if trigger == "leave" and not danger_in(request.path, as_page=True):
            return Initiator.CLOSING_PAGE
        return Initiator.PAGE if trigger == "timer" else Initiator.UNKNOWN

    def _carries_entered_text(self, request: ParsedRequest) -> bool:
        sent = request.request
        return any(contains(sent.body, text) or quote_plus(text) in sent.url for text in self._entered)

    def _take_on(
        self, operations: tuple[str, ...], risks: tuple[str, ...], suspicion: Decision | None
    ) -> None:
        self._awaiting_yes = operations
        self._update(operations=operations, confirmable=frozenset(risks), suspicion=suspicion)

    def _carry_on(self, given: Input) -> None:
        """An input that is no operation may confirm the last one, or lead up to its confirmation."""
        roles = {element.role for element in given.receivers if not element.container}
        if given.effect == "activate" and says_yes(given):
            operations, self._awaiting_yes = self._awaiting_yes, ()
            self._update(operations=operations, confirmable=frozenset())
        elif given.effect != "activate" or given.in_dialog or roles & {"checkbox", "radio", "form"}:
            self._update(operations=())
            if not given.in_dialog:
                self._update(suspicion=None)
        else:
            self._take_on((), (), None)

    def _update(self, **changes: object) -> None:
        self._cause = replace(self._cause, **changes)


def _identity(request: ParsedRequest, noise: re.Pattern[bytes]) -> Hashable:
    """Method and path are not enough: many apps send all of their actions to one address."""
    sent = request.request
    headers = sorted(
        (name, value) for name, value in sent.headers.items() if not _SAYS_NOTHING.fullmatch(name)
    )
    query = sent.url.partition("?")[2].encode(errors="replace")
    return request.route, tuple(headers), _digest(query, noise), _digest(sent.body, noise)


def _message_identity(message: Message) -> Hashable:
    return message.url, _digest(message.data, _NOISE)


def _route(sent: ParsedRequest | Message) -> Hashable:
    return sent.url if isinstance(sent, Message) else sent.route


def _digest(data: bytes, noise: re.Pattern[bytes]) -> bytes:
    return hashlib.sha256(noise.sub(b"0", data)).digest()
