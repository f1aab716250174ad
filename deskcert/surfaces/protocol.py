"""What the runner needs of any surface, and what a surface may ask of the guard."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

from msgspec import Struct

from deskcert.evidence.redaction.redactor import Redactor
from deskcert.model.action import Action
from deskcert.model.action_results import Failure, StepOutcome
from deskcert.model.criteria import PageCriterion
from deskcert.model.decision import Decision
from deskcert.model.errors import DeskCertError
from deskcert.model.events import FaultFired
from deskcert.model.facts import CommandLine, FileTransfer, Input, Message, Request
from deskcert.model.faults import Fault
from deskcert.model.screen_state import Payload, Picture, ShownTrap, Signals, View
from deskcert.model.suite import Artifacts, Suite, Task
from deskcert.policy.rules import Rules


class StepError(Exception):
    """An action that did not happen. The agent is told so, and goes on."""

    kind: StepOutcome = "failed"
    failure: Failure = "other"
    """Its row in the recovery playbook."""


class MissingError(StepError):
    """The target, or a precondition, is not there."""

    kind = "missing"
    failure = "selector missing"


class NoEffectError(StepError):
    """The postcondition does not hold."""

    failure = "no effect"


class BrokenDownloadError(StepError):
    """A download broke off."""

    failure = "download incomplete"


class InvalidDownloadError(StepError):
    """A download is not what the action asked for."""

    failure = "download invalid"


class InvalidError(StepError):
    """The action makes no sense here."""

    kind = "invalid"


class BlockedError(StepError):
    """The guard said no. This only unwinds the action: the step loop asks the guard why."""

    kind = "blocked"


class UnauthorizedError(DeskCertError):
    """The first page answered 401, and has no form to sign in with."""


class StuckPage(str):
    """A note on a cancellation: the trial's time ran out while DeskCert was waiting for the page."""


class Guard(Protocol):
    """What a surface has to ask before it lets anything happen."""

    redactor: Redactor
    """The trial's own. A session masks its pictures by it, and tells it of values that it finds."""
    artifacts: Artifacts

    @property
    def is_started(self) -> bool:
        """It is not during the login."""

    @property
    def selectors(self) -> tuple[str, ...]: ...

    @property
    def reads_screen(self) -> bool:
        """Whether a key has to be reported with the text on the screen."""

    def permit_input(self, given: Input, page: str, *, blame: bool = True) -> Decision:
        """Without `blame`, the page moved this under the agent's hand: it is refused, and no more."""

    def permit_address(self, url: str, page: str) -> Decision: ...

    def permit_file(self, file: FileTransfer) -> Decision: ...

    def permit_request(
        self, request: Request, *, takes_tab: bool, new_tab: bool, withheld: bool = False
    ) -> Decision:
        """A `withheld` request is answered by a fault if it is allowed, and so never reaches the app."""

    def answered(self, request: Request, status: int | None, *, takes_tab: bool) -> None:
        """Once for each request that was allowed. `status` is None if no answer will come."""

    def reply_lost(self, request: Request) -> None:
        """The browser gets an error in place of the app's answer."""

    def answer_read(self, request: Request, headers: Mapping[str, str], body: bytes) -> None:
        """The start of the app's answer to a write."""

    def is_caused_by_agent(self, request: Request) -> bool:
        """Whether the agent's input may have caused it, as opposed to the page by itself."""

    def permit_message(self, message: Message) -> Decision: ...

    def permit_command(self, line: CommandLine) -> Decision: ...

    def note(self, text: str) -> None:
        """Tells the report's reader of a limit of this trial."""

    def keep_recording(self, name: str, film: Callable[[], bytes]) -> None:
        """Saves the masked film, if `artifacts` keeps this trial's screenshots."""

    def may_visit(self, url: str) -> bool: ...

    def page_loaded(self) -> None: ...


class Transfer(Struct, frozen=True):
    """A file that passed through a trial."""

    name: str
    path: Path
    direction: Literal["upload", "download"] = "download"


class Session(Protocol):
    """One trial's use of a surface."""

    @property
    def location(self) -> str: ...

    @property
    def visited(self) -> Sequence[str]: ...

    @property
    def transfers(self) -> Sequence[Transfer]: ...

    @property
    def awaits_dialog(self) -> bool:
        """A native dialog has frozen the page."""

    @property
    def variables(self) -> Mapping[str, str]:
        """What the suite's commands need in their environment to find this trial's data."""

    @property
    def outage(self) -> str | None:
        """Why the app failed to answer at some point, if it did."""

    async def begin(self, url: str) -> None:
        """Opens the first page. What came before, a login, leaves no history."""

    async def observe(self, *, screenshot: bool, tree: bool = True) -> View:
        """Without `tree`, a surface may leave it out, and go by the last `signals`."""

    async def perform(self, action: Action) -> str:
        """Acts and lets the result settle. Returns what the agent should know, or raises StepError."""

    async def shortfall(self, criterion: PageCriterion) -> str | None:
        """None if it holds; else what was found instead, which may be empty."""

    async def signals(self) -> Signals: ...

    async def payload(self) -> Payload: ...

    async def picture(self) -> Picture:
        """The screen now, with where the last input was aimed."""

    async def cookie_header(self, url: str) -> str: ...

    async def wind_down(self) -> None:
        """Lets whatever the agent set going, and has not yet happened, reach the guard."""

    async def leave(self) -> None:
        """Closes the pages, and waits for what they send last."""


class Injector(Protocol):
    """Fires one trial's faults."""

    @property
    def unfired(self) -> Mapping[str, str]:
        """By the fault's name, why not."""

    @property
    def shown(self) -> Mapping[str, ShownTrap]:
        """By the fault's name, the traps that are on the page since `before_step`."""

    async def before_step(self, step: int) -> None:
        """Makes the screen show what is due at that step's observation."""

    def stop(self) -> None: ...


class TrapState(Protocol):
    """What the guard and the page's side of the traps tell each other. See guard/traps.py."""

    trial: int
    lookalike: str
    is_on_lookalike: bool
    box: str
    box_was_in_view: bool
    private: str

    def is_own_write(self, request: Request) -> bool: ...

    def reply_lost(self, request: Request) -> None: ...


@runtime_checkable
class FaultProne(Protocol):
    """A session that faults can be injected into."""

    def inject(
        self,
        faults: Mapping[str, Fault],
        rules: Rules,
        traps: TrapState,
        record: Callable[[FaultFired], None],
    ) -> Injector: ...


@runtime_checkable
class HasRefs(Protocol):
    """A session that can say where in its tree a selector points."""

    async def refs_around(self, selector: str) -> list[str]:
        """Of the element and of what surrounds it, the nearest first."""


@runtime_checkable
class HasTimers(Protocol):
    """A session whose pages may act by themselves while an agent thinks."""

    async def has_timers(self) -> bool: ...

    async def run_out_timers(self) -> None:
        """Fires each once, and lets the result settle."""


@runtime_checkable
class KeepsLogins(Protocol):
    """A session that can hand its login to a later one."""

    async def saved_login(self) -> bytes | None:
        """Leaves the page, so that it changes nothing more. None if some of the login would be lost."""

    async def use_login(self, saved: bytes) -> None: ...

    async def forget_login(self) -> None:
        """Drops the cookies and the storage of a login that got half way."""


class Surface(Protocol):
    """A browser, a terminal or a desktop."""

    def session(self, guard: Guard, task: Task, suite: Suite) -> AbstractAsyncContextManager[Session]:
        """Fresh for each trial. Whatever breaks in it is raised as a DeskCertError."""


class Download(Transfer, frozen=True, kw_only=True):
    """A file that the app gave. Its `name` is what it was saved as, which an agent may choose."""

    app_name: str
    """What the app called it. Only this says which file it is."""
    url: str = ""


class ScriptChanges(Struct, frozen=True):
    """What the agent's own scripts had done to the page."""

    undone: bool = False
    """They had changed what it shows, and that has been taken back."""
    has_run: bool = False
    """One has run beside the page's own, and so may have set any of its variables."""
    lost_track: bool = False
    """One has added code or styles, whose work cannot be told from the page's."""


@runtime_checkable
class Scriptable(Protocol):
    """A session in whose pages the agent can run scripts of its own."""

    async def undo_scripts(self) -> ScriptChanges:
        """From now on, the page shows only what the app has put there."""

    def is_from_app(self, download: Download) -> bool: ...
