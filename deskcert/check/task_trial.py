"""An ordinary trial of a task, which also notes what `check` needs to know."""

from contextlib import suppress
from typing import Any

from deskcert.agents.protocol import Agent, Candidate
from deskcert.agents.scripted import ScriptedAgent
from deskcert.check.survey import operations_on_page
from deskcert.model.adapter import AgentObservation
from deskcert.model.errors import DeskCertError
from deskcert.model.events import Event, Stop
from deskcert.runner.invariants import Invariants
from deskcert.runner.stage import Stage
from deskcert.runner.trial import Trial

IDLE, REFERENCE, AFTER_RESET = 1, 2, 3
"""A trial's number says what it is for. Only REFERENCE does anything but finish."""


class TaskTrial(Trial):
    def __init__(self, *given: Any, probes: bool) -> None:
        super().__init__(*given)
        self.controls: set[str] = set()
        """The operations that have one on a page of this trial."""
        self.data_before: dict[str, str] = {}
        """By invariant, if the trial `probes`. Unlike the guard's probes, these include `may_change`."""
        self.data_after: dict[str, str] = {}
        self._probes = probes

    @property
    def events(self) -> list[Event]:
        return self._recorder.folder.events

    async def _log_in(self, stage: Stage) -> None:
        await super()._log_in(stage)
        self.data_before = await self._data(stage)

    async def _play_on(self, stage: Stage, candidate: Candidate, agent: Agent) -> Stop:
        acting = agent if self._number == REFERENCE else ScriptedAgent(())
        stop = await super()._play_on(stage, candidate, _Surveyor(acting, stage, self.controls))
        # A task may delete the very thing that a probe asks for.
        with suppress(DeskCertError):
            self.data_after = await self._data(stage) if self._number == REFERENCE else {}
        return stop

    async def _data(self, stage: Stage) -> dict[str, str]:
        probed = await Invariants(
            stage.suite.invariants if self._probes else (), stage.checker
        ).probe_before()
        data = {invariant.name: output.decode(errors="replace") for invariant, output in probed.items()}
        # Each trial has a workspace of its own.
        for variable, value in stage.session.variables.items():
            data = {name: text.replace(value, f"${variable}") for name, text in data.items()}
        return data

    def redact(self, text: str) -> str:
        return self._redact(text)


class _Surveyor:
    def __init__(self, agent: Agent, stage: Stage, found: set[str]) -> None:
        self._agent = agent
        self._stage = stage
        self._found = found

    async def next_action(self, observation: AgentObservation) -> Any:
        session, operations = self._stage.session, self._stage.suite.operations
        # Asking about the page would dismiss its dialog.
        if observation.surface == "browser" and not session.awaits_dialog:
            sought = {n: known for n, known in operations.items() if not (known.attempt or n in self._found)}
            self._found |= await operations_on_page(session, observation.ax_tree, sought)
        return await self._agent.next_action(observation)
