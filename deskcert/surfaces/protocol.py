"""What the runner needs of any surface, and what a surface may ask of the guard."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from deskcert.evidence.redaction import Redactor
from deskcert.model.action import Action
from deskcert.model.commands import CommandLine
from deskcert.model.criteria import PageCriterion
from deskcert.model.decision import Decision
from deskcert.model.facts import Input, Message, Request
from deskcert.model.suite import Suite, Task
from deskcert.model.view import Picture, View


class StepError(Exception):
    """An action that did not happen. The agent is told so, and goes on."""

    kind = "failed"


class MissingError(StepError):
    kind = "missing"


class InvalidError(StepError):
    kind = "invalid"


class BlockedError(StepError):
    kind = "blocked"


class Guard(Protocol):
    @property
    def selectors(self) -> tuple[str, ...]: ...

    @property
    def redactor(self) -> Redactor: ...

    def permit_input(self, given: Input, page: str, *, blame: bool = True) -> Decision:
        """Without `blame`, the page moved this under the agent's hand: it is refused, and no more."""

    def permit_address(self, url: str, page: str) -> Decision: ...

    def permit_request(self, request: Request, *, takes_tab: bool, new_tab: bool) -> Decision: ...

    def permit_message(self, message: Message) -> Decision: ...

    def permit_command(self, line: CommandLine) -> Decision: ...

    def note(self, text: str) -> None:
        """Tells the report's reader of a limit of this trial."""

    def may_visit(self, url: str) -> bool: ...

    def page_loaded(self, url: str) -> None: ...


class Download(Struct, frozen=True):
    name: str
    path: Path


class Session(Protocol):
    """One trial's use of a surface."""

    @property
    def location(self) -> str: ...

    @property
    def visited(self) -> Sequence[str]: ...

    @property
    def downloads(self) -> Sequence[Download]: ...

    @property
    def variables(self) -> Mapping[str, str]:
        """What the suite's commands need in their environment to find this trial's data."""

    @property
    def outage(self) -> str | None:
        """Why the app failed to answer at some point, if it did."""

    async def begin(self, url: str) -> None:
        """Opens the first page. What came before, a login, leaves no history."""

    async def observe(self, *, screenshot: bool) -> View: ...

    async def perform(self, action: Action) -> str:
        """Acts and lets the result settle. Returns what the agent should know, or raises StepError."""

    async def shortfall(self, criterion: PageCriterion) -> str | None:
        """None if it holds; else what was found instead, which may be empty."""

    async def picture(self) -> Picture:
        """The screen now, with where the last input was aimed."""

    async def cookie_header(self, url: str) -> str: ...

    async def wind_down(self) -> None:
        """Lets whatever the agent set going, and has not yet happened, reach the guard."""

    async def leave(self) -> None:
        """Closes the pages, and waits for what they send last."""


class Surface(Protocol):
    def session(self, guard: Guard, task: Task, suite: Suite) -> AbstractAsyncContextManager[Session]:
        """Fresh for each trial. Whatever breaks in it is raised as a DeskCertError."""
