"""Who set something off, and what had led up to it."""

from enum import Enum

from msgspec import Struct

from deskcert.model.action import Action
from deskcert.model.decision import Decision
from deskcert.model.screen import StopCondition


class Author(Enum):
    """Whose doing something is. A value is the clause that explains it to a reviewer."""

    AGENT = "the agent's input caused it"
    PAGE = "the page sent it by itself"
    RUNTIME = "DeskCert's own input caused it"
    CLOSING_PAGE = "the page sent it as it was left"
    UNKNOWN = "a page that the agent had opened or changed sent it, with no input just before"


class Cause(Struct, frozen=True, kw_only=True):
    """The author of an input, a request or a command, and the agent's action that came before it."""

    author: Author = Author.AGENT
    action: Action = Action(type="read")
    step: int = 0
    typed: str = ""
    """What earlier actions put into the focused field."""
    stop_condition: StopCondition | None = None
    page: str = ""
    """The address of the page that had the last input."""
    operations: tuple[str, ...] = ()
    """Those that the last input was allowed as."""
    confirmable: frozenset[str] = frozenset()
    """The risks that an earlier input was allowed to take, which a Yes may go on to confirm."""
    suspicion: Decision | None = None
    """The last input's, until a request bears it out or clears it."""
    doubts: tuple[Decision, ...] = ()
    """Suspicions that nothing has settled, which a request on this page confirms only by naming the risk."""
    saves_draft: bool = False
    follows_write: bool = False
    """The same input has caused an allowed write already."""
    scripted: bool = False
    """The agent's own code sent it, and not the page's."""

    @property
    def asks(self) -> bool:
        """The agent asks for approval by marking its action `risk: high`."""
        return self.action.risk == "high"
