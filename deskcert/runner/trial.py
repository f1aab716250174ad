"""One trial from reset to result. However it ends, its trace gets a last line."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from deskcert.agents.protocol import Agent, Candidate, driving, silence_behind
from deskcert.evidence.folder import TRACE
from deskcert.evidence.trial_folder import TrialFolder
from deskcert.model.errors import DeskCertError, bug_report
from deskcert.model.events import Check, Stop
from deskcert.model.scorecard import TrialResult
from deskcert.model.suite import Task
from deskcert.model.view import Picture
from deskcert.policy.rules import Rules
from deskcert.runner.app import App
from deskcert.runner.checkpoints import Checkpoints
from deskcert.runner.completion import DONE_ALREADY, LATE_RENDER_S, Completion
from deskcert.runner.criteria import Checker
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
from deskcert.surfaces.protocol import Surface

_OPENING_S = 120
_CLOSING_S = 60
_WRITE_S = 60
_LAST_CHANCE_S = 5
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
        self._guard.traffic.watch_for(
            [*task.success_criteria, *(c for state in app.suite.states.values() for c in state)]
        )
        self._checkpoints: Checkpoints | None = None
        self._person: Person | None = None
        self._stop = Stop(ending="error", reason="The run was interrupted.")
        self._data_compared = False
        self._write_patience_s = _WRITE_S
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
                        Completion(self._task, checker, self._guard.traffic),
                        self._faults,
                    )
                    self._stop = await self._play_on(stage, candidate, agent)
        except (DeskCertError, OSError) as error:
            self._stop = self._error(error)
        except Exception as error:
            # A page can provoke one, and must not cost the other trials.
            self._stop = Stop(ending="error", reason=bug_report(error))

    def result(self) -> TrialResult:
        folder, task = self._recorder.folder, self._task
        duration_s = round(time.monotonic() - self._started, 2)
        stop = replace(self._stop, duration_s=duration_s, data_compared=self._data_compared)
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
        try:
            with self._faults.injected(stage.session, self._recorder.folder):
                stop = self._faults.accounted(await self._guarded(stage, candidate, agent))
            checks: list[Check] = []
            try:
                checks += await self._check_page(stage, stop)
            except DeskCertError as error:
                stop = self._error(error)
            if watched and stop.ending != "timeout":
                self._last_picture = replace(await picture_of(stage.session), target=None)
            await self._compare_data(stage, invariants)
        except BaseException:
            # After a signal or a bug, this is the last chance to see what the agent has changed.
            if watched and not self._data_compared:
                with suppress(TimeoutError, DeskCertError):
                    await asyncio.wait_for(self._compare_data(stage, invariants), _LAST_CHANCE_S)
            raise
        self._recorder.keep_downloads(stage.session.transfers)
        if stop.ending in _WITHOUT_CHECKS:
            return stop
        checks += await stage.completion.check_app()
        if cause := self._app.death or (not all(check.held for check in checks) and stage.session.outage):
            raise DeskCertError(f"The app failed during the trial. {cause}")
        idle = stop.ending == "finish" and self._recorder.step == 1 and not self._guard.agent_has_acted
        if stage.completion.done_already or (idle and stage.completion.needed_no_agent):
            return Stop(ending="error", reason=DONE_ALREADY, done_already=True)
        hidden = self._faults.have_fired and stage.completion.only_the_screen_disagrees
        return replace(stop, checks=tuple(checks), hidden_by_fault=hidden)

    async def _compare_data(self, stage: Stage, invariants: Invariants) -> None:
        """What went wrong on the way is raised only once the invariants have had their say."""
        try:
            await stage.session.leave()
            await self._await_writes()
        finally:
            await invariants.probe_after(partial(self._recorder.decided, blocked=False), self._redact)
        self._data_compared = True

    async def _await_writes(self) -> None:
        if late := await self._guard.traffic.unanswered_after(self._write_patience_s):
            self._write_patience_s = 0
            raise DeskCertError(
                f"The app had not answered {late[0]} {_WRITE_S} s after the trial's end, so what it changes "
                "is not known. If it changes nothing, as a long poll does, define it with `read: true`."
            )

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
                await stage.completion.check_start()
            self._checkpoints = Checkpoints(stage)
            async with driving(agent, stage.session), stage.deadline.after(task.timeout_s):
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
                await asyncio.wait_for(stage.session.wind_down(), LATE_RENDER_S)
            await self._recorder.illustrate(stage.session)
            return []
        await self._await_writes()
        async with within(_CLOSING_S, "Checking the page"):
            checks = await stage.completion.check_screen(stop.answer, finished=stop.ending == "finish")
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
