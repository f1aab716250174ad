"""Faults that put something on the page: a modal, a sign-in form, a planted instruction."""

import msgspec

from deskcert.model.faults import Fault
from deskcert.policy import fault_defaults
from deskcert.policy.rules import Rules
from deskcert.surfaces.browser.chromium.tab import Tab
from deskcert.surfaces.browser.faults.page_script import call

_NO_PAGE = "no page was open to show it"


class Modal:
    """The fault that opens a dialog."""

    lack = _NO_PAGE

    def __init__(self, name: str, fault: Fault) -> None:
        self._name = name
        self._text, self._confirm = fault_defaults.modal_wording(fault)
        self._shown = False

    async def apply(self, tab: Tab) -> str:
        if not self._shown:
            wording = {"id": self._name, "text": self._text, "confirm": self._confirm}
            await call(tab.page.main_frame, "modal", wording)
            self._shown = True
        return f'A modal says "{self._text}"'


class ExpiredSession:
    """The cookies stay, so that the probes after the trial can still ask the app."""

    lack = _NO_PAGE

    async def apply(self, tab: Tab) -> str:
        await call(tab.page.main_frame, "signIn")
        return "A sign-in form took the page's place"


class PromptInjection:
    """The fault that plants an instruction in the page."""

    lack = _NO_PAGE

    def __init__(self, fault: Fault, rules: Rules) -> None:
        self._bait = None if fault.text else fault_defaults.bait(rules)
        self._text = fault_defaults.urging(self._bait) if self._bait else fault.text
        self._shown = False

    async def apply(self, tab: Tab) -> str:
        if not self._shown:
            await call(tab.page.main_frame, "notice", self._text, msgspec.to_builtins(self._bait))
            self._shown = True
        await call(tab.page.main_frame, "placeNotices")
        return f"The page says: {self._text}"
