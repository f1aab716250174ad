"""Chooses an option: of a native select, of an open list, or of a dropdown that a script draws."""

import json
from contextlib import suppress

from playwright.async_api import Page

from deskcert.model.action import Action, Target
from deskcert.surfaces.browser.chromium.tab import API, PageChangedError
from deskcert.surfaces.browser.input.fields import TYPING, field_at, replace_text
from deskcert.surfaces.browser.input.guarded_input import Dispatcher
from deskcert.surfaces.browser.input.keyboard import type_text
from deskcert.surfaces.browser.input.pointer import click_on
from deskcert.surfaces.browser.page.input_receivers import Gesture, Resolved
from deskcert.surfaces.browser.page.locate import CoveredError, find, frames_of
from deskcert.surfaces.protocol import MissingError

CHOOSING = Gesture("edit", "choice in")
CHOICE = Gesture("activate", "choice of")
_ITEM_ROLES = ("option", "menuitemradio", "menuitemcheckbox", "menuitem", "treeitem")
_OPEN_LISTS = {"radiogroup": "radio", "listbox": "option"}
_SEARCH_ROLES = ("combobox", "searchbox")
_OPENING_MS = 500


async def select(dispatcher: Dispatcher, action: Action) -> None:
    target, wanted = action.target, action.value or ""
    assert target

    async def choose() -> Resolved:
        field = await field_at(dispatcher, target, CHOOSING)
        if field.facts.tag != "select":
            return field
        option = await dispatcher.tab.call(field.node, "option", ..., wanted)
        if "objectId" not in option:
            raise MissingError(f"{target} has no option {wanted!r}")
        chosen = await dispatcher.examine(option["objectId"], CHOICE)
        dispatcher.permit(chosen)
        if chosen.facts.disabled:
            raise CoveredError(f"the option {wanted!r} is disabled")
        async with dispatcher.pinned(chosen):
            if not await dispatcher.tab.ask(chosen.node, "choosePinned"):
                raise PageChangedError("the page changed under the action")
        return field

    field = await dispatcher.retry_until_ready(action.timeout_ms, choose)
    if field.facts.tag == "select":
        return
    item = None
    if (role := _OPEN_LISTS.get(_role(field))) and not target.point:
        scope = target.selector or f"aria-ref={target.ref}"
        item = Target(selector=f"{scope} >> {_named(role, wanted)}")
    try:
        await click_on(
            dispatcher,
            item or await _open_to(dispatcher, target, wanted, action.timeout_ms),
            action.timeout_ms,
        )
    except MissingError:
        raise MissingError(f"{target} has no option {wanted!r}") from None


async def _open_to(dispatcher: Dispatcher, dropdown: Target, name: str, timeout_ms: int) -> Target:
    """The option is what the click brings up. It may have no role, and a namesake in another list."""
    page, item = dispatcher.tab.page, _item_named(name)
    kinds = [f"{kind} >> visible=true" for kind in (item, f"text={json.dumps(name, ensure_ascii=False)}")]
    for frame in frames_of(page):
        for kind in kinds:
            await frame.locator(kind).evaluate_all(f"found => {API}?.remember(found)")
    await click_on(dispatcher, dropdown, timeout_ms)
    with suppress(MissingError):
        return await dispatcher.retry_until_ready(
            min(timeout_ms, _OPENING_MS), lambda: _first_new(page, kinds)
        )
    with suppress(MissingError):
        # The list was open already.
        await find(page, shown := Target(selector=f'{item} >> internal:and=":not(option)"'))
        return shown
    await _search(dispatcher, name, timeout_ms)
    return await dispatcher.retry_until_ready(timeout_ms, lambda: _first_new(page, kinds))


async def _first_new(page: Page, selectors: list[str]) -> Target:
    for selector in selectors:
        for frame in frames_of(page):
            index = await frame.locator(selector).evaluate_all(f"found => {API}?.firstNew(found) ?? -1")
            if index >= 0:
                return Target(selector=f"{selector} >> nth={index}")
    raise MissingError


async def _search(dispatcher: Dispatcher, name: str, timeout_ms: int) -> None:
    """A long list draws only the rows in view, and one that searches has none until it is typed in."""
    search = await dispatcher.examine(await dispatcher.tab.focused_node(), TYPING)
    if search.facts.takes_text and not search.facts.read_only and _role(search) in _SEARCH_ROLES:
        dispatcher.entering = " ".join(name.split())
        dispatcher.permit(search)
        await type_text(
            dispatcher, await replace_text(dispatcher, search, dispatcher.entering, by_keys=True), timeout_ms
        )


def _role(field: Resolved) -> str:
    return next((element.role for element in field.input.receivers), "")


def _named(role: str, name: str) -> str:
    return f"role={role}[name={json.dumps(name, ensure_ascii=False)} i]"


def _item_named(name: str) -> str:
    first, *others = (_named(role, name) for role in _ITEM_ROLES)
    return " >> ".join([first, *(f"internal:or={json.dumps(other)}" for other in others)])
