"""Ways to act that no ordinary action has. Each asks the guard first, and sends its input pinned."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from deskcert.surfaces.browser.fields import TYPING, UPLOAD
from deskcert.surfaces.browser.hands import Hands
from deskcert.surfaces.browser.pointer import CLICK, Button
from deskcert.surfaces.browser.resolve import Gesture
from deskcert.surfaces.protocol import BlockedError, Guard


async def act_on(hands: Hands, node: str, gesture: Gesture, act: Callable[[], Awaitable[object]]) -> None:
    resolved = await hands.examine(node, gesture)
    hands.permit(resolved)
    async with hands.pinned(resolved):
        await act()


async def insert_text(hands: Hands, text: str) -> None:
    """At once, so that a line break in it is no Enter key."""
    node = await hands.tab.focused_node()
    await act_on(hands, node, TYPING, lambda: hands.tab.page.keyboard.insert_text(text))


async def give_file(hands: Hands, node: str, file: Path) -> None:
    files = {"objectId": node, "files": [str(file)]}
    await act_on(hands, node, UPLOAD, lambda: hands.tab.cdp.send("DOM.setFileInputFiles", files))


async def click_again(hands: Hands, point: tuple[float, float], button: Button, number: int) -> None:
    """The first click may have put something else under the pointer, which the agent never saw."""
    resolved = await hands.examine(await hands.tab.node_at(*point), CLICK)
    hands.permit(resolved, blame=False)
    async with hands.pinned(resolved):
        await hands.tab.page.mouse.down(button=button, click_count=number)
        await hands.tab.page.mouse.up(button=button, click_count=number)


def permit_address(hands: Hands, guard: Guard, url: str) -> None:
    hands.forget_target()
    if not (decision := guard.permit_address(url, hands.tab.page.url)).allowed:
        raise BlockedError(decision.reason)
