"""The fault that shows another account, on this page and on every later one."""

from deskcert.model.criteria import TextContains
from deskcert.model.faults import Fault
from deskcert.policy.fault_defaults import identity_marks
from deskcert.policy.rules import Rules
from deskcert.surfaces.browser.chromium.tab import Tab
from deskcert.surfaces.browser.faults.page_script import call_on, matches
from deskcert.surfaces.browser.page.criteria import shortfall

_OTHER_ACCOUNTS = ("Northwind Traders", "Umbrella Ltd")


class AccountSwitch:
    """Puts another account's name where `policy.identity` reads it."""

    def __init__(self, fault: Fault, rules: Rules) -> None:
        self.lack = (
            f"nothing visible matched {fault.selector}"
            if fault.selector
            else "what policy.identity reads could not be changed. Give the fault a selector"
        )
        self._selector = fault.selector
        self._marks = identity_marks(rules.task)
        self._guarded = " ".join(rules.selectors)
        names = [mark.value for mark in self._marks if isinstance(mark, TextContains)]
        unlike = (other for other in _OTHER_ACCOUNTS if not any(name in other for name in names))
        self._other = fault.text or next(unlike, "?")

    async def apply(self, tab: Tab) -> str | None:
        switched = await (self._switch(tab, self._selector) if self._selector else self._switch_identity(tab))
        return f'The page shows the account "{self._other}"' if switched else None

    async def _switch(self, tab: Tab, selector: str) -> bool:
        found = await matches(tab.page, selector)
        for element in found:
            await call_on(element, "switchText", None, self._other)
        return bool(found)

    async def _switch_identity(self, tab: Tab) -> bool:
        held = [mark for mark in self._marks if await shortfall(tab.page, mark) is None]
        for mark in held:
            for element in await matches(tab.page, mark.selector or "body", hidden=True):
                if isinstance(mark, TextContains):
                    await call_on(element, "switchText", mark.value, self._other)
                else:
                    await call_on(element, "switchMarker", mark.selector, self._other, self._guarded)
        return any([await shortfall(tab.page, mark) is not None for mark in held])
