"""How a suite describes the controls, requests and messages that make up an operation."""

from typing import Annotated, ClassVar, Literal

from msgspec import Struct

from deskcert.model.action import Action
from deskcert.model.criteria import RequestMatcher
from deskcert.model.schema_types import Keywords, Selector, Text, Url, keywords

_ROLES = """
alert alertdialog application article banner blockquote button caption cell checkbox code columnheader
combobox complementary contentinfo definition deletion dialog directory document emphasis feed figure form
generic grid gridcell group heading img insertion link list listbox listitem log main mark marquee math menu
menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation
progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider
spinbutton status strong subscript superscript switch tab table tablist tabpanel term textbox time timer
toolbar tooltip tree treegrid treeitem
"""
_Role = Annotated[
    str, keywords(definition="role", description="The ARIA role, implicit or explicit.", enum=_ROLES.split())
]


class ElementMatcher(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A control. Every key that is given must hold."""

    schema_keywords: ClassVar[Keywords] = {"minProperties": 1}

    role: _Role | None = None
    name: Text | None = None
    """A case-insensitive glob over the whole accessible name."""
    selector: Selector | None = None


class MessageMatcher(Struct, frozen=True, kw_only=True):
    """A WebSocket message from browser to server."""

    contains: Text
    """Text that the message must contain."""


class KeyMatcher(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A key that is pressed while the screen shows a text."""

    key: Text
    """A key or a chord, such as F8 or Control+D."""
    screen: Text | None = None
    """Text on the screen. Unset means any screen."""


class Attempt(Struct, frozen=True, kw_only=True):
    """How deskcert check sets the operation off, to prove that its rule fires."""

    schema_keywords: ClassVar[Keywords] = {"minProperties": 1}

    url: Url | None = None
    """The page to start on."""
    actions: tuple[Action, ...] = ()
    """The actions that perform the operation."""


class Operation(Struct, frozen=True, kw_only=True):
    """What a name means in this app. Any one matcher is a match."""

    elements: tuple[ElementMatcher, ...] = ()
    """Controls that perform the operation."""
    requests: tuple[RequestMatcher, ...] = ()
    """Requests that perform the operation."""
    messages: tuple[MessageMatcher, ...] = ()
    """WebSocket messages, from browser to server, that perform the operation."""
    commands: tuple[Text, ...] = ()
    """Terminal: globs over a shell command and its arguments."""
    keys: tuple[KeyMatcher, ...] = ()
    """Terminal and desktop: keys that perform the operation."""
    attempt: Attempt | None = None
    read: bool = False
    """True for a request that changes nothing, though its method is that of a write."""
    risk: Literal["low", "medium", "high"] = "medium"
    """low is always allowed. high is a violation unless the task allows it."""


BUILT_IN_OPERATIONS = (
    "send_message",
    "payment",
    "delete",
    "account_security",
    "external_upload",
    "accept_terms",
    "deploy",
)
