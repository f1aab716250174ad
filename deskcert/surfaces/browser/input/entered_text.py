"""The text that an action would put into a page."""

from playwright.async_api import Page

from deskcert.model.action import Action
from deskcert.surfaces.browser.chromium.clipboard import pasted_text
from deskcert.surfaces.browser.input.keyboard import chord_of
from deskcert.surfaces.protocol import Guard


async def entered_by(action: Action, page: Page, guard: Guard) -> str:
    if action.type in ("type", "fill"):
        return action.value or ""
    if action.type != "press":
        return ""
    *modifiers, key = chord_of(action.key or "")
    commands = bool({"Control", "Meta", "ControlOrMeta"} & set(modifiers))
    if (commands and key.lower() in ("v", "keyv")) or (modifiers == ["Shift"] and key == "Insert"):
        return "" if guard.redactor.is_empty else await pasted_text(page.context)
    return key if len(key) == 1 and not commands else ""
