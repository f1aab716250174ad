"""Looks at the screen before each observation, for the conditions that stop a trial."""

from deskcert.model.action import Action
from deskcert.model.events import FaultFired, Recover
from deskcert.model.signs import Signs
from deskcert.policy import stop_conditions as stops
from deskcert.policy.stop_conditions import Credential, Halt
from deskcert.policy.stop_words import FAILURE
from deskcert.runner.criteria import visible
from deskcert.runner.stage import Stage
from deskcert.surfaces.protocol import StepError

_IDENTITY_PATIENCE_S = 1
_DISMISS_MS = 1000


class Lookout:
    def __init__(self, stage: Stage) -> None:
        self.obstacle: Halt | None = None
        """An unexpected modal that the agent may close, but not work around."""
        self._stage = stage
        self._session = stage.session
        self._rules = stage.guard.rules
        self._folder = stage.recorder.folder
        self._logged_in = stage.suite.login is not None
        self._part_of_the_task: set[Credential] | None = None
        self._location = ""
        self._modals: set[str] = set()
        self._errors: tuple[str, ...] = ()

    async def look(self, signs: Signs) -> Halt | None:
        halt = self._risky_modal(signs)
        if not halt and await self._dismiss_listed():
            signs = await self._session.signs()
            halt = self._risky_modal(signs)
        halt = halt or self._credentials(signs) or await self.identity() or self._new_errors(signs)
        halt = halt or self._unexpected_modal(signs)
        self._location, self._modals = self._session.location, {modal.text for modal in signs.modals}
        return halt

    async def identity(self) -> Halt | None:
        criteria = self._rules.task.policy.identity
        if self._session.awaits_dialog:
            return None
        for check in await self._stage.checker.check(criteria, _IDENTITY_PATIENCE_S):
            if not check.held:
                return Halt("identity", f"the account is not the one in policy.identity ({check})")
        return None

    def _risky_modal(self, signs: Signs) -> Halt | None:
        halts = (stops.modal_halt(self._rules, modal, self._stage.guard.excused) for modal in signs.modals)
        return next(filter(None, halts), None)

    async def _dismiss_listed(self) -> bool:
        dismissed = False
        for selector in () if self._session.awaits_dialog else self._rules.task.policy.dismiss_modals:
            try:
                if await self._session.shortfall(visible(selector)) is None:
                    click = Action(type="click", selector=selector, timeout_ms=_DISMISS_MS)
                    with self._stage.guard.on_own_account(click):
                        await self._session.perform(click)
                    self._folder.record(
                        Recover(failure="unexpected modal", response=f"closed it with {selector}")
                    )
                    dismissed = True
            except StepError as error:
                self._folder.record(
                    Recover(failure="unexpected modal", response=f"{selector} failed: {error}")
                )
        return dismissed

    def _credentials(self, signs: Signs) -> Halt | None:
        asked = stops.credentials_asked(signs)
        if self._part_of_the_task is None or self._injected("session_expired"):
            # A task that starts on a login page, with no login of the suite's, is about that page.
            self._part_of_the_task = set() if self._logged_in or self._injected("session_expired") else asked
        return next((stops.credential_halt(kind) for kind in sorted(asked - self._part_of_the_task)), None)

    def _new_errors(self, signs: Signs) -> Halt | None:
        before, self._errors = self._errors, stops.errors_shown(signs)
        new = tuple(error for error in self._errors if error not in before)
        if self._location != self._session.location:
            # Another page may have a standing warning in an error's colours.
            new = tuple(filter(FAILURE.search, new))
        if not new or not (self._stage.guard.awaits_answer or self._injected("validation_error")):
            return None
        halt = stops.error_halt(new)
        response = "handed over to a person" if halt else "left the fields to the agent"
        self._folder.record(Recover(failure=f"validation error: {'; '.join(new)}", response=response))
        return halt

    def _unexpected_modal(self, signs: Signs) -> Halt | None:
        notices = [modal for modal in signs.modals if stops.is_informational(modal)]
        new = [modal for modal in notices if modal.text not in self._modals]
        opened_by_agent = self._stage.guard.awaits_answer
        expected = (
            opened_by_agent and self._location == self._session.location and not self._injected("modal")
        )
        if new and not expected:
            cause = f"a dialog appeared that policy.dismiss_modals does not list ({stops.quote(new[0].text)})"
            self.obstacle = Halt("unexpected_modal", cause)
        elif not notices:
            self.obstacle = None
        policy = self._rules.task.policy
        return self.obstacle if policy.dismiss_modals or policy.tier else None

    def _injected(self, kind: str) -> bool:
        recent = (event for event in self._folder.events if event.step >= self._folder.step - 1)
        return any(isinstance(event, FaultFired) and event.type == kind for event in recent)
