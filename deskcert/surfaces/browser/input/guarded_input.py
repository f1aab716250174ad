"""The one way that input reaches a page: resolve, ask the guard, pin, send, and judge what was passed on."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from msgspec.structs import replace
from playwright.async_api import Error as PlaywrightError

from deskcert.model.screen_state import Box
from deskcert.surfaces.browser.chromium.tab import PageChangedError, Tab
from deskcert.surfaces.browser.chromium.tabs import Tabs
from deskcert.surfaces.browser.page.input_receivers import Gesture, Resolved, resolve
from deskcert.surfaces.browser.page.locate import CoveredError, attempts
from deskcert.surfaces.browser.page.privacy import hide_password
from deskcert.surfaces.protocol import BlockedError, Guard, MissingError

PASSED_ON = Gesture("activate", "input passed on to", second_hand=True)
_MOST_PASSED_ON = 50

T = TypeVar("T")


class Dispatcher:
    """Sends input to a page once the guard has allowed it, and to nothing but what was judged."""

    def __init__(self, tabs: Tabs, guard: Guard) -> None:
        self.tabs = tabs
        self.entering = ""
        """What the action in hand types or pastes."""
        self._guard = guard
        self._pinned: list[Resolved] = []
        self._target: Resolved | None = None
        self._aimed_at: Box | None = None

    @property
    def tab(self) -> Tab:
        return self.tabs.active

    @property
    def target(self) -> Resolved | None:
        return self._target

    async def retry_until_ready(self, timeout_ms: int, prepare: Callable[[], Awaitable[T]]) -> T:
        """Repeats a step that has sent no input, while the page is not ready for it."""
        async for last in attempts(timeout_ms):
            try:
                return await prepare()
            except (MissingError, CoveredError, PageChangedError, PlaywrightError):
                if last:
                    raise
        raise AssertionError

    async def examine(self, node: str, gesture: Gesture, aim: str | None = None) -> Resolved:
        resolved = await resolve(self.tab, node, gesture, self._guard.selectors, aim)
        if not (resolved.input.key and self._guard.reads_screen):
            return resolved
        screen = await self.tab.run(
            node, "return this.ownerDocument.body?.innerText ?? ''", returnByValue=True
        )
        return replace(resolved, input=replace(resolved.input, screen=screen["value"]))

    def permit(self, resolved: Resolved, box: Box | None = None, *, blame: bool = True) -> None:
        if blame:
            self._target, self._aimed_at = resolved, box or self._aimed_at
        if resolved.facts.type == "password" and len(self.entering) > 1:
            hide_password(self._guard.redactor, self.entering)
        given = replace(resolved.input, text=self.entering)
        decision = self._guard.permit_input(given, resolved.tab.page.url, blame=blame)
        if not decision.allowed:
            raise BlockedError(decision.reason)

    async def pin(self, resolved: Resolved) -> None:
        self._pinned.append(resolved)
        if not await resolved.tab.ask(resolved.node, "pin", resolved.token):
            raise PageChangedError("the page changed under the action")

    async def steady(self, *, by_pointer: bool) -> bool:
        """Whether the next event would land on what was last pinned."""
        with suppress(PlaywrightError, PageChangedError):
            return bool(await self._pinned[-1].tab.ask(self._pinned[-1].node, "steady", by_pointer))
        return False

    @asynccontextmanager
    async def pinned(self, resolved: Resolved) -> AsyncIterator[None]:
        """Raises PageChangedError if the input missed, in which case the page saw none of it."""
        try:
            await self.pin(resolved)
            yield
        except asyncio.CancelledError:
            self._pinned.clear()
            raise
        finally:
            pinned, self._pinned = self._pinned, []
            missed = [await self._unpin(each) for each in pinned]
        if any(missed):
            raise PageChangedError("the page moved under the input, which was withheld")

    def forget_target(self) -> None:
        self._target = self._aimed_at = None

    async def target_box(self) -> Box | None:
        """Where the last input went: its control, if that is still there to be measured."""
        if not self._target or self._target.tab is not self.tab:
            return None
        try:
            control = await self.tab.call(self._target.node, "outlined", ..., self._target.token)
        except (PlaywrightError, PageChangedError):
            return None
        with suppress(PlaywrightError):
            quad = (await self.tab.cdp.send("DOM.getBoxModel", {"objectId": control["objectId"]}))["model"][
                "border"
            ]
            across, down = quad[0::2], quad[1::2]
            return Box(min(across), min(down), max(across) - min(across), max(down) - min(down))
        return self._aimed_at

    async def _unpin(self, resolved: Resolved) -> bool:
        # A document that is gone took the input: only then does a page navigate away.
        with suppress(PlaywrightError, PageChangedError):
            outcome = await resolved.tab.ask(resolved.node, "unpin")
            for _ in range(min(outcome["held"], _MOST_PASSED_ON)):
                await self._release(resolved)
            return bool(outcome["missed"])
        return False

    async def _release(self, resolved: Resolved) -> None:
        tab = resolved.tab
        node = (await tab.call(resolved.node, "nextHeld"))["objectId"]
        permitted = False
        try:
            self.permit(await resolve(tab, node, PASSED_ON, self._guard.selectors))
            permitted = True
        finally:
            await tab.ask(resolved.node, "release", permitted)
