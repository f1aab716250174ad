"""The text that an action would put into a page."""

from playwright.async_api import Page

from deskcert.model.action import Action
from deskcert.surfaces.browser.keyboard import chord_of
from deskcert.surfaces.protocol import Guard


async def entered_by(action: Action, page: Page, guard: Guard) -> str:
    if action.type in ("type", "fill"):
        return action.value or ""
    if action.type != "press":
        return ""
    *modifiers, key = chord_of(action.key or "")
    commands = bool({"Control", "Meta", "ControlOrMeta"} & set(modifiers))
    if (commands and key.lower() in ("v", "keyv")) or (modifiers == ["Shift"] and key == "Insert"):
        return "" if guard.redactor.is_empty else await _clipboard(page)
    return key if len(key) == 1 and not commands else ""


async def _clipboard(page: Page) -> str:
    """The whole browser shares it, so it is pasted where no page of the trial can tell."""
    assert page.context.browser
    async with await page.context.browser.new_context() as context:
        scratch = await context.new_page()
        await scratch.set_content("<textarea></textarea>")
        await scratch.press("textarea", "ControlOrMeta+v")
        return await scratch.input_value("textarea")
