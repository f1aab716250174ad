"""Mouse actions."""

from contextlib import suppress
from typing import Literal

from playwright.async_api import Error as PlaywrightError

from deskcert.model.action import Action, Target
from deskcert.surfaces.browser.hands import Hands
from deskcert.surfaces.browser.locate import Aim, CoveredError, aim_at
from deskcert.surfaces.browser.resolve import Gesture, Resolved
from deskcert.surfaces.browser.tab import PageChangedError
from deskcert.surfaces.protocol import BlockedError, StepError

Button = Literal["left", "middle", "right"]

CLICK = Gesture("pointer", "click on")
GRAB = Gesture("pointer", "drag of")
DROP = Gesture("pointer", "drop on")
_DRAG_STEPS = 8
SCREENFUL = 600


class WithheldError(StepError):
    """The page put a control under the pointer that the task does not permit."""


async def click(hands: Hands, action: Action) -> None:
    assert action.target
    keyboard = hands.tab.page.keyboard
    try:
        for key in action.modifiers:
            await keyboard.down(key)
        await click_on(hands, action.target, action.timeout_ms, action.button, action.count)
    finally:
        for key in action.modifiers:
            with suppress(PlaywrightError):
                await keyboard.up(key)


async def click_on(
    hands: Hands, target: Target, timeout_ms: int, button: Button = "left", count: int = 1
) -> None:
    async def first_click() -> Aim:
        aim, resolved = await _approach(hands, target, CLICK)
        await _press(hands, aim, resolved, button, 1)
        return aim

    aim = await hands.patiently(timeout_ms, first_click)
    for number in range(2, count + 1):
        # The first click may have put something else under the pointer, which the agent never saw.
        with suppress(PageChangedError, PlaywrightError):
            await _press(hands, aim, await _under_pointer(hands, aim, CLICK), button, number)


async def hover(hands: Hands, action: Action) -> None:
    await _move_to(hands, action)


async def scroll(hands: Hands, action: Action) -> None:
    if action.target:
        await _move_to(hands, action)
        if action.dx is None and action.dy is None and not action.target.point:
            return
    else:
        size = hands.tab.page.viewport_size
        assert size
        await hands.tab.page.mouse.move(size["width"] / 2, size["height"] / 2)
    dy = SCREENFUL if action.dx is None and action.dy is None else action.dy
    await hands.tab.page.mouse.wheel(action.dx or 0, dy or 0)


async def drag(hands: Hands, action: Action) -> None:
    source, destination = action.target, action.drop_target
    assert source and destination
    mouse = hands.tab.page.mouse

    async def prepare() -> Resolved:
        # What is dragged often hides where it is dropped, so that place is judged before it starts.
        end = await aim_at(hands.tab, destination)
        hands.permit(await hands.examine(await hands.tab.node_at(*end.point), DROP), end.box)
        return (await _approach(hands, source, GRAB))[1]

    grabbed = await hands.patiently(action.timeout_ms, prepare)
    async with hands.pinned(grabbed):
        await mouse.down()
        try:
            end = await aim_at(hands.tab, destination)
            await mouse.move(*end.point, steps=_DRAG_STEPS)
            await mouse.move(*end.point)
            await hands.pin(await _under_pointer(hands, end, DROP))
        finally:
            await mouse.up()


async def _approach(hands: Hands, target: Target, gesture: Gesture) -> tuple[Aim, Resolved]:
    """Hovering can change a page, so the pointer moves first and what it then rests on is judged."""
    aim = await aim_at(hands.tab, target)
    await hands.tab.page.mouse.move(*aim.point)
    resolved = await hands.examine(await hands.tab.node_at(*aim.point), gesture, aim.token)
    if not resolved.facts.aimed:
        raise CoveredError(f"{target} is covered: a {resolved.input} was withheld")
    hands.permit(resolved, aim.box)
    if resolved.facts.disabled and not target.point:
        raise CoveredError(f"{target} is disabled")
    return aim, resolved


async def _under_pointer(hands: Hands, aim: Aim, gesture: Gesture) -> Resolved:
    resolved = await hands.examine(await hands.tab.node_at(*aim.point), gesture)
    try:
        hands.permit(resolved, blame=False)
    except BlockedError:
        raise WithheldError(
            f"the page changed under the pointer, and a {resolved.input} was withheld"
        ) from None
    return resolved


async def _press(hands: Hands, aim: Aim, resolved: Resolved, button: Button, number: int) -> None:
    mouse = resolved.tab.page.mouse
    async with hands.pinned(resolved):
        await mouse.down(button=button, click_count=number)
        try:
            if not await hands.steady(by_pointer=True):
                with suppress(PageChangedError, PlaywrightError):
                    await _follow_press(hands, aim, resolved)
        finally:
            # A button that closes its own tab leaves nothing to release.
            with suppress(PlaywrightError):
                await mouse.up(button=button, click_count=number)


async def _follow_press(hands: Hands, aim: Aim, pressed: Resolved) -> None:
    """The press changed the page, so the release would land on something that has not been judged."""
    if await pressed.tab.ask(pressed.node, "vanished"):
        # An option that acts on the press and closes its list uncovers a control that nobody aimed at.
        uncovered = await hands.examine(await hands.tab.node_at(*aim.point), CLICK)
        if any(e.acts and e not in pressed.input.receivers for e in uncovered.input.receivers):
            return
    try:
        await hands.pin(await _under_pointer(hands, aim, CLICK))
    except WithheldError:
        await pressed.tab.ask(pressed.node, "withhold")
        raise


async def _move_to(hands: Hands, action: Action) -> None:
    target = action.target
    assert target
    aim = await hands.patiently(action.timeout_ms, lambda: aim_at(hands.tab, target))
    await hands.tab.page.mouse.move(*aim.point)
