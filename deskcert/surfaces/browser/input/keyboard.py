"""Keys and text sent to the focus."""

import re

from playwright.async_api import Error as PlaywrightError

from deskcert.model.action import Action
from deskcert.surfaces.browser.input.guarded_input import Dispatcher
from deskcert.surfaces.browser.page.input_receivers import Gesture, Resolved
from deskcert.surfaces.browser.page.locate import node_of
from deskcert.surfaces.protocol import InvalidError, StepError

_MODIFIERS = ("Control", "Meta", "ControlOrMeta", "Alt", "Shift")
_SPELLINGS = {
    "Control": "ctrl controlleft controlright control_l control_r",
    "Meta": "cmd command super win metaleft metaright",
    "ControlOrMeta": "",
    "Alt": "option altleft altright alt_l alt_r",
    "Shift": "shiftleft shiftright shift_l shift_r",
    "Enter": "return numpadenter kp_enter",
    " ": "space spacebar",
    "Escape": "esc",
    "Tab": "",
    "Backspace": "back_space",
    "Delete": "del",
    "Insert": "",
    "Home": "",
    "End": "",
    "PageUp": "page_up pgup prior",
    "PageDown": "page_down pgdn next",
    "ArrowUp": "up",
    "ArrowDown": "down",
    "ArrowLeft": "left",
    "ArrowRight": "right",
    "+": "plus",
    "-": "minus",
}
_KEYS = {spelling: key for key, others in _SPELLINGS.items() for spelling in (key.lower(), *others.split())}
_KEYS |= {"\n": "Enter", "\r": "Enter", "\t": "Tab"} | {f"f{number}": f"F{number}" for number in range(1, 13)}


def chord_of(written: str) -> list[str]:
    """The keys of `ctrl+Return`, in Playwright's spelling."""
    *modifiers, key = [_KEYS.get(part.lower(), part) for part in re.split(r"(?<=[^+])\+", written)]
    if not set(modifiers) <= set(_MODIFIERS):
        raise InvalidError(f"{written} is not one key with modifiers, such as Control+a")
    return [*modifiers, key.lower() if modifiers and "Shift" not in modifiers and len(key) == 1 else key]


async def press(dispatcher: Dispatcher, action: Action) -> None:
    chord = chord_of(action.key or "")
    if target := action.target:
        node, _ = await dispatcher.retry_until_ready(
            action.timeout_ms, lambda: node_of(dispatcher.tab, target)
        )
        if not await dispatcher.tab.ask(node, "focus", ...):
            raise StepError(f"{target} cannot take the focus")
    await press_chord(dispatcher, chord, action.timeout_ms)


async def press_chord(dispatcher: Dispatcher, chord: list[str], timeout_ms: int) -> None:
    words = "+".join("Space" if key == " " else key for key in chord)
    commands = bool({"Control", "Meta", "ControlOrMeta"} & set(chord[:-1]))
    gesture = Gesture("key", f"{words} on", chord[-1], commands, tuple(chord[:-1]))

    async def send() -> None:
        resolved = await _permitted_focus(dispatcher, gesture)
        async with dispatcher.pinned(resolved):
            await _strike(resolved, chord)

    await dispatcher.retry_until_ready(timeout_ms, send)


async def type_text(dispatcher: Dispatcher, text: str, timeout_ms: int) -> None:
    """Each key is judged where the focus then is: a Tab, a line break or the page itself can move it."""
    waiting = list(text.replace("\r\n", "\n"))

    async def type_while_steady() -> None:
        resolved = await _permitted_focus(dispatcher, Gesture("key", "typing in", waiting[0]))
        async with dispatcher.pinned(resolved):
            await resolved.tab.page.keyboard.type(waiting[0])
            while resolved.facts.takes_text and waiting[1:] and waiting[1] not in "\n\r\t":
                if not await dispatcher.steady(by_pointer=False):
                    break
                del waiting[0]
                await resolved.tab.page.keyboard.type(waiting[0])
        # The last key counts as typed only now that it is known not to have missed.
        del waiting[0]

    while waiting:
        if waiting[0] in "\n\r\t":
            await press_chord(dispatcher, [_KEYS[waiting.pop(0)]], timeout_ms)
        else:
            await dispatcher.retry_until_ready(timeout_ms, type_while_steady)


async def _permitted_focus(dispatcher: Dispatcher, gesture: Gesture) -> Resolved:
    resolved = await dispatcher.examine(await dispatcher.tab.focused_node(), gesture)
    dispatcher.permit(resolved)
    return resolved


async def _strike(resolved: Resolved, chord: list[str]) -> None:
    page = resolved.tab.page
    try:
        await page.keyboard.press("+".join(chord))
    except PlaywrightError as error:
        if "Unknown key" in error.message:
            for modifier in chord[:-1]:
                await page.keyboard.up(modifier)
            raise InvalidError(f"there is no key named {chord[-1]}") from None
        if not page.is_closed():
            raise StepError(error.message.partition("\n")[0]) from None
