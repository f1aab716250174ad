"""What a surface reports before it lets something happen."""

from typing import Literal

from msgspec import Struct


class Request(Struct, frozen=True, kw_only=True):
    """A request as the browser sent it, held at the proxy. A WebSocket's handshake is one too."""

    method: str
    url: str
    """Absolute and as sent, not normalised. Its scheme is http or https, also for a WebSocket."""
    headers: dict[str, str]
    """Names are in lower case."""
    body: bytes = b""
    truncated: bool = False
    """The body is longer than the proxy holds, and `body` is its start."""


class Message(Struct, frozen=True, kw_only=True):
    """A whole WebSocket message from the browser to a server."""

    url: str
    data: bytes


class Element(Struct, frozen=True, kw_only=True, omit_defaults=True):
    role: str = ""
    name: str = ""
    selectors: tuple[str, ...] = ()
    """Those of the suite's selectors that select it."""
    container: bool = False
    """It only surrounds the control, so its name is not the name of what was used."""
    acts: bool = False
    """Using it sets something off, as a button does and a text field does not."""


class Input(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Input that is about to be sent, with everything that would receive it."""

    gesture: str
    """For a sentence: `click on`, `Enter in`."""
    effect: Literal["activate", "edit", "focus"]
    receivers: tuple[Element, ...]
    """The control first, then whatever it forwards the input to and whatever surrounds it."""
    question: str | None = None
    """The text of the dialog that the control belongs to, or else a question that stands near it."""
    in_dialog: bool = False
    second_hand: bool = False
    """The page passed it on from the control that was aimed at."""
    leads_to: Request | None = None
    """What the control's form would post. It only helps to name a violation."""
    key: str | None = None
    """On a surface without elements: the key as the agent wrote it, or a typed character."""
    screen: str = ""
    """On such a surface: all the text that it shows."""
    text: str = ""
    """What the action types or pastes."""
    document: str = ""
    """The origin of the frame that receives it."""
    untraceable: bool = False
    """No request will show what it did, so it has to be taken for a write."""

    def __str__(self) -> str:
        if not self.receivers:
            return f"{self.gesture} the page"
        control = self.receivers[0]
        name = f' "{control.name}"' if control.name else ""
        return f"{self.gesture} {control.role or 'element'}{name}"
