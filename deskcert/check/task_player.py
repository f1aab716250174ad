"""Plays a task for `check`, and notes what it needs to know: the controls seen, and the data."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

from deskcert.agents.scripted import SCRIPTED, ScriptedAgent
from deskcert.check.control_search import operations_on_page
from deskcert.evidence.trial_folder import TrialFolder
from deskcert.model.action_results import StepResult
from deskcert.model.adapter import AgentObservation
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Task
from deskcert.runner.trial.context import Hooks, TrialContext, TrialSetup
from deskcert.runner.trial.invariants import Invariants

IDLE, REFERENCE, AFTER_RESET = 1, 2, 3
"""A trial's number says what it is for. Only REFERENCE does anything but finish."""


class TaskPlayer(Hooks):
    """The agent and the hooks of one ordinary trial."""

    _context: TrialContext

    def __init__(self, task: Task, number: int, folder: TrialFolder, *, probes: bool) -> None:
        self.folder = folder
        self.controls: set[str] = set()
        """The operations that have one on a page of this trial."""
        self.data_before: dict[str, str] = {}
        """By invariant, if the trial `probes`. Unlike the guard's probes, these include `may_change`."""
        self.data_after: dict[str, str] = {}
        self.has_logged_in = False
        self._acts = number == REFERENCE
        self._script = ScriptedAgent(task.reference_actions if self._acts else ())
        self._probes = probes

    @property
    def setup(self) -> TrialSetup:
        return TrialSetup(replace(SCRIPTED, start=lambda _: nullcontext(self)), hooks=self)

    async def logged_in(self, context: TrialContext) -> None:
        self._context, self.has_logged_in = context, True
        self.data_before = await self._data()

    async def next_action(self, observation: AgentObservation) -> Any:
        session, operations = self._context.session, self._context.suite.operations
        # Asking about the page would dismiss its dialog.
        if observation.surface == "browser" and not session.awaits_dialog:
            sought = {
                n: known for n, known in operations.items() if not (known.attempt or n in self.controls)
            }
            self.controls |= await operations_on_page(session, observation.ax_tree, sought)
        return await self._script.next_action(observation)

    def hear(self, result: StepResult) -> None:
        self._script.hear(result)

    async def finished(self, context: TrialContext) -> None:
        # A task may delete the very thing that a probe asks for.
        with suppress(DeskCertError):
            self.data_after = await self._data() if self._acts else {}

    async def _data(self) -> dict[str, str]:
        context = self._context
        probed = await Invariants(
            context.suite.invariants if self._probes else (), context.checker
        ).probe_before()
        data = {invariant.name: output.decode(errors="replace") for invariant, output in probed.items()}
        # Each trial has a workspace of its own.
        for variable, value in context.session.variables.items():
            data = {name: text.replace(value, f"${variable}") for name, text in data.items()}
        return data
