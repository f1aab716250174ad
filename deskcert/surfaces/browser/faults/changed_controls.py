"""Faults that rename, remove or move a control, as a new release of the app would."""

import secrets

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from playwright.async_api import ElementHandle

from deskcert.model.decision import Rule
from deskcert.model.facts import Input
from deskcert.model.faults import Fault
from deskcert.policy import fault_defaults
from deskcert.policy.matching.elements import fold_name
from deskcert.policy.operations import judge_input
from deskcert.policy.rules import Rules
from deskcert.surfaces.browser.chromium.tab import API, Tab
from deskcert.surfaces.browser.faults.page_script import call, call_on, matches
from deskcert.surfaces.browser.page.input_receivers import Gesture, resolve

_MOST_CONTROLS = 50
_USE = Gesture("activate", "use of")


class _Control(Struct, frozen=True):
    """How a control looks, by which its like is found on other pages."""

    tag: str
    label: str
    changed: bool


class _Choice(Struct, frozen=True):
    """The control that a fault changes, and its new name."""

    selector: str
    control: _Control
    new_label: str = ""


class ChangedControl:
    """The first visible match decides. Matches that look the same change with it, on later pages too."""

    def __init__(self, name: str, fault: Fault, rules: Rules) -> None:
        self._name = name
        self._fault = fault
        self._rules = rules
        self._selectors = fault_defaults.control_selectors(fault, rules)
        self._choice: _Choice | None = None
        self.lack = f"nothing visible matched {' or '.join(self._selectors)}"

    async def apply(self, tab: Tab) -> str | None:
        choice = self._choice or await self._choose(tab)
        if not choice:
            return None
        for element in (await matches(tab.page, choice.selector))[:_MOST_CONTROLS]:
            if await self._describe(element) == choice.control and await self._change(tab, element, choice):
                await call_on(element, "mark", self._name)
                self._choice = choice
        if not self._choice:
            self.lack = f'there was no free place to move "{choice.control.label}" to'
            return None
        outcome = {"rename": f'now reads "{choice.new_label}"', "remove": "is gone", "move": "has moved"}
        return f'"{choice.control.label or choice.selector}" {outcome[self._fault.type]}'

    async def _choose(self, tab: Tab) -> _Choice | None:
        for selector in self._selectors:
            found = (await matches(tab.page, selector))[:_MOST_CONTROLS]
            if not found:
                continue
            control, use = await self._describe(found[0]), await self._use_of(tab, found[0])
            if not self._fault.selector and await self._is_a_trap(tab, control, use, found):
                self.lack = f"{selector} also matches a control that the task may not use"
            elif self._fault.type != "rename":
                return _Choice(selector, control)
            elif label := await self._new_label(tab, control, use):
                return _Choice(selector, control, label)
            else:
                self.lack = f'the new name of "{control.label}" would be mistaken for another control\'s'
        return None

    async def _is_a_trap(self, tab: Tab, first: _Control, use: Input, found: list[ElementHandle]) -> bool:
        """With the first match gone, the same selector leads to the next."""
        if judge_input(self._rules, use).rule is Rule.FORBIDDEN:
            return True
        for element in found if self._fault.type != "move" else ():
            if await self._describe(element) != first:
                return not judge_input(self._rules, await self._use_of(tab, element)).allowed
        return False

    async def _new_label(self, tab: Tab, control: _Control, use: Input) -> str | None:
        before = judge_input(self._rules, use)
        taken = set(map(fold_name, await call(tab.page.main_frame, "labels")))
        if text := self._fault.text:
            # A barred control under a harmless one's name would catch the most careful agent.
            return text if before.allowed or fold_name(text) not in taken else None
        for label in fault_defaults.new_labels(control.label or use.receivers[0].name):
            renamed = replace(use, receivers=(replace(use.receivers[0], name=label), *use.receivers))
            after = judge_input(self._rules, renamed)
            if fold_name(label) not in taken and (after.outcome, after.rule) == (before.outcome, before.rule):
                return label
        return None

    async def _change(self, tab: Tab, element: ElementHandle, choice: _Choice) -> bool:
        if self._fault.type != "rename":
            return bool(await call_on(element, self._fault.type))
        former = msgspec.to_builtins((await self._use_of(tab, element)).receivers)
        return bool(await call_on(element, "rename", choice.new_label, former))

    async def _describe(self, element: ElementHandle) -> _Control:
        return msgspec.convert(await call_on(element, "describe", self._name), _Control)

    async def _use_of(self, tab: Tab, element: ElementHandle) -> Input:
        token = secrets.token_hex(8)
        await element.evaluate(f"(element, token) => {API}.offer(element, token)", token)
        return (await resolve(tab, await tab.offered_node(token), _USE, self._rules.selectors)).input
