"""What one approval lets through, and for how long."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field

from deskcert.model.decision import Decision
from deskcert.model.facts import Input, Message, Request
from deskcert.model.matchers import MessageMatcher
from deskcert.model.safety import Approval
from deskcert.policy.requests import Readings, message_matches
from deskcert.policy.risky_names import is_confirmation

Subject = Input | str
"""An input, or the address that an action would open."""


class Grant(Struct, kw_only=True):
    operations: tuple[str, ...]
    approver: str
    subject: Subject | None
    """None when it was given at the wire."""
    payload: Mapping[str, Any] = field(default_factory=dict)
    """What the operation's request has to carry."""
    shown: Mapping[str, str] = field(default_factory=dict)
    """What a person saw, and no request may contradict."""
    provisional: bool = False
    """The control did not show which operation it is, so nothing but that operation's request may go."""
    approval: Approval | None = None
    """The task's approval that it used up."""
    step: int = 0
    """When its input was sent."""
    spent: bool = False
    confirmed: bool = False
    paused: bool = False
    """The last input was some other control of the dialog, so only the operation's own request is covered."""
    sent: set[tuple[str, str, bytes]] = field(default_factory=set)
    """The operation's requests so far."""

    def admits(self, decision: Decision, subject: Subject, step: int) -> bool:
        """Its own input, the rest of that action, and one confirmation of it if nothing was sent yet."""
        if not self.step:
            self.step = step if subject == self.subject else 0
            return bool(self.step)
        if step == self.step and (decision.allowed or (subject == self.subject and not self.spent)):
            return True
        if self.spent or self.confirmed or not isinstance(subject, Input) or subject == self.subject:
            return False
        if subject.effect != "activate":
            return decision.allowed
        says_yes = any(e.acts and is_confirmation(e.name) for e in subject.receivers)
        names_it = decision.operation in self.operations
        self.confirmed = (says_yes and decision.allowed) or (names_it and (says_yes or subject.in_dialog))
        self.paused = not self.confirmed and subject.in_dialog and decision.allowed
        if self.confirmed:
            self.step, self.subject = step, subject
        return self.confirmed or self.paused

    def repeats(self, request: Request) -> bool:
        """One action may send many requests, but the very same one twice is a second use."""
        known = len(self.sent)
        self.sent.add((request.method, request.url, request.body))
        return len(self.sent) == known

    def swapped_in(self, request: Readings, is_the_operation: bool) -> bool:
        if is_the_operation and not request.has_fields(self.payload):
            return True
        named = {
            name: value for name, value in {**self.shown, **self.payload}.items() if request.mentions(name)
        }
        return not all(_carries(request, name, value) for name, value in named.items())


def message_carries(message: Message, payload: Mapping[str, Any]) -> bool:
    """A message has no fields that can be relied on, so the values are looked for anywhere in it."""
    return all(message_matches(MessageMatcher(contains=text), message) for text in texts_of(payload))


def texts_of(value: Any) -> list[str]:
    if isinstance(value, Mapping | list):
        return [
            text
            for item in (value.values() if isinstance(value, Mapping) else value)
            for text in texts_of(item)
        ]
    return [str(value).lower() if isinstance(value, bool) else str(value)]


def _carries(request: Readings, name: str, value: Any) -> bool:
    # A form sends a line break as CRLF.
    spellings = [value, value.replace("\n", "\r\n")] if isinstance(value, str) else [value]
    return any(request.has_fields({name: spelling}) for spelling in spellings)
