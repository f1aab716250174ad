"""Where a trial's approvals stand. Each change makes a new state."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field

from deskcert.model.facts import Input
from deskcert.model.policy_keys import Approval

Subject = Input | str
"""What an approval is bound to: an input, an address or a command."""


class Grant(Struct, frozen=True, kw_only=True):
    """An approval in force. It is granted, then its input is sent, then it may be confirmed, then spent."""

    operations: tuple[str, ...]
    approver: str
    subject: Subject | None
    """None when it was granted to a request or a message."""
    payload: Mapping[str, Any] = field(default_factory=dict)
    """What the operation's request has to carry."""
    shown: Mapping[str, str] = field(default_factory=dict)
    """What a person saw, and no request may contradict."""
    provisional: Approval | None = None
    """Held ready for a control that does not show which operation it is. It is given back if not spent."""
    step: int = 0
    """When its input was sent. 0 until then."""
    confirmed: bool = False
    spent: bool = False
    paused: bool = False
    """The last input was some other control of the dialog, so only the operation's own request is covered."""
    sent: frozenset[bytes] = frozenset()
    """A digest of each of the operation's requests so far."""


class Refusal(Struct, frozen=True):
    """Something that the agent was told not to try again."""

    subject: Subject
    operation: str
    step: int


class ApprovalState(Struct, frozen=True, kw_only=True):
    """All that a decision needs to know of approvals."""

    unused: tuple[Approval, ...] = ()
    grant: Grant | None = None
    refusals: tuple[Refusal, ...] = ()
