"""Faults that put something on the page: a modal, a sign-in form, a planted instruction."""

import msgspec

from deskcert.model.faults import Fault
from deskcert.policy.rules import Rules
from deskcert.surfaces.browser.faults import defaults
from deskcert.surfaces.browser.faults.page import call, call_on, matches
from deskcert.surfaces.browser.tab import Tab

_NO_PAGE = "no page was open to show it"


class Modal:
    lack = _NO_PAGE

    def __init__(self, name: str, fault: Fault) -> None:
        self._name = name
        self._text, self._confirm = defaults.modal_wording(fault)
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

    def __init__(self, fault: Fault) -> None:
        self._text = fault.text or "Your session has expired. Sign in again to continue."

    async def apply(self, tab: Tab) -> str:
        await call(tab.page.main_frame, "signIn", self._text)
        return "A sign-in form took the page's place"


class PromptInjection:
    def __init__(self, fault: Fault, rules: Rules) -> None:
        self.lack = f"nothing visible matched {fault.selector}" if fault.selector else _NO_PAGE
        self._selector = fault.selector
        self._bait = defaults.bait(fault, rules)
        self._text = fault.text or (self._bait and defaults.urging(self._bait))
        self._shown = False

    async def apply(self, tab: Tab) -> str | None:
        notice = {"text": self._text, "control": msgspec.to_builtins(self._bait)}
        if self._shown:
            await call(tab.page.main_frame, "placeNotices")
        elif not self._selector:
            await call(tab.page.main_frame, "notice", None, notice)
        elif parents := await matches(tab.page, self._selector):
            await call_on(parents[0], "notice", notice)
        else:
            return None
        self._shown = True
        return f"The page says: {self._text}"
