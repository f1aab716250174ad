"""Reads the app's data during a trial, and has what the trial changed judged."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from deskcert.data.watch import Watch
from deskcert.guard.guard import TrialGuard
from deskcert.model.activity import DataState, Write
from deskcert.model.data import DataChanges
from deskcert.model.effects import Effects
from deskcert.model.events import Check
from deskcert.model.scorecard import TrialChanges
from deskcert.policy.effects.judge import Finding
from deskcert.policy.effects.rows import table_rank, without_noise
from deskcert.runner.app import App
from deskcert.runner.trial.criteria import Checker

LATE_ROWS_S = 3.0
"""How long after a write its last row may come."""
_LATE_WORK_S = 5
_AT_REST_S = 0.15
_POLL_S = 0.05
_MOST_REPORTED = 100


class TrialEffects:
    """What one trial changes. In a task that has effects, the data is read after every step."""

    def __init__(self, guard: TrialGuard, app: App) -> None:
        self._guard = guard
        self._app = app
        self._log = guard.activity
        self._is_judged = guard.rules.task.effects is not None and not guard.rules.learns
        self._watch: Watch | None = None
        self._judged_writes: tuple[Write, ...] = ()

    @asynccontextmanager
    async def watching(self, checker: Checker) -> AsyncIterator[None]:
        """Logging in and opening the first page write too, so this comes after both."""
        if not self._app.data:
            yield
            return
        async with self._app.data.watch(checker.fetch) as self._watch:
            yield

    @property
    def watch(self) -> Watch | None:
        return self._watch

    async def step_ended(self) -> None:
        if self._guard.rules.goes_by_effects:
            await self.read()

    async def read(self, *, late: bool = False) -> bool:
        """Says whether the data differs from when it was last read."""
        changes = await self._watch.changes() if self._watch else DataChanges()
        is_news = self._log.data_read(self._guard.recorder.step, changes, late=late)
        if self._watch and self._guard.rules.goes_by_effects and (ids := self._log.unnamed_ids()):
            self._log.name_ids(dict.fromkeys(ids, "") | await self._watch.stable_names(ids))
        writes = self._log.activity.writes
        if self._is_judged and (is_news or writes != self._judged_writes):
            self._judged_writes = writes
            self._record(self._guard.judge.violations())
        return is_news

    async def await_done(self) -> None:
        """An app may work on after its reply, and some stop when the page's WebSocket closes."""
        deadline = time.monotonic() + _LATE_WORK_S - self._log.quiet_s
        while self._watch and self._is_judged and time.monotonic() < deadline:
            if self.left_wrong or all(check.held for check in self.checks):
                return
            await asyncio.sleep(_POLL_S)
            await self.read()

    async def await_rest(self) -> None:
        """A late row must not fail this trial, nor be charged to the next."""
        await self.read()
        if not self._watch or self._log.quiet_s > _LATE_WORK_S:
            return
        any_late = any(task.effects and task.effects.late for task in self._app.suite.tasks)
        effects = self._guard.rules.task.effects
        late = effects.late if effects and self._is_judged else any_late and not self._guard.rules.learns
        changed_at = time.monotonic() - self._log.quiet_s
        deadline = time.monotonic() + _LATE_WORK_S
        while time.monotonic() < deadline:
            doubtful = self._is_judged and self._guard.judge.has_unexplained_write
            patience_s = LATE_ROWS_S + 1 if late else LATE_ROWS_S if doubtful else 0
            if time.monotonic() - changed_at >= _AT_REST_S and self._log.quiet_s >= patience_s:
                return
            await asyncio.sleep(_POLL_S)
            earlier = self._last_rows()
            if await self.read() and self._last_rows() != earlier:
                changed_at = time.monotonic()

    def conclude(self) -> None:
        if self._is_judged:
            judge = self._guard.judge
            self._record([*judge.violations(), *judge.last_findings()])

    @property
    def checks(self) -> list[Check]:
        return self._guard.judge.checks if self._is_judged else []

    @property
    def is_settled(self) -> bool:
        """The job is done, nothing else has changed, and nothing more is expected."""
        if not self._is_judged:
            return True
        judge = self._guard.judge
        in_doubt = self._effects.late or judge.has_unexplained_write or any(judge.last_findings())
        return all(check.held for check in judge.checks) and not in_doubt

    @property
    def left_wrong(self) -> bool:
        return self._is_judged and self._guard.judge.left_wrong

    @property
    def changes(self) -> TrialChanges:
        activity, words = self._log.activity, self._guard.wording
        writes = [write for write in activity.writes if write.author != "page"]
        changes = self._last_state().changes
        own = Effects(data=self._effects.data)
        rows = without_noise(changes.rows, own, activity)
        rows.sort(key=lambda change: table_rank(change, own))
        return TrialChanges(
            writes=tuple(map(words.reported_write, writes[:_MOST_REPORTED])),
            rows=tuple(map(words.reported_row, rows[:_MOST_REPORTED])),
            unlisted_rows=len(rows[_MOST_REPORTED:]) + sum(changes.unlisted.values()),
        )

    @property
    def _effects(self) -> Effects:
        return self._guard.rules.task.effects or Effects()

    def _last_state(self) -> DataState:
        return next(reversed(self._log.activity.states), DataState(0, DataChanges()))

    def _last_rows(self) -> object:
        return without_noise(self._last_state().changes.rows, self._effects, self._log.activity)

    def _record(self, findings: Iterable[Finding]) -> None:
        for step, decision in findings:
            self._guard.recorder.decided(decision, step, blocked=False)
