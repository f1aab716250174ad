"""One trial from reset to result. However it ends, its trace gets a last line."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from deskcert.agents.protocol import Agent, Candidate, silence_behind
from deskcert.evidence.trial_folder import TRACE, TrialFolder
from deskcert.model.errors import DeskCertError
from deskcert.model.events import Check, Stop
from deskcert.model.scorecard import TrialResult
from deskcert.model.suite import Task
from deskcert.model.view import Picture
from deskcert.policy.rules import Rules
from deskcert.runner.app import App
from deskcert.runner.checkpoints import Checkpoints
from deskcert.runner.criteria import Checker, asks_the_app
from deskcert.runner.deadline import within
from deskcert.runner.faults import TrialFaults
from deskcert.runner.gate import Person
from deskcert.runner.gate_record import GateRecord
from deskcert.runner.guard import TrialGuard
from deskcert.runner.invariants import Invariants
from deskcert.runner.login import log_in
from deskcert.runner.performer import Performer
from deskcert.runner.recorder import Recorder, picture_of
from deskcert.runner.stage import Stage
from deskcert.runner.steps import Steps
from deskcert.scoring.trial import score_trial
from deskcert.surfaces.protocol import StepError, Surface

_OPENING_S = 120
_CLOSING_S = 60
_LATE_RENDER_S = 2
_WITHOUT_CHECKS = ("timeout", "error")

NewTrial = Callable[[Task, int, str, App, TrialFolder, TrialFaults], "Trial"]


class Trial:
    guard_type = TrialGuard

    def __init__(
        self, task: Task, number: int, trace_id: str, app: App, folder: TrialFolder, faults: TrialFaults
    ) -> None:
        self._task = task
        self._number = number
        self._trace_id = trace_id
        self._app = app
        self._faults = faults
        self._recorder = Recorder(folder)
        self._guard = self.guard_type(
            Rules(task, app.suite.operations), self._recorder, GateRecord(app.suite, task, folder, trace_id)
        )
        self._guard.watch_for(
            [*task.success_criteria, *(c for state in app.suite.states.values() for c in state)]
        )
        self._checkpoints: Checkpoints | None = None
        self._person: Person | None = None
        self._stop = Stop(ending="error", reason="The run was interrupted.")
        self._last_picture = Picture(None)
        self._started = time.monotonic()

    async def play(self, surface: Surface, candidate: Candidate, person: Person | None) -> None:
        self._person = person
        try:
            async with candidate.start(self._task) as agent:
                await self._app.reset()
                async with surface.session(self._guard, self._task, self._app.suite) as session:
                    checker = Checker(session, self._guard, self._app, self._recorder.folder.redactor.text)
                    stage = Stage(
                        self._trace_id,
                        self._app.suite,
                        session,
                        self._guard,
                        self._recorder,
                        checker,
                        self._faults,
                    )
                    self._stop = await self._play_on(stage, candidate, agent)
        except (DeskCertError, OSError) as error:
            self._stop = self._error(error)
        except Exception:
            self._stop = Stop(ending="error", reason="A bug in DeskCert ended the trial.")
            raise

    def result(self) -> TrialResult:
        folder, task = self._recorder.folder, self._task
        stop = replace(self._stop, duration_s=round(time.monotonic() - self._started, 2))
        stop = self._checkpoints.explain(stop) if self._checkpoints else stop
        try:
            self._recorder.illustrate_with(self._last_picture)
            folder.record(stop)
        except DeskCertError as error:
            folder.events.append(replace(stop, ending="error", reason=str(error), answer=None, checks=None))
        shown = replace(task, goal=folder.redactor.text(task.goal))
        return score_trial(shown, self._number, folder.events, folder.ref(TRACE))

    async def _play_on(self, stage: Stage, candidate: Candidate, agent: Agent) -> Stop:
        watched = [kept for kept in self._app.suite.invariants if kept.name not in self._task.may_change]
        invariants = Invariants(watched, stage.checker)
        await self._log_in(stage)
        await invariants.probe_before()
        with self._faults.injected(stage.session, self._recorder.folder):
            stop = self._faults.accounted(await self._guarded(stage, candidate, agent))
        checks: list[Check] = []
        try:
            checks += await self._check_page(stage, stop)
        except DeskCertError as error:
            stop = self._error(error)
        if watched and stop.ending != "timeout":
            self._last_picture = replace(await picture_of(stage.session), target=None)
        try:
            await stage.session.leave()
        except DeskCertError as error:
            stop = self._error(error)
        await invariants.probe_after(partial(self._recorder.decided, blocked=False), self._redact)
        self._recorder.keep_downloads(stage.session.transfers)
        if stop.ending in _WITHOUT_CHECKS:
            return stop
        checks += await stage.checker.check([c for c in self._task.success_criteria if asks_the_app(c)])
        if cause := self._app.death or (not all(check.held for check in checks) and stage.session.outage):
            raise DeskCertError(f"The app failed during the trial. {cause}")
        return replace(stop, checks=tuple(checks))

    async def _log_in(self, stage: Stage) -> None:
        login = self._app.suite.login
        if login and (login.url or login.steps) and self._task.surface == "browser":
            url = self._app.url(login.url, self._task.id) if login.url else self._task.target_url
            performer = Performer(stage, trusted=True)
            async with within(_OPENING_S, "The login"):
                await log_in(login, url, stage.session, performer)

    async def _guarded(self, stage: Stage, candidate: Candidate, agent: Agent) -> Stop:
        task = self._task
        try:
            self._guard.active = True
            async with within(_OPENING_S, f"Opening {task.target_url}"):
                await self._open(stage)
            self._checkpoints = Checkpoints(stage)
            async with stage.deadline.after(task.timeout_s):
                return await Steps(stage, self._checkpoints, candidate, agent, self._person).play()
        except TimeoutError as timeout:
            reason = f"The trial ran past its timeout_s of {task.timeout_s:g}."
            return Stop(ending="timeout", reason=" ".join([reason, *silence_behind(timeout)]))
        except DeskCertError as error:
            return self._error(error)

    async def _open(self, stage: Stage) -> None:
        try:
            await stage.session.begin(self._task.target_url)
        except DeskCertError:
            if not self._guard.stray_origin:
                raise
        if origin := self._guard.stray_origin:
            raise DeskCertError(
                f"{self._task.target_url} redirects to {origin}. Add that to policy.allowed_origins, "
                "or if it is a sign-in page, add a login."
            )

    async def _check_page(self, stage: Stage, stop: Stop) -> list[Check]:
        if stop.ending in _WITHOUT_CHECKS:
            with suppress(TimeoutError, DeskCertError):
                await asyncio.wait_for(stage.session.wind_down(), _LATE_RENDER_S)
            await self._recorder.illustrate(stage.session)
            return []
        stage.checker.answer = stop.answer
        criteria = [criterion for criterion in self._task.success_criteria if not asks_the_app(criterion)]
        async with within(_CLOSING_S, "Checking the page"):
            try:
                checks = await stage.checker.check(criteria, _LATE_RENDER_S if stop.ending == "finish" else 0)
            except StepError as error:
                raise DeskCertError(f"success_criteria: {error}. Correct it.") from None
            if self._checkpoints:
                await self._checkpoints.note_states()
            await stage.session.wind_down()
        await self._recorder.illustrate(stage.session)
        return checks

    def _redact(self, text: str) -> str:
        return self._recorder.folder.redactor.text(text)

    def _error(self, error: Exception) -> Stop:
        return Stop(
            ending="error", reason=" ".join(dict.fromkeys(filter(None, [str(error), self._app.death])))
        )
