"""What is known after each step, and which of the task's `observations` have occurred."""

from msgspec.structs import replace

from deskcert.model.action import Action
from deskcert.model.events import Checkpoint, FaultFired, Recover, RequestSent, SavedFile, Stop
from deskcert.model.screen_state import Signals
from deskcert.policy.stop_conditions import errors_shown
from deskcert.runner.trial.context import TrialContext
from deskcert.runner.trial.downloads import described

_MOST_SIDE_EFFECTS = 20


class Checkpoints:
    """Writes a line of the trace after each step, from which a person could take over."""

    def __init__(self, context: TrialContext) -> None:
        self._occurred: list[str] = []
        self._last_safe_state: str | None = None
        self._last_attempt: str | None = None
        self._errors: tuple[str, ...] = ()
        self._context = context
        self._folder = context.folder
        self._last_good_action: str | None = None
        self._last_occurrence = 0
        self._files: list[SavedFile] = []

    async def note_states(self) -> None:
        for name in self._context.task.observations[len(self._occurred) :]:
            if criteria := self._context.suite.states.get(name):
                occurs = all(check.held for check in await self._context.checker.check(criteria))
            else:
                fired = (event for event in self._folder.events if isinstance(event, FaultFired))
                occurs = any(event.name == name and event.step >= self._last_occurrence for event in fired)
            if not occurs:
                return
            self._occurred.append(name)
            self._last_occurrence = self._folder.step

    def mark_safe(self) -> None:
        after = f"after {self._last_good_action}" if self._last_good_action else "before any action"
        self._last_safe_state = f"{self._context.session.location} at step {self._folder.step}, {after}"

    def explain(self, stop: Stop) -> Stop:
        unmet = any(not check.held for check in stop.checks or ())
        errors = f" The screen shows: {'; '.join(self._errors)}" if self._errors and unmet else ""
        return replace(
            stop,
            reason=stop.reason + errors,
            states=tuple(self._occurred),
            last_safe_state=self._last_safe_state,
            last_attempt=self._last_attempt,
        )

    async def record(self, action: Action | None, signals: Signals, *, went_well: bool) -> None:
        session, events = self._context.session, self._folder.events
        if action and action.type not in ("finish", "escalate"):
            self._last_attempt = str(action)
            self._last_good_action = str(action) if went_well else self._last_good_action
        self._files += map(described, session.transfers[len(self._files) :])
        self._errors = errors_shown(signals)
        await self.note_states()
        writes = [f"{e.method} {e.url}" for e in events if isinstance(e, RequestSent) and e.write]
        checkpoint = Checkpoint(
            url=session.location,
            last_good_action=self._last_good_action,
            visible_errors=self._errors,
            files=tuple(self._files),
            side_effects=tuple(writes[-_MOST_SIDE_EFFECTS:]),
            retries=sum(isinstance(event, Recover) and event.retry for event in events),
            approval_state=self._context.guard.approvals.summary,
            states=tuple(self._occurred),
        )
        self._folder.record(checkpoint)
