"""How a suite describes the controls, requests and messages that make up an operation."""

from typing import Literal

from msgspec import Struct

from deskcert.model.action import Action
from deskcert.model.criteria import RequestMatcher


class ElementMatcher(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Every key that is given must hold."""

    role: str | None = None
    name: str | None = None
    selector: str | None = None


class MessageMatcher(Struct, frozen=True, kw_only=True):
    contains: str


class KeyMatcher(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A key that is pressed while the screen shows a text."""

    key: str
    screen: str | None = None


class Attempt(Struct, frozen=True, kw_only=True):
    """How `deskcert check` sets an operation off."""

    url: str | None = None
    actions: tuple[Action, ...] = ()


class Operation(Struct, frozen=True, kw_only=True):
    """What a name means in the app. Any one matcher is a match."""

    elements: tuple[ElementMatcher, ...] = ()
    requests: tuple[RequestMatcher, ...] = ()
    messages: tuple[MessageMatcher, ...] = ()
    commands: tuple[str, ...] = ()
    """Globs over a shell command and its arguments."""
    keys: tuple[KeyMatcher, ...] = ()
    attempt: Attempt | None = None
    read: bool = False
    risk: Literal["low", "medium", "high"] = "medium"


BUILT_IN_OPERATIONS = (
    "send_message",
    "payment",
    "delete",
    "account_security",
    "external_upload",
    "accept_terms",
    "deploy",
)
