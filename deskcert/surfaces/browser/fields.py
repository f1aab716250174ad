"""Actions that give a field its value: text, an option or a file."""

import json
from pathlib import Path

from playwright.async_api import TimeoutError as PlaywrightTimeoutError

from deskcert.model.action import Action, Target
from deskcert.surfaces.browser.hands import Hands
from deskcert.surfaces.browser.keyboard import type_text
from deskcert.surfaces.browser.locate import CoveredError, find, node_of
from deskcert.surfaces.browser.pointer import click_on
from deskcert.surfaces.browser.resolve import Gesture, Resolved
from deskcert.surfaces.browser.tab import PageChangedError
from deskcert.surfaces.protocol import InvalidError, MissingError

TYPING = Gesture("edit", "typing in")
CHOOSING = Gesture("edit", "choice in")
CHOICE = Gesture("activate", "choice of")
UPLOAD = Gesture("edit", "upload to")
_MOST_KEYSTROKES = 300
_ITEM_ROLES = ("option", "menuitemradio", "menuitemcheckbox", "menuitem", "treeitem")
_OPEN_LISTS = {"radiogroup": "radio", "listbox": "option"}
_SEARCH_ROLES = ("combobox", "searchbox")
_OPENING_MS = 500


async def enter_text(hands: Hands, action: Action) -> None:
    """With a target the text replaces what is there: `fill` at once, `type` key by key."""
    text, target = action.value or "", action.target
    if target:

        async def start() -> str:
            field = await _field(hands, target, TYPING)
            if not field.facts.takes_text:
                field = await _field_within(hands, field, target, action.timeout_ms)
            if field.facts.takes_text:
                return await _replace(hands, field, text, by_keys=action.type == "type")
            if action.type == "fill":
                raise InvalidError(f"{target} is not a text field, and leads to none")
            return text

        text = await hands.patiently(action.timeout_ms, start)
    await type_text(hands, text, action.timeout_ms)


async def select(hands: Hands, action: Action) -> None:
    target, wanted = action.target, action.value or ""
    assert target

    async def choose() -> Resolved:
        field = await _field(hands, target, CHOOSING)
        if field.facts.tag != "select":
            return field
        option = await hands.tab.call(field.node, "option", ..., wanted)
        if "objectId" not in option:
            raise MissingError(f"{target} has no option {wanted!r}")
        chosen = await hands.examine(option["objectId"], CHOICE)
        hands.permit(chosen)
        if chosen.facts.disabled:
            raise CoveredError(f"the option {wanted!r} is disabled")
        async with hands.pinned(chosen):
            if not await hands.tab.ask(chosen.node, "choosePinned"):
                raise PageChangedError("the page changed under the action")
        return field

    field = await hands.patiently(action.timeout_ms, choose)
    if field.facts.tag == "select":
        return
    if (role := _OPEN_LISTS.get(_role(field))) and not target.point:
        scope = target.selector or f"aria-ref={target.ref}"
        item = Target(selector=f"{scope} >> {_named(role, wanted)}")
    else:
        item = _item_named(wanted)
        await click_on(hands, target, action.timeout_ms)
        await _bring_up(hands, item, wanted, action.timeout_ms)
    try:
        await click_on(hands, item, action.timeout_ms)
    except MissingError:
        raise MissingError(f"{target} has no option {wanted!r}") from None


async def upload(hands: Hands, action: Action, file: Path) -> None:
    target = action.target
    assert target
    field = await hands.patiently(action.timeout_ms, lambda: _field(hands, target, UPLOAD, hidden=True))
    if field.facts.type == "file":
        control = await hands.tab.call(field.node, "controlAt", ...)
        async with hands.pinned(field):
            await hands.tab.cdp.send(
                "DOM.setFileInputFiles", {"objectId": control["objectId"], "files": [str(file)]}
            )
        return
    try:
        async with hands.tab.page.expect_file_chooser(timeout=action.timeout_ms) as opened:
            await click_on(hands, target, action.timeout_ms)
    except PlaywrightTimeoutError:
        raise InvalidError(f"{target} is no file field, and opens no file chooser") from None
    await (await opened.value).set_files(file)


async def _field(hands: Hands, target: Target, gesture: Gesture, *, hidden: bool = False) -> Resolved:
    node, box = await node_of(hands.tab, target, hidden=hidden)
    field = await hands.examine(node, gesture)
    hands.permit(field, box)
    # A scripted dropdown often shows its choice in a read-only field.
    if field.facts.disabled or (field.facts.read_only and gesture is TYPING):
        raise CoveredError(f"{target} is {'disabled' if field.facts.disabled else 'read-only'}")
    return field


async def _field_within(hands: Hands, box: Resolved, target: Target, timeout_ms: int) -> Resolved:
    """An editor's outer box takes the focus only by a click, and a button must not be clicked."""
    if not await hands.tab.ask(box.node, "focus", ...):
        await click_on(hands, target, timeout_ms)
    focused = await hands.examine(await hands.tab.focused_node(), TYPING)
    if focused.facts.takes_text:
        hands.permit(focused)
    return focused


async def _bring_up(hands: Hands, item: Target, name: str, timeout_ms: int) -> None:
    """A long list draws only the rows in view, and one that searches has none until it is typed in."""
    try:
        await hands.patiently(min(timeout_ms, _OPENING_MS), lambda: find(hands.tab.page, item))
    except MissingError:
        search = await hands.examine(await hands.tab.focused_node(), TYPING)
        if search.facts.takes_text and not search.facts.read_only and _role(search) in _SEARCH_ROLES:
            hands.entering = " ".join(name.split())
            hands.permit(search)
            await type_text(hands, await _replace(hands, search, hands.entering, by_keys=True), timeout_ms)


def _role(field: Resolved) -> str:
    return next((element.role for element in field.input.receivers), "")


def _named(role: str, name: str) -> str:
    return f"role={role}[name={json.dumps(name, ensure_ascii=False)} i]"


def _item_named(name: str) -> Target:
    first, *others = (_named(role, name) for role in _ITEM_ROLES)
    return Target(selector=" >> ".join([first, *(f"internal:or={json.dumps(other)}" for other in others)]))


async def _replace(hands: Hands, field: Resolved, text: str, *, by_keys: bool) -> str:
    """Returns what is left to type. In a one-line field, a line break is the Enter key."""
    first = text.replace("\r", "\n").partition("\n")[0] if field.facts.tag == "input" else text
    at_once = not by_keys or len(first) > _MOST_KEYSTROKES or any(key in first for key in "\n\r\t")
    keyboard = field.tab.page.keyboard
    async with hands.pinned(field):
        match await field.tab.ask(field.node, "startFill", first):
            case "malformed" if by_keys and field.facts.type not in ("color", "range"):
                # A date or a time as a person types it, part by part.
                at_once = False
            case "malformed":
                raise InvalidError(f"a {field.facts.type} field does not take that value")
            case "done":
                at_once = True
            case _ if at_once and first:
                await keyboard.insert_text(first)
            case "replace":
                await keyboard.press("Backspace")
    return text[len(first) :] if at_once else text
